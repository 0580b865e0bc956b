"""Counts what happens in fixed windows of time, in this process. Setting the clock does not move them."""

import math
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

_MOST_WINDOWS = 100_000


@dataclass(slots=True)
class _Window:
    ends: float
    count: int = 0


class Windows:
    """Thread-safe. A key's window opens when it is first counted."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._open: OrderedDict[str, _Window] = OrderedDict()  # the first to end comes first
        self._lock = threading.Lock()

    def take(self, key: str, most: int, *, count: bool = True) -> int:
        """0 if the window had room; else the whole seconds until it ends."""
        granted, seconds = self.take_up_to(key, most, 1, count)
        return 0 if granted else math.ceil(seconds)

    def take_up_to(self, key: str, most: int, wanted: int, count: bool = True) -> tuple[int, float]:
        """How many of them the window had room for, and the seconds until it ends."""
        with self._lock:
            clock = time.monotonic()
            while self._open and (
                next(iter(self._open.values())).ends <= clock or len(self._open) > _MOST_WINDOWS
            ):
                self._open.popitem(last=False)
            window = self._open.get(key) or _Window(clock + self._seconds)
            granted = max(0, min(wanted, most - window.count))
            if count:
                self._open.setdefault(key, window).count += granted
            return granted, window.ends - clock
