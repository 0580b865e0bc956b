"""Keeps threads that embed one backlog from doing the same entries."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager

from inkwell.index.numbers import Ints


class Claims:
    def __init__(self) -> None:
        self._claimed: set[int] = set()
        self._lock = threading.Lock()

    @contextmanager
    def some(self, digests: Ints, most: int, urgent: Container[int]) -> Iterator[list[int]]:
        """The places of up to `most` digests that no other thread has, unless they are urgent.

        When others have them all, they are shared after all: a caller that gets none takes the work for done.
        """
        with self._lock:
            head = digests[: most + len(self._claimed)].tolist()
            free = [at for at, digest in enumerate(head) if digest not in self._claimed or digest in urgent]
            places = (free or list(range(len(head))))[:most]
            taken = {head[at] for at in places} - self._claimed
            self._claimed |= taken
        try:
            yield places
        finally:
            with self._lock:
                self._claimed -= taken
