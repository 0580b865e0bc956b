"""One watch of the operating system's over the entries/ folders of a changing set of memories."""

import logging
import os
import sys
import threading
from collections.abc import Collection, Generator
from contextlib import suppress
from typing import NamedTuple

from inkwell.memory.memory import Memory
from inkwell.store.decode import printable_path
from inkwell.store.entry_files import is_hidden

_TICK_MS = 200
# On Linux, a recursive watch first looks at every file, with all threads stopped. So each folder is named.
_RECURSIVE = sys.platform != "linux"
_Batches = Generator[set[tuple[object, str]], None, None]


class News(NamedTuple):
    touched: dict[Memory, set[str]]  # paths below each one's entries/
    unheard: set[Memory]  # those that were not watched until now, and so may have changed with no event


class FileEvents:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._batches: _Batches | None = None
        # A watch stays with a folder that is moved away, so each is known by its inode.
        self._inodes: dict[Memory, int] = {}
        self._roots: dict[Memory, str] = {}
        self._folders: dict[Memory, set[str]] = {}  # those watched, each root among them

    def wait(self, memories: Collection[Memory]) -> News:
        """For a fifth of a second, or until a burst of events is over. After an error it starts afresh."""
        inodes = _inodes_of(memories)
        unheard = {memory for memory, inode in inodes.items() if self._inodes.get(memory) != inode}
        listening = [self._batches]
        if inodes != self._inodes:
            self._inodes = inodes
            self._roots = {memory: os.path.realpath(memory.files.root) for memory in inodes}
            self._folders = {
                memory: _folders_of(root) if memory in unheard else self._folders[memory]
                for memory, root in self._roots.items()
            }
            self._batches = self._listen(set().union(*self._folders.values())) if inodes else None
            # The new watch starts before the old one is drained, so that no event falls between them.
            listening.insert(0, self._batches)
        if not any(listening):
            self._stop.wait(_TICK_MS / 1000)
        try:
            paths = {path for batches in listening if batches for _, path in next(batches, ())}
        except Exception:
            self.close()
            raise
        touched = self._by_memory(paths)
        for memory, root in self._roots.items():
            folders = self._folders[memory]
            if (
                not folders.isdisjoint(paths)  # one was moved or removed; a new one may have the same inode
                or (not _RECURSIVE and any(_is_folder(f"{root}/{path}") for path in touched.get(memory, ())))
                or (memory in unheard and folders != _folders_of(root))  # made as the watch began
            ):
                self._inodes[memory] = 0
        return News(touched, unheard)

    def close(self) -> None:
        if self._batches:
            self._batches.close()
        self._batches, self._inodes, self._roots, self._folders = None, {}, {}, {}

    def _listen(self, folders: Collection[str]) -> _Batches:
        from watchfiles import watch

        logging.getLogger("watchfiles").setLevel(logging.WARNING)
        yield from watch(  # type: ignore[misc]
            *folders,
            watch_filter=None,
            recursive=_RECURSIVE,
            debounce=400,
            step=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )

    def _by_memory(self, paths: set[str]) -> dict[Memory, set[str]]:
        touched: dict[Memory, set[str]] = {}
        for memory, root in self._roots.items() if paths else ():
            inside = {
                path[len(root) + 1 :].replace(os.sep, "/") for path in paths if path.startswith(root + os.sep)
            }
            if visible := {path for path in inside if not is_hidden(path)}:
                touched[memory] = visible
        return touched


def _folders_of(root: str) -> set[str]:
    found, waiting = {root}, [] if _RECURSIVE else [root]
    while waiting:
        with suppress(OSError):
            # Two links mean no subfolder, which spares a listing. File systems that do not count them say one.
            if os.stat(folder := waiting.pop()).st_nlink != 2:
                with os.scandir(folder) as listing:
                    below = [
                        item.path
                        for item in listing
                        if item.is_dir(follow_symlinks=False) and _can_watch(item.name)
                    ]
                found.update(below)
                waiting += below
    return found


def _can_watch(name: str) -> bool:
    return not is_hidden(name) and printable_path(name) == name


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _inodes_of(memories: Collection[Memory]) -> dict[Memory, int]:
    inodes = {}
    for memory in memories:
        with suppress(OSError):
            inodes[memory] = os.stat(memory.files.root).st_ino
    return inodes
