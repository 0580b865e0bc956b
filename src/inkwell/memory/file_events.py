"""One watch of the operating system's over the entries/ folders of a changing set of memories."""

import logging
import os
import threading
from collections.abc import Collection, Generator
from contextlib import suppress
from typing import NamedTuple

from inkwell.memory.memory import Memory
from inkwell.store.entry_files import is_hidden

_TICK_MS = 200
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

    def wait(self, memories: Collection[Memory]) -> News:
        """For a fifth of a second, or until a burst of events is over. After an error it starts afresh."""
        inodes = _inodes_of(memories)
        unheard = {memory for memory, inode in inodes.items() if self._inodes.get(memory) != inode}
        listening = [self._batches]
        if inodes != self._inodes:
            self._inodes = inodes
            self._roots = {memory: os.path.realpath(memory.files.root) for memory in inodes}
            self._batches = self._listen(set(self._roots.values())) if inodes else None
            # The new watch starts before the old one is drained, so that no event falls between them.
            listening.insert(0, self._batches)
        if not any(listening):
            self._stop.wait(_TICK_MS / 1000)
        try:
            paths = {path for batches in listening if batches for _, path in next(batches, ())}
        except Exception:
            self.close()
            raise
        for memory, root in self._roots.items():
            if root in paths:  # it was moved or removed, and a new folder may have been given the same inode
                self._inodes[memory] = 0
        return News(self._by_memory(paths), unheard)

    def close(self) -> None:
        if self._batches:
            self._batches.close()
        self._batches, self._inodes, self._roots = None, {}, {}

    def _listen(self, folders: Collection[str]) -> _Batches:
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
        for memory, root in self._roots.items() if paths else ():
            inside = {
                path[len(root) + 1 :].replace(os.sep, "/") for path in paths if path.startswith(root + os.sep)
            }
            if visible := {path for path in inside if not is_hidden(path)}:
                touched[memory] = visible
        return touched


def _inodes_of(memories: Collection[Memory]) -> dict[Memory, int]:
    inodes = {}
    for memory in memories:
        with suppress(OSError):
            inodes[memory] = os.stat(memory.files.root).st_ino
    return inodes
