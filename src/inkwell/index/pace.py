"""Reads take turns and bulk work gives way to them, across all memories of the process.

A read hands the interpreter's lock over hundreds of times, at every SQLite step and NumPy call, and beside a
busy thread it queues for it each time. So reads side by side are slower than in turn, and one team's rebuild
would slow the others' searches many times over.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_SHORTEST_TURN = 0.03
_LINGER = 0.005  # a read's reply is still to be sent, and the next read is often on its way
_AT_ONCE = 2
_NAP = 0.002
_LONGEST_QUEUE = 0.03  # behind a slow read, the others run beside it after all


class Pace:
    """One for all memories that share an interpreter."""

    def __init__(self) -> None:
        # Each check or build of a large memory has processes of its own. A check must not wait for a build.
        self.checks, self.builds = threading.Semaphore(_AT_ONCE), threading.Semaphore(_AT_ONCE)
        self._turn = threading.Lock()
        self._reads: set[object] = set()
        self._last_read_ended = 0.0

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """For a read that someone waits for. It must not itself wait for bulk work."""
        read = object()
        self._reads.add(read)
        has_turn = self._turn.acquire(timeout=_LONGEST_QUEUE)
        try:
            yield
        finally:
            if has_turn:
                self._turn.release()
            self._reads.remove(read)
            self._last_read_ended = time.monotonic()

    def bulk(self, items: Iterable[T]) -> Iterator[T]:
        """The items, with pauses for reads: none in a short job, and at most half the time in a long one."""
        turn_began = time.monotonic()
        for item in items:
            yield item
            if self._wanted() and (worked := time.monotonic() - turn_began) >= _SHORTEST_TURN:
                began = time.monotonic()
                patience = min(worked, 10 * _SHORTEST_TURN)
                while self._wanted() and time.monotonic() - began < patience:
                    time.sleep(_NAP)
                # Patience that was not used up stays, so that the next lone read is let through at once too.
                now = time.monotonic()
                turn_began = now - max(0.0, patience - (now - began))

    def _wanted(self) -> bool:
        return bool(self._reads) or time.monotonic() - self._last_read_ended < _LINGER
