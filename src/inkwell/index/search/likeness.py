"""Comparing two entries' wording. One changed word can reverse a fact, so only the same text is a repeat."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from inkwell.domain.text import normalize
from inkwell.index.search.analysis import is_unspaced, terms
from inkwell.index.search.function_words import FILLERS
from inkwell.index.search.prose import searchable, without_entry_links
from inkwell.index.search.sources import short_hash

NEAR_WORDS = 0.5  # of `overlap`
_COMPARED = 10_000  # characters; only a repeat needs all of a long entry
_SPACES = re.compile(r"(?<=\S)[ \t]+")  # not indentation, which may mean something
_TITLE_PIECE = re.compile(r"\w+|[^\w\s.,:]")


def fingerprint(content: str) -> int:
    """Equal for the same text, however it is spaced, and 0 for none."""
    return short_hash(" ".join(normalize("NFC", content).split())) if content else 0


@dataclass(frozen=True)
class Wording:
    title: str
    content: str
    labels: Container[str]

    @cached_property
    def title_terms(self) -> list[str]:
        return terms(self.title)

    @cached_property
    def body_terms(self) -> list[str]:
        return terms(searchable(without_entry_links(self.content[:_COMPARED]), self.labels))

    @cached_property
    def title_words(self) -> set[str]:
        return _content_words(self.title_terms)

    @cached_property
    def body_words(self) -> set[str]:
        return _content_words(self.body_terms)

    @cached_property
    def words(self) -> set[str]:
        return self.title_words | self.body_words

    def has_the_text_of(self, other: "Wording") -> bool:
        return bool(self.content) and _evenly_spaced(self.content) == _evenly_spaced(other.content)

    def repeats(self, other: "Wording") -> bool:
        """The same text, under titles that differ in nothing but what the text says anyway."""
        if not self.has_the_text_of(other):
            return False
        differing = _pieces(self.title) ^ _pieces(other.title)
        return differing <= _pieces(self.content) | {"a", "an", "the"}


def overlap(one: set[str], other: set[str]) -> float:
    """Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def _evenly_spaced(content: str) -> list[str]:
    return [line.rstrip() for line in _SPACES.sub(" ", normalize("NFC", content)).split("\n") if line.strip()]


def _pieces(text: str) -> set[str]:
    return set(_TITLE_PIECE.findall(text.casefold()))


def _content_words(found: list[str]) -> set[str]:
    words = set(found) - FILLERS
    if (joined := "".join(words)).isascii() and "-" not in joined:
        return words
    return {word for word in words if not _is_compound(word)}


def _is_compound(term: str) -> bool:
    """`rate-limit` and a pair of Han characters are there by their parts too."""
    if is_unspaced(term):
        return len(term) == 2 and max(term) >= "\u3400"
    return "-" in term and term.replace("-", "").isalpha()
