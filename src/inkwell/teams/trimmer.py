"""Gives freed memory back to the system.

glibc keeps the holes in each thread's heap, so a server's size would creep up while what it holds stays level.
"""

import ctypes
import sys

from inkwell.memory.worker import Worker

_EVERY_SECONDS = 10


class Trimmer(Worker):
    def __init__(self) -> None:
        super().__init__("trimmer", self._run)

    def _run(self) -> None:
        trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
        while trim and not self._stop.wait(_EVERY_SECONDS):
            trim(ctypes.c_size_t(0))
