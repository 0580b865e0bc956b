"""Changes files so that a crash leaves each one old or new, whole, and a failure leaves them all old."""

import errno
import os
import stat
import sys
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from inkwell.domain.errors import Conflict
from inkwell.store.failures import storage_error

_TEMPORARY_PREFIX = ".inkwell-tmp-"
_WRITES_AT_ONCE = 8
_NOT_SUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY)


@dataclass(frozen=True, slots=True)
class Step:
    """One file's change. None stands for no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    modified: float | None = None  # the time to give the new file, if not the present


@contextmanager
def changing(steps: Sequence[Step], *, in_order: bool = True) -> Iterator[None]:
    """Apply the steps durably, run the block, and take them back if anything fails.

    With `in_order`, a step reaches the disk only after the one before it, so callers order them such that
    every prefix is a sound state.
    """
    done: list[Step] = []
    try:
        _apply(steps, done, in_order)
        yield
    except Exception as error:
        try:
            _apply([Step(step.path, step.new, step.old) for step in reversed(done)], [], in_order)
        except (OSError, Conflict):
            cause = error if isinstance(error, OSError) else OSError("the index failed")
            outcome = "The write could not be taken back either, so look whether it is there."
            raise storage_error("finish the write", cause, outcome) from error
        if isinstance(error, OSError):
            raise storage_error("write to the data folder", error) from error
        raise


def write_file(path: Path, data: bytes | None) -> None:
    """Durably replace one file, or remove it."""
    with changing([Step(path, _contents(path), data)]):
        pass


def make_folder(folder: Path, *, private: bool = False) -> None:
    """`private` closes a new folder to other users. One that exists is left as it is."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700 if private else 0o777, exist_ok=True)
        sync_folder(folder.parent)


def sync(descriptor: int) -> None:
    """On macOS, a plain fsync leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _NOT_SUPPORTED:  # as it is on network shares
                raise
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    if os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def is_temporary(name: str) -> bool:
    return name.startswith(_TEMPORARY_PREFIX)


def temporary_files(folder: Path) -> list[Path]:
    """In a memory's folder. One that is still there once the write lock is taken is a killed writer's."""
    found = list(folder.glob(f"{_TEMPORARY_PREFIX}*"))
    # Its other folders may be other memories, under other locks.
    folders = [str(folder / "entries"), str(folder / "history")]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as listing:
            for item in listing:
                if is_temporary(item.name):
                    found.append(Path(item.path))
                elif not item.name.startswith(".") and item.is_dir(follow_symlinks=False):
                    folders.append(item.path)
    return found


def _apply(steps: Sequence[Step], done: list[Step], in_order: bool) -> None:
    # All bytes are on disk before the first rename, so a full disk stops the write before it has begun.
    written = [step for step in steps if step.new is not None]
    staged = {step.path: step.path.with_name(_TEMPORARY_PREFIX + uuid.uuid4().hex) for step in written}
    try:
        if len(written) > _WRITES_AT_ONCE:
            # Syncs that wait together share one commit of the file system's journal.
            with ThreadPoolExecutor(_WRITES_AT_ONCE) as pool:
                list(pool.map(lambda step: _stage(staged[step.path], step), written))
        else:
            for step in written:
                _stage(staged[step.path], step)
        for step in steps:
            if _contents(step.path) != step.old:
                raise Conflict("Someone saved the entry's file during this write. Recall it and try again.")
            if step.new is None:
                step.path.unlink(missing_ok=True)
            else:
                os.replace(staged[step.path], step.path)
                del staged[step.path]
            done.append(step)
            if in_order:
                sync_folder(step.path.parent)
        if not in_order:
            for folder in {step.path.parent for step in steps}:
                sync_folder(folder)
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()


def _stage(temporary: Path, step: Step) -> None:
    make_folder(temporary.parent)
    with open(temporary, "xb") as file:
        if step.old is not None:
            # Not every file system has modes.
            with suppress(OSError):
                os.chmod(temporary, stat.S_IMODE(step.path.stat().st_mode))
        file.write(step.new or b"")
        file.flush()
        if step.modified is not None:
            with suppress(OSError):
                os.utime(temporary, (step.modified, step.modified))
        sync(file.fileno())


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
