"""Disk space that is set aside, so that a full disk stops neither reads, nor a revocation, nor a purge."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary

RESERVE_FILE = ".reserve"
_MOST_BYTES = 8 * 1024 * 1024
_SMALL_LOAN = 512 * 1024
_BLOCK = 64 * 1024
# Neither follow a link nor wait for a pipe. Windows lacks these flags.
_WARY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def free_bytes(path: Path) -> int:
    """On the disk that holds `path`, or would. 0 if that cannot be told."""
    for place in (path, *path.parents):
        with suppress(OSError):
            return shutil.disk_usage(place).free
    return 0


def is_full(path: Path) -> bool:
    return free_bytes(path) < _SMALL_LOAN


class Reserve:
    """A file of ballast. It is lent, not given up, or the next import or log would take the space for good."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / RESERVE_FILE
        self._guard = threading.Lock()
        self._borrowers = 0

    def fill(self) -> None:
        """Make it or top it up, unless that would itself fill the disk."""
        with self._guard, suppress(OSError):
            if not self._borrowers and free_bytes(self._folder) > 2 * self._full_size():
                self._grow()

    @contextmanager
    def lent(self, *, urgent: bool = False) -> Iterator[bool]:
        """Makes room for the block if the disk is full, and says whether it did. Half is kept for what is `urgent`."""
        with self._guard:
            borrowed = bool(self._borrowers or is_full(self._folder)) and self._release(urgent)
            self._borrowers += borrowed
        if not borrowed and os.path.exists(self._path):
            self.fill()  # what was not paid back, once there is room
        try:
            yield borrowed
        finally:
            if borrowed:
                with self._guard, suppress(OSError):
                    self._borrowers -= 1
                    if not self._borrowers:
                        self._grow()

    def _release(self, urgent: bool) -> bool:
        try:
            with self._open("r+b") as file:
                size = file.seek(0, os.SEEK_END)
                kept = 0 if urgent else max(size - _SMALL_LOAN, self._full_size() // 2)
                file.truncate(min(size, kept))
        except OSError:
            return False
        return True

    def _grow(self) -> None:
        # Random, as zeros take no space on a file system that compresses.
        with self._open("ab") as file:
            for _ in range(file.tell(), self._full_size(), _BLOCK):
                file.write(os.urandom(_BLOCK))

    def _open(self, mode: str) -> IO[bytes]:
        return open(
            self._path, mode, buffering=0, opener=lambda path, flags: os.open(path, flags | _WARY, 0o666)
        )

    def _full_size(self) -> int:
        return min(_MOST_BYTES, shutil.disk_usage(self._folder).total // 8)


_reserves: WeakValueDictionary[Path, Reserve] = WeakValueDictionary()


def reserve_of(data_folder: Path) -> Reserve:
    """One for all the borrowers in this process."""
    return _reserves.setdefault(data_folder, Reserve(data_folder))
