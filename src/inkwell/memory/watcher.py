"""One thread that takes hand edits into every open memory: by file events, and by scans where none arrive."""

import logging
import os
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass

from inkwell.memory.memory import Memory
from inkwell.memory.worker import Worker
from inkwell.store.entry_files import is_hidden
from inkwell.store.mounts import delivers_no_events

log = logging.getLogger(__name__)

_Events = Generator[set[tuple[object, str]], None, None]
_TICK_MS = 200
_SHORTEST_PAUSE = 0.7
# The pause between scans, as a multiple of what one scan of all open memories costs.
_PAUSE_FACTOR_POLLING = 5
_PAUSE_FACTOR_WITH_EVENTS = 200


@dataclass(slots=True)
class _Watched:
    polling: bool
    scan_seconds: float = 0
    scanned_at: float = 0
    unexplained: bool = False  # the last scan found a change, and no event has come since
    failure: str = ""


class Watcher(Worker):
    def __init__(self, open_memories: Callable[[], list[Memory]], *, always_poll: bool = False) -> None:
        self._open_memories = open_memories
        self._always_poll = always_poll
        self._watched: dict[Memory, _Watched] = {}
        self._roots: dict[tuple[str, int], Memory] = {}
        self._events: _Events | None = None
        super().__init__("watcher", self._run)

    def _run(self) -> None:
        while not self._stop.is_set():
            self._watched = {
                memory: self._watched.get(memory)
                or _Watched(self._always_poll or delivers_no_events(memory.files.root))
                for memory in self._open_memories()
            }
            for memory, touched in self._by_memory(self._next_events()).items():
                self._watched[memory].unexplained = False
                self._reconcile(memory, touched)
            self._scan_those_due()
        if self._events:
            self._events.close()

    def _next_events(self) -> set[str]:
        # The inode is part of the key, since a watch stays with a folder that is moved away.
        roots = {
            (os.path.realpath(memory.files.root), inode): memory
            for memory, state in self._watched.items()
            if not state.polling and (inode := _inode(memory))
        }
        listening = [self._events] if self._events else []
        if roots.keys() != self._roots.keys():
            self._events = self._listen([path for path, _ in roots]) if roots else None
            # The new watch starts before the old one is drained, so that no event falls between them.
            listening = [self._events, *listening] if self._events else listening
            for key in roots.keys() - self._roots.keys():
                self._watched[roots[key]].scanned_at = 0
        self._roots = roots
        if not listening:
            self._stop.wait(_TICK_MS / 1000)
        try:
            return {path for events in listening for _, path in next(events, ())}
        except Exception as error:  # out of inotify watches, or a folder went away just now
            log.warning("File events failed, so hand edits are found by scanning: %s", error)
            self._events, self._roots = None, {}
            for memory, state in self._watched.items():
                state.polling = state.polling or not isinstance(error, FileNotFoundError)
                state.scanned_at = 0 if _inode(memory) else state.scanned_at
            return set()

    def _listen(self, folders: list[str]) -> _Events:
        from watchfiles import watch

        logging.getLogger("watchfiles").setLevel(logging.WARNING)
        yield from watch(  # type: ignore[misc]
            *folders,
            watch_filter=None,
            debounce=400,
            step=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )

    def _by_memory(self, paths: set[str]) -> dict[Memory, set[str]]:
        touched: dict[Memory, set[str]] = {}
        for (root, _), memory in self._roots.items() if paths else ():
            inside = {
                path[len(root) + 1 :].replace(os.sep, "/") for path in paths if path.startswith(root + os.sep)
            }
            if visible := {path for path in inside if not is_hidden(path)}:
                touched[memory] = visible
        return touched

    def _scan_those_due(self) -> None:
        cost = sum(state.scan_seconds for state in self._watched.values())
        for memory, state in self._watched.items():
            pause = cost * (_PAUSE_FACTOR_POLLING if state.polling else _PAUSE_FACTOR_WITH_EVENTS)
            waited = time.monotonic() - state.scanned_at
            if state.unexplained and waited > _SHORTEST_PAUSE and not state.polling:
                log.info("No file events arrive for %s, so it is scanned often", memory.files.root)
                state.polling = True
            if self._stop.is_set() or (state.scanned_at and waited < max(_SHORTEST_PAUSE, pause)):
                continue
            started = time.thread_time()
            changed = self._reconcile(memory, None)
            if not changed:
                state.scan_seconds = time.thread_time() - started
            state.unexplained = bool(changed and state.scanned_at)
            state.scanned_at = time.monotonic()
            if not state.polling:
                return  # events are waiting, and these scans are only a safety net

    def _reconcile(self, memory: Memory, touched: set[str] | None) -> list[str]:
        state = self._watched[memory]
        try:
            changed = memory.upkeep.reconcile(touched)
        except Exception as error:  # one memory's trouble must not end the watch over the others
            if str(error) != state.failure and memory in self._open_memories():
                log.warning("Could not take in changes to %s: %s", memory.files.root, error)
            state.failure = str(error)
            return []
        state.failure = ""
        return changed


def _inode(memory: Memory) -> int:
    try:
        return memory.files.root.stat().st_ino
    except OSError:
        return 0
