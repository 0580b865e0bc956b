"""Folders for work in progress, which a later process removes if their owner was killed."""

import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

RESTORE_PREFIX = ".restore-"
_LOCK = "lock"
_WORK = "work"
_RANDOM_LETTERS = 8  # that tempfile puts after the prefix
_ABANDONED_SECONDS = 12 * 3600


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """An empty, private folder below `parent`. Its owner holds a lock, which ends with the process."""
    remove_abandoned(parent, prefix)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=prefix, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, _LOCK), thread_local=False),
    ):
        work = Path(name, _WORK)
        work.mkdir()
        yield work


def remove_abandoned(parent: Path, prefix: str) -> None:
    """A person's folder may have a like name, so what is in doubt stays."""
    for scratch in parent.glob(prefix + "[a-z0-9_]" * _RANDOM_LETTERS):
        with suppress(OSError):  # the lock is held, or the folder is another user's
            if not scratch.is_symlink() and _is_abandoned(scratch):
                shutil.rmtree(scratch)


def _is_abandoned(scratch: Path) -> bool:
    if {path.name for path in scratch.iterdir()} == {_LOCK, _WORK}:
        if not stat.S_ISREG((scratch / _LOCK).lstat().st_mode):
            return False
        with FileLock(scratch / _LOCK, blocking=False):
            return True
    # Its owner has yet to take the lock, or is the first release, which took none.
    ending = scratch.name[-_RANDOM_LETTERS:]
    if ending.isalpha() or ending.isdigit() or stat.S_IMODE(scratch.stat().st_mode) & 0o077:
        return False  # a word or a date, or not private
    touched = max(path.lstat().st_mtime for path in (scratch, *scratch.iterdir()))
    return time.time() - touched > _ABANDONED_SECONDS
