"""Bounds the guesses at a single user's key. Each address has its own count."""

import math

from inkwell.accounts.addresses import network_of
from inkwell.accounts.guess_tally import GuessTally
from inkwell.accounts.tokens import digest, same
from inkwell.domain.errors import RateLimited
from inkwell.settings import is_weak_key

MOST_GUESSES = 20
UNGUESSABLE_LENGTH = 32


def is_guessable(key: str) -> bool:
    return len(key) < UNGUESSABLE_LENGTH or is_weak_key(key)


class KeyGuesses:
    def __init__(self, tally: GuessTally) -> None:
        self._tally = tally

    def is_right(self, presented: str, address: str, *keys: str) -> bool:
        """Raises RateLimited at an address that has guessed too often.

        It does so for a right key too, or the guessing could go on; but not for one that is too long to guess.
        """
        matched = next((key for key in keys if same(presented, key)), "")
        if not is_guessable(matched):
            return True
        network = network_of(address)
        wrong_digest = None if matched else digest(f"{network} {presented}")
        if wait := self._tally.admit(network, MOST_GUESSES, wrong_digest):
            raise RateLimited(
                f"Too many wrong keys from your address. Try again in {math.ceil(wait / 60)} min.",
                retry_after=wait,
            )
        return bool(matched)
