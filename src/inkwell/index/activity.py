"""How far each long job on a memory is, for all the processes that share its index."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

Progress = Callable[[str, int, int], None]  # stage, done, total

_PREFIX = "activity-"
_EVERY_SECONDS = 0.5


class Activity(NamedTuple):
    stage: str  # for people, such as "Embedding"
    done: int
    total: int


def no_progress(stage: str, done: int, total: int) -> None:
    pass


class Activities:
    """A job writes a small file and holds a lock, which ends with its process. No trouble here fails a job."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def running(self, also: Progress = no_progress) -> Iterator[Progress]:
        """Yields what the job reports to. A job that ends within a moment touches no file."""
        state = self._folder / f"{_PREFIX}{secrets.token_hex(8)}.json"
        lock = _lock_of(state)
        due = time.monotonic() + _EVERY_SECONDS

        def report(stage: str, done: int, total: int) -> None:
            nonlocal due
            also(stage, done, total)
            if time.monotonic() >= due and self._folder.is_dir():  # the lock would make a deleted one again
                due = time.monotonic() + _EVERY_SECONDS
                with suppress(OSError):
                    if not lock.is_locked:
                        lock.acquire()
                    draft = state.with_suffix(".new")
                    draft.write_text(json.dumps([stage, done, total]))
                    draft.replace(state)

        try:
            yield report
        finally:
            if lock.is_locked:
                lock.release()
                _remove(state)

    def current(self) -> list[Activity]:
        found = []
        for state in sorted(self._folder.glob(f"{_PREFIX}*.json")):
            with suppress(OSError, ValueError, TypeError):
                try:
                    with _lock_of(state):
                        pass
                except Timeout:
                    found.append(Activity(*json.loads(state.read_text())))
                else:
                    _remove(state)
        return found


def _lock_of(state: Path) -> FileLock:
    return FileLock(state.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove(state: Path) -> None:
    for suffix in (".json", ".new", ".lock"):
        with suppress(OSError):
            state.with_suffix(suffix).unlink()
