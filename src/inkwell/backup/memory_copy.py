"""A copy of one memory's files as they were at one moment, taken while writers go on."""

import os
import shutil
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from inkwell.backup.archive import FILES, FOLDERS, ArchiveWriter
from inkwell.domain.errors import Unavailable
from inkwell.index.activity import Progress, no_progress
from inkwell.store.coordinator import LOCK_FILE, Coordinator
from inkwell.store.durable import is_temporary
from inkwell.store.entry_files import stamp_of
from inkwell.store.journal import Journal

_MOST_PASSES = 10
_FEW_FILES = 10_000  # writers can wait for a look at each of these
_REPORT_EVERY = 500
_TICK_SECONDS = 2  # of the coarsest file systems' clocks


class _Copy(NamedTuple):
    stamp: int
    modified: float
    offset: int  # in the spool
    size: int


@dataclass(slots=True)
class _Folder:
    files: dict[str, _Copy] = field(default_factory=dict)  # by path
    inner: list[str] = field(default_factory=list)
    stamp: int = field(default=0, compare=False)
    is_settled: bool = field(default=False, compare=False)  # so that any later change alters its stamp


class MemoryCopy:
    """The files are read with no lock. Writers wait only while a last pass picks up what changed meanwhile."""

    def __init__(
        self, folder: Path, spool: IO[bytes], progress: Progress = no_progress, *, has_replicas: bool = False
    ) -> None:
        self._folder = folder
        self._spool = spool
        self._progress = progress
        self._has_replicas = has_replicas  # they keep no journal
        self._folders: dict[str, _Folder] = {}
        self.skipped: set[str] = set()  # symlinks, pipes and the like

    def take(self) -> None:
        self._catch_up("Copying files")
        for _ in range(_MOST_PASSES):
            # The lock's file is never made here: as root's, it would shut the server out.
            if os.access(self._folder / LOCK_FILE, os.W_OK):
                self._finish(Coordinator(self._folder))  # replicas hold its lock too, besides PostgreSQL's
                return
            if not self._catch_up("Looking for changes"):
                return
        raise Unavailable(
            f"{self._folder} keeps changing, and its lock cannot be taken, as it is read-only here. "
            "Run the backup as the server's user, with the folder writable."
        )

    def add_to(self, archive: ArchiveWriter, prefix: str) -> None:
        copies = sorted(item for folder in self._folders.values() for item in folder.files.items())
        for done, (path, copy) in enumerate(copies, 1):
            self._spool.seek(copy.offset)
            archive.add(prefix + path, self._spool, copy.size, copy.modified)
            if done % _REPORT_EVERY == 0 or done == len(copies):
                self._progress("Writing the backup", done, len(copies))

    def _finish(self, writers: Coordinator) -> None:
        journal = None
        if sum(len(folder.files) for folder in self._folders.values()) > _FEW_FILES:
            if not self._has_replicas:
                with writers.exclusive():
                    (journal := Journal(self._folder)).start()
            self._catch_up("Looking for changes")
        with writers.exclusive():
            if (written := journal.end() if journal else None) is None:
                self._catch_up()
                return

            # Writers only add, rename and remove files, which shows in a folder's stamp. That serves for the
            # many small folders of history/, and for a server of a release that kept no journal.
            def is_as_before(path: str, before: _Folder) -> bool:
                if path.startswith("entries"):
                    return bool(written) or self._stamp(path) == before.stamp
                return before.is_settled and self._stamp(path) == before.stamp

            self._catch_up(is_as_before=is_as_before)
            for path in (f"entries/{name}" for name in written):
                files = self._folders.setdefault(path.rpartition("/")[0], _Folder()).files
                if copy := self._copy(path, files.pop(path, None)):
                    files[path] = copy

    def _catch_up(self, stage: str = "", is_as_before: Callable[[str, _Folder], bool] | None = None) -> bool:
        """Whether anything had changed."""
        earlier, self._folders = self._folders, {}
        waiting, done, known = [*reversed(FOLDERS), ""], 0, sum(len(one.files) for one in earlier.values())
        while waiting:
            path = waiting.pop()
            before = earlier.get(path)
            with suppress(FileNotFoundError):
                if path and before and is_as_before and is_as_before(path, before):
                    folder = before
                else:
                    folder, names = self._list(path) if path else (_Folder(), list(FILES))
                    total = max(known, done + len(names) + len(waiting))
                    for name in names:
                        if copy := self._copy(name, before.files.get(name) if before else None):
                            folder.files[name] = copy
                        if (done := done + 1) % _REPORT_EVERY == 0 and stage:
                            self._progress(stage, done, total)
                self._folders[path] = folder
                waiting += folder.inner
        if stage:
            self._progress(stage, done, done)
        return self._folders != earlier

    def _stamp(self, path: str) -> int:
        return stamp_of(os.stat(f"{self._folder}/{path}"))

    def _list(self, path: str) -> tuple[_Folder, list[str]]:
        """A folder that cannot be listed raises: a backup must not lack it silently."""
        status, files = os.stat(f"{self._folder}/{path}"), []
        folder = _Folder(stamp=stamp_of(status), is_settled=time.time() - status.st_ctime > _TICK_SECONDS)
        with os.scandir(f"{self._folder}/{path}") as listing:
            for item in listing:
                if item.is_dir(follow_symlinks=False):
                    folder.inner.append(f"{path}/{item.name}")
                elif not is_temporary(item.name):
                    files.append(f"{path}/{item.name}")
        folder.inner.sort()
        return folder, files

    def _copy(self, path: str, earlier: _Copy | None) -> _Copy | None:
        try:
            status = os.stat(f"{self._folder}/{path}", follow_symlinks=path in FILES)
            if stat.S_ISREG(status.st_mode):
                return earlier if earlier and earlier.stamp == stamp_of(status) else self._read(path, status)
            self.skipped.add(path)
        except FileNotFoundError:
            pass
        return None

    def _read(self, path: str, status: os.stat_result) -> _Copy:
        offset = self._spool.tell()
        with open(f"{self._folder}/{path}", "rb", buffering=0) as file:
            shutil.copyfileobj(file, self._spool)
        return _Copy(stamp_of(status), status.st_mtime, offset, self._spool.tell() - offset)
