"""Folders for work in progress, which a later process removes if their owner was killed."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

RESTORE_PREFIX = ".restore-"
_LOCK = "lock"
_WORK = "work"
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
    for scratch in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # the lock is held, or the folder is another user's
            if not scratch.is_symlink() and _is_abandoned(scratch):
                shutil.rmtree(scratch)


def _is_abandoned(scratch: Path) -> bool:
    if (scratch / _WORK).is_dir():
        with FileLock(scratch / _LOCK, blocking=False):
            return True
    # Its owner has yet to take the lock, or is an earlier release, which took none.
    touched = max(path.stat().st_mtime for path in (scratch, *scratch.iterdir()))
    return time.time() - touched > _ABANDONED_SECONDS
