"""The vectors of single words, for matching a query's words with their synonyms in an entry."""

import string
import threading
from collections.abc import Collection, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from inkwell.index.models.calibration import Embed, WordScale
from inkwell.index.models.vectors import inverse_lengths, quantize

_CAPACITY = 40_000  # words
_WORDS_A_TEXT = 1000  # so that the texts of one search always fit
_TEXT_KEPT = 1_500_000  # characters
_LONGEST_WORD = 40  # bytes; what is longer is a hash, or a sentence of a script without spaces
# Splitting bytes is several times faster than splitting text that is not all ASCII.
_SEPARATORS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


class Lexicon:
    """Thread-safe. Keeps the words that it has embedded and the texts that it has split, until it is full."""

    def __init__(self, embed: Embed, width: int) -> None:
        self._embed = embed
        self._scale = WordScale.of(embed)
        self._lock = threading.Lock()
        self._places = {b"": 0}  # no word, with a vector of zeros
        self._table = np.zeros((_CAPACITY, width), np.int8)
        self._inverse_lengths = np.zeros(_CAPACITY, np.float32)
        self._texts: dict[str, NDArray[np.intp]] = {}  # the places of their words
        self._text_size = 0

    def closeness(self, words: Sequence[str], texts: Sequence[str]) -> NDArray[np.float64]:
        """For each word and text, 0 to 1: how near the text's nearest word comes to being a synonym."""
        with self._lock:
            lists = self._look_up(words, texts)
            distinct, which = np.unique(np.concatenate(lists), return_inverse=True)
            vectors, lengths = self._table[distinct].astype(np.float32), self._inverse_lengths[distinct]
        asked = which[: len(words)]
        cosines = (vectors[asked] @ vectors.T) * lengths
        starts = np.cumsum([len(places) for places in lists[:-1]])
        nearest = np.maximum.reduceat(cosines.take(which, axis=1), starts, axis=1) * lengths[asked, None]
        return self._scale(nearest).clip(0, 1)

    def _look_up(self, words: Sequence[str], texts: Sequence[str]) -> list[NDArray[np.intp]]:
        """The places of the words, then those of each text's words."""
        if self._text_size > _TEXT_KEPT:
            self._texts, self._text_size = {}, 0
        asked = [word.encode() for word in words]
        unsplit = {text: _words_of(text) for text in texts if text not in self._texts}
        new = {word for word in set(asked).union(*unsplit.values()) if word not in self._places}
        if len(self._places) + len(new) > _CAPACITY:
            self._places, self._texts, self._text_size = {b"": 0}, {}, 0
            return self._look_up(words, texts)
        if storable := [word for word in new if len(word) <= _LONGEST_WORD]:
            self._add(storable)
        for text, its_words in unsplit.items():
            self._texts[text] = self._places_of(its_words)
            self._text_size += len(text) + 100
        return [self._places_of(asked), *map(self._texts.__getitem__, texts)]

    def _places_of(self, words: Collection[bytes]) -> NDArray[np.intp]:
        return np.fromiter(map(self._places.get, words, repeat(0)), np.intp, len(words))

    def _add(self, words: list[bytes]) -> None:
        start, end = len(self._places), len(self._places) + len(words)
        self._table[start:end] = quantize(self._embed([word.decode() for word in words]))
        self._inverse_lengths[start:end] = inverse_lengths(self._table[start:end].astype(np.float32))
        self._places.update(zip(words, range(start, end), strict=True))


def _words_of(text: str) -> set[bytes]:
    return {b"", *text.lower().encode().translate(_SEPARATORS).split()[:_WORDS_A_TEXT]}
