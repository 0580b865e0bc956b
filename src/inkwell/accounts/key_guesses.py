"""Bounds the guesses at a single user's key. Each address has its own count, kept in this process."""

import math
import threading

from inkwell.accounts.addresses import network_of
from inkwell.accounts.tokens import digest, same
from inkwell.accounts.windows import Windows
from inkwell.domain.errors import RateLimited
from inkwell.settings import is_weak_key

MOST_GUESSES = 20
_WINDOW_SECONDS = 15 * 60
UNGUESSABLE_LENGTH = 32


def is_guessable(key: str) -> bool:
    return len(key) < UNGUESSABLE_LENGTH or is_weak_key(key)


class KeyGuesses:
    def __init__(self) -> None:
        self._wrong = Windows(_WINDOW_SECONDS)
        self._tried = Windows(_WINDOW_SECONDS)
        self._lock = threading.Lock()  # so that parallel guesses cannot pass the limit together

    def is_right(self, presented: str, address: str, *keys: str) -> bool:
        """Raises RateLimited at an address that has guessed too often.

        It does so for a right key too, or the guessing could go on; but not for one that is too long to guess.
        """
        matched = next((key for key in keys if same(presented, key)), "")
        if not is_guessable(matched):
            return True
        network = network_of(address)
        with self._lock:
            if wait := self._wrong.take(network, MOST_GUESSES, count=False):
                raise RateLimited(
                    f"Too many wrong keys from your address. Try again in {math.ceil(wait / 60)} min.",
                    retry_after=wait,
                )
            # A client that repeats an old key learns nothing, and must not shut out its neighbours.
            if not matched and not self._tried.take(digest(f"{network} {presented}"), 1):
                self._wrong.take(network, MOST_GUESSES)
        return bool(matched)
