"""A copy of one memory's files as they were at one moment, taken while writers go on."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from inkwell.backup.archive import FILES, FOLDERS, ArchiveWriter
from inkwell.domain.errors import Unavailable
from inkwell.store.coordinator import LOCK_FILE, Coordinator
from inkwell.store.durable import is_temporary
from inkwell.store.entry_files import stamp_of

_MOST_PASSES = 10


@dataclass(frozen=True, slots=True)
class _Copy:
    stamp: int
    modified: float
    offset: int  # in the spool
    size: int


class MemoryCopy:
    """The files are read with no lock. Writers wait only while a second pass picks up what changed meanwhile."""

    def __init__(self, folder: Path, spool: IO[bytes]) -> None:
        self._folder = folder
        self._spool = spool
        self._copies: dict[str, _Copy] = {}
        self.skipped: set[str] = set()  # symlinks, pipes and the like

    def take(self) -> None:
        self._catch_up()
        for _ in range(_MOST_PASSES):
            # The lock's file is never made here: as root's, it would shut the server out.
            if os.access(self._folder / LOCK_FILE, os.W_OK):
                with Coordinator(self._folder).exclusive():  # replicas hold it too, besides PostgreSQL's
                    self._catch_up()
                return
            if not self._catch_up():
                return
        raise Unavailable(
            f"{self._folder} keeps changing, and its lock cannot be taken, as it is read-only here. "
            "Run the backup as the server's user, with the folder writable."
        )

    def add_to(self, archive: ArchiveWriter, prefix: str) -> None:
        for path, copy in sorted(self._copies.items()):
            self._spool.seek(copy.offset)
            archive.add(prefix + path, self._spool, copy.size, copy.modified)

    def _catch_up(self) -> bool:
        """Whether anything had changed."""
        earlier, self._copies = self._copies, {}
        for path in self._paths():
            with suppress(FileNotFoundError):
                status = os.stat(f"{self._folder}/{path}", follow_symlinks=path in FILES)
                if not stat.S_ISREG(status.st_mode):
                    self.skipped.add(path)
                elif path in earlier and earlier[path].stamp == stamp_of(status):
                    self._copies[path] = earlier[path]
                else:
                    self._copies[path] = self._read(path, status)
        return self._copies != earlier

    def _read(self, path: str, status: os.stat_result) -> _Copy:
        offset = self._spool.tell()
        with open(self._folder / path, "rb") as file:
            shutil.copyfileobj(file, self._spool)
        return _Copy(stamp_of(status), status.st_mtime, offset, self._spool.tell() - offset)

    def _paths(self) -> Iterator[str]:
        """A folder that cannot be listed raises: a backup must not lack it silently."""
        yield from FILES
        folders = list(FOLDERS)
        while folders:
            folder = folders.pop()
            with suppress(FileNotFoundError), os.scandir(self._folder / folder) as listing:
                for item in listing:
                    if item.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}/{item.name}")
                    elif not is_temporary(item.name):
                        yield f"{folder}/{item.name}"
