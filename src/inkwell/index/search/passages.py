"""Cutting an entry into passages, each of which is matched, embedded and shown by itself."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from inkwell.domain.sections import Section, sections_of

# Sizes are as `size_of` counts them.
SHORT = 900  # an entry up to this size is not cut
_PASSAGE = 500
_MANY = 1000  # passages; a search pays for each, so past this, tiny sections share one
# Where to cut, best first: paragraphs, list items and lines, sentences, words.
_SEAMS = [
    re.compile(seam) for seam in (r"\n[ \t]*\n", r"\n(?=\S)", r"\n", r"[.!?;] |[。！？；।]", r"[ ，、]")
]


class Passage(NamedTuple):
    start: int
    end: int
    section: str


def size_of(text: str) -> int:
    """Between characters and bytes, as a character of most other scripts says more than a Latin one."""
    return len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2


def cut(content: str) -> list[Passage]:
    """At least one. Together they hold all of the content, except perhaps its headings and blank lines."""
    if size_of(content) <= SHORT:
        return [Passage(0, len(content), "")]
    sections = sections_of(content)
    # A heading that outgrows a passage is text, and so are those of a mere outline.
    passages = _within(content, sections, longest_heading=_PASSAGE) or _within(content, sections, 0)
    return list(_joined(passages)) if len(passages) > _MANY else passages or [Passage(0, len(content), "")]


def _within(content: str, sections: list[Section], longest_heading: int) -> list[Passage]:
    stretches = [Passage(0, sections[0].start if sections else len(content), "")]
    for section in sections:
        is_text = section.text_start - section.start > longest_heading
        stretches.append(
            Passage(section.start if is_text else section.text_start, section.text_end, section.name)
        )
    return [
        _trimmed(content, Passage(start, end, stretch.section))
        for stretch in stretches
        for start, end in _pieces(content, stretch.start, stretch.end, 0)
        if content[start:end].strip()
    ]


def _joined(passages: list[Passage]) -> Iterator[Passage]:
    joined, *rest = passages
    for passage in rest:
        if passage.end - joined.start > _PASSAGE:
            yield joined
            joined = passage
        joined = joined._replace(end=passage.end)
    yield joined


def _pieces(content: str, start: int, end: int, seam: int) -> Iterator[tuple[int, int]]:
    size = size_of(content[start:end])
    if size <= _PASSAGE:
        yield start, end
        return
    # Pieces of about one size, so that no crumb is left at the end.
    aim = math.ceil((end - start) / math.ceil(size / _PASSAGE))
    if seam == len(_SEAMS):
        yield from ((at, min(at + aim, end)) for at in range(start, end, aim))
        return
    most, last = (end - start) * _PASSAGE // size, start
    for place in (*(found.end() for found in _SEAMS[seam].finditer(content, start, end)), end):
        if last > start and (place - start > most or last - start >= aim):
            yield from _pieces(content, start, last, seam + 1)
            start = last
        last = place
    yield from _pieces(content, start, end, seam + 1)


def _trimmed(content: str, passage: Passage) -> Passage:
    text = content[passage.start : passage.end]
    return passage._replace(
        start=passage.end - len(text.lstrip("\n")), end=passage.start + len(text.rstrip())
    )
