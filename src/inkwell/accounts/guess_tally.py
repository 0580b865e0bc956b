"""How many wrong keys each network has tried lately."""

import threading

from inkwell.accounts.windows import Windows

_WINDOW_SECONDS = 15 * 60


class GuessTally:
    def __init__(self) -> None:
        self._wrong = Windows(_WINDOW_SECONDS)
        self._tried = Windows(_WINDOW_SECONDS)
        self._lock = threading.Lock()  # so that parallel guesses cannot pass the limit together

    def admit(self, network: str, most: int, wrong_digest: str | None) -> int:
        """0 if the network may still guess; else the whole seconds until it may again."""
        with self._lock:
            if wait := self._wrong.take(network, most, count=False):
                return wait
            # A client that repeats an old key learns nothing, and must not shut out its neighbours.
            if wrong_digest and not self._tried.take(wrong_digest, 1):
                self._wrong.take(network, most)
            return 0
