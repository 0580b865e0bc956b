"""A thread that works in the background until it is closed."""

import threading
from collections.abc import Callable


class Worker:
    def __init__(self, name: str, work: Callable[[], None]) -> None:
        """Starts at once. `work` returns when `_stop` is set."""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=work, name=f"inkwell-{name}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
