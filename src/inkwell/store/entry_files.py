"""Finds and reads the files under entries/. Paths are relative to it, with forward slashes."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from inkwell.domain import limits
from inkwell.domain.errors import StorageError
from inkwell.store.encoding import Unreadable
from inkwell.store.failures import storage_error

UNSETTLED = 0  # a stamp that says: compare the bytes next time too
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


@dataclass(slots=True)
class Scan:
    stamps: dict[str, int] = field(default_factory=dict)
    unreadable_folders: dict[str, str] = field(default_factory=dict)  # path: reason

    def missed(self, path: str) -> bool:
        """Whether the file may be there although the scan did not see it."""
        return any(path.startswith(f"{folder}/") for folder in self.unreadable_folders)


@dataclass(frozen=True, slots=True)
class FileContents:
    data: bytes
    stamp: int
    modified: float


def is_entry_path(path: str) -> bool:
    return path[-3:].lower() == ".md" and not is_hidden(path)


def is_portable(path: str) -> bool:
    """Linux counts a name's bytes where macOS counts its characters, and macOS allows a whole path 1,024."""
    encoded = os.fsencode(path)
    return (
        b"\0" not in encoded and len(encoded) < 800 and all(len(part) < 256 for part in encoded.split(b"/"))
    )


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


class EntryFiles:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}{os.sep}"

    def scan(self) -> Scan:
        """Raises StorageError if entries/ itself cannot be listed, which must never look like an empty memory."""
        scan = Scan()
        scan.stamps.update(self.walk(scan))
        return scan

    def walk(self, scan: Scan, *, stamped: bool = True) -> Iterator[tuple[str, int]]:
        """Each file's path and stamp, one at a time. Only the unreadable folders are noted in `scan`."""
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with self._listing(folder) as listing:
                    yield from self._listed(listing, folder, folders, stamped)
            except OSError as error:
                if not folder:
                    raise storage_error("list the entries/ folder", error) from error
                if not isinstance(error, FileNotFoundError):
                    scan.unreadable_folders[folder[:-1]] = f"The folder cannot be listed: {error.strerror}."

    def more_than(self, count: int) -> bool:
        """Whether there are more files than this. It looks no further."""
        return any(islice(self.walk(Scan(), stamped=False), count, None))

    def unreadable_folders(self) -> dict[str, str]:
        """As `scan` finds them, but without a look at each file."""
        problems, folders = {}, [""]
        while folders:
            folder = folders.pop()
            try:
                with self._listing(folder) as listing:
                    inner = (item.name for item in listing if item.is_dir(follow_symlinks=False))
                    folders += [f"{folder}{name}/" for name in inner if name[0] != "."]
            except OSError as error:
                if folder and not isinstance(error, FileNotFoundError):
                    problems[folder[:-1]] = f"The folder cannot be listed: {error.strerror}."
        return problems

    def check_present(self) -> None:
        """A folder that was moved or unmounted has not been emptied: neither index that nor write beside it."""
        if not self.root.is_dir():
            raise StorageError(
                "The entries/ folder is missing. Nothing was changed. Put it back, or create it to start empty."
            )

    def read(self, path: str) -> FileContents | None:
        """None if there is no such file. Raises Unreadable for one that never will be an entry, else OSError."""
        full_path = self._prefix + path
        if "/" in path and self._behind_a_link(path):
            return None
        try:
            descriptor = os.open(full_path, _OPEN_FLAGS)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            if not os.path.islink(full_path):
                raise
            if not self._leads_out(full_path):
                return None
            raise Unreadable(
                "It is a symlink that leads out of entries/. Put the file itself there."
            ) from None
        try:
            status = os.fstat(descriptor)
            if stat.S_ISDIR(status.st_mode):
                return None
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("It is not an ordinary file. Remove it.")
            # A file object would double the system calls, which are most of a small file's cost.
            size = min(status.st_size, limits.FILE_BYTES + 1)
            data = os.read(descriptor, size + 1)
            while len(data) < size and (more := os.read(descriptor, size + 1 - len(data))):
                data += more
        finally:
            os.close(descriptor)
        # Where times count whole seconds, a second save could leave the stamp as it is.
        coarse_and_fresh = status.st_mtime_ns % 10**9 == 0 and abs(time.time() - status.st_mtime) < 2
        return FileContents(data, UNSETTLED if coarse_and_fresh else stamp_of(status), status.st_mtime)

    def is_free(self, path: str) -> bool:
        """Whether a new file can go there, and would land inside entries/."""
        return not os.path.lexists(self._prefix + path) and not self._behind_a_link(path)

    def stamp(self, path: str) -> int:
        try:
            return stamp_of(os.lstat(self._prefix + path))
        except OSError:
            return UNSETTLED

    def _listing(self, folder: str) -> AbstractContextManager[Iterable[os.DirEntry[str]]]:
        """By way of ".", which fails in a folder that may be listed but not entered."""
        return os.scandir(f"{self._prefix}{folder}.")

    def _listed(
        self, listing: Iterable[os.DirEntry[str]], folder: str, subfolders: list[str], stamped: bool
    ) -> Iterator[tuple[str, int]]:
        for item in listing:
            name = item.name
            if name[0] == ".":
                continue
            if item.is_dir(follow_symlinks=False):
                subfolders.append(f"{folder}{name}/")
                continue
            wanted = name[-3:].lower() == ".md"
            if item.is_symlink():
                wanted = (wanted or os.path.isdir(item.path)) and self._leads_out(item.path)
            if wanted:
                try:
                    yield folder + name, stamp_of(item.stat(follow_symlinks=False)) if stamped else UNSETTLED
                except FileNotFoundError:
                    continue

    def _leads_out(self, link: str) -> bool:
        # A link within entries/ needs no word: its target is indexed under its own name.
        return not Path(os.path.realpath(link)).is_relative_to(os.path.realpath(self.root))

    def _behind_a_link(self, path: str) -> bool:
        while path := path.rpartition("/")[0]:
            if os.path.islink(self._prefix + path):
                return True
        return False


def stamp_of(status: os.stat_result) -> int:
    # ctime too, since a restore or `touch -r` can bring an old mtime back.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
