"""Text that never repeats."""

import random

_COMMON = ["the", "of", "to", "when", "because", "server", "queue", "cache", "deploy", "retry", "fails"]
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]


def prose(chance: random.Random, words: int) -> str:
    """Every other word is made up, so that whatever is kept for each word or text keeps growing."""
    return " ".join(
        chance.choice(_COMMON) if number % 2 else "".join(chance.choices(_SYLLABLES, k=4))
        for number in range(words)
    )
