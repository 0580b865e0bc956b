"""The line of a passage that holds most of a query, in plain text."""

import re
from collections import Counter

from inkwell.domain.text import normalize
from inkwell.index.search.analysis import fold_letters, is_unspaced
from inkwell.index.search.function_words import FUNCTION_WORDS
from inkwell.index.search.prose import plain
from inkwell.index.search.query import Query

_CHARACTERS = 160
_BYTES = 220
_MOST_SIGHTINGS = 100  # of one term
_SENTENCE_END = re.compile(r"[.!?:;] |[。！？；]")


class Snippets:
    def __init__(self, query: Query) -> None:
        # Finding stems as substrings costs far less than analysing each hit again.
        forms = [
            (number, form)
            for number, term in enumerate(query.terms)
            for form in term.forms
            if len(form.postings.slots)
        ]
        telling = [(number, form) for number, form in forms if form.postings.term not in FUNCTION_WORDS]
        self._needles = [
            (_needle(form.postings.term), number, form.worth) for number, form in telling or forms
        ]

    def of(self, content: str, start: int, end: int) -> str:
        """From the passage between `start` and `end`."""
        line = self._line(content[start:end])
        return (
            "…" * (start > 0 and not line.startswith("…"))
            + line
            + "…" * (end < len(content) and not line.endswith("…"))
        )

    def _line(self, passage: str) -> str:
        text = plain(passage)
        length = _CHARACTERS
        if not text.isascii():
            text = normalize("NFC", text)
            length = min(length, _BYTES * len(text) // len(text.encode(errors="replace")))
        if len(text) <= length:
            return text
        first, last = self._best_span(fold_letters(text), length) or (0, 0)
        return _cut(text, first, last, length)

    def _best_span(self, folded: str, length: int) -> tuple[int, int] | None:
        sightings = sorted(
            (place, place + len(needle), number, worth)
            for needle, number, worth in self._needles
            for place in _find(folded, needle)
        )
        best, most, total, oldest = None, 0.0, 0.0, 0
        inside: Counter[int] = Counter()
        counted: dict[int, float] = {}
        for newest, (_, end, number, worth) in enumerate(sightings):
            inside[number] += 1
            if inside[number] == 1:
                counted[number] = worth
                total += worth
            while oldest < newest and end - sightings[oldest][0] > length * 0.8:
                leaving = sightings[oldest][2]
                inside[leaving] -= 1
                if not inside[leaving]:
                    total -= counted[leaving]
                oldest += 1
            if total > most + 1e-9:
                best, most = (sightings[oldest][0], end), total
        return best


def _needle(term: str) -> str:
    """What every spelling of the term starts with: the stem of `retry` is `retri`."""
    return fold_letters(term[:-1] if len(term) > 3 and term.endswith("i") else term)


def _find(folded: str, needle: str) -> list[int]:
    anywhere = len(needle) > 4 or is_unspaced(needle)
    places: list[int] = []
    place = folded.find(needle)
    while place >= 0 and len(places) < _MOST_SIGHTINGS:
        if anywhere or not place or not folded[place - 1].isalnum():
            places.append(place)
        place = folded.find(needle, place + len(needle))
    return places


def _cut(text: str, first: int, last: int, length: int) -> str:
    """About `length` characters around first..last, from a sentence's start where one is near."""
    spare = max(0, length - (last - first) - 15)
    latest = min(first, len(text) - length)
    if first <= spare:
        start = 0
    elif ends := [end.end() for end in _SENTENCE_END.finditer(text, max(0, latest - spare), first)]:
        start = next((end for end in ends if end >= latest), ends[-1])
        start = max(start, first - spare)
    else:
        start = max(0, min(first - spare // 3, latest))
        start = text.find(" ", start, min(first, start + 20)) + 1 or start
    end = start + length
    if end < len(text) and (space := text.rfind(" ", max(last, end - 20), end + 1)) > 0:
        end = space
    return "…" * bool(start) + text[start:end].strip() + "…" * (end < len(text))
