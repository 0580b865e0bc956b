"""The last stage of a search: which hits to give, and which of their text. Bytes go to likely answers."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

from inkwell.index.numbers import Scores
from inkwell.index.search.passages import Passage
from inkwell.index.search.query import Query
from inkwell.index.search.records import Excerpt, Hit
from inkwell.index.search.snapshot import Text
from inkwell.index.search.snippets import Snippets

LEADING = 5  # hits that may carry text
USUAL_LIMIT = 10  # whoever asks for more wants the weak tail too
_ALWAYS_LISTED = 3
_WORTH_LISTING, _WORTH_READING = 0.45, 0.6  # shares of the best score
_TEXT_BYTES, _TEXT_BYTES_IN_DOUBT = 3000, 2000
_LONGEST_TEXT = 4500  # characters, with the headings and blank lines between passages
_STANDING = 2.5  # what an entry's share of the best score counts beside a passage's fit
_LEAST_PROMISE = -1.0


@dataclass(frozen=True, slots=True)
class Found:
    text: Text
    score: float
    fit: Scores  # of its passages; empty if it got no closer look
    memory: int  # its place among those that are searched
    replaces: str = ""


def present(found: list[Found], queries: list[Query], limit: int, *, confident: bool) -> list[Hit]:
    """`found` holds the leading hits whatever the limit, so a higher limit only ever adds hits at the end."""
    best = found[0].score if found else 0
    if limit <= USUAL_LIMIT:
        found = [
            one for at, one in enumerate(found) if at < _ALWAYS_LISTED or one.score >= _WORTH_LISTING * best
        ]
    passages, snippets = [one.text.passages for one in found], cache(lambda at: Snippets(queries[at]))
    chosen = _choose(found[:LEADING], passages, _TEXT_BYTES if confident else _TEXT_BYTES_IN_DOUBT)
    hits = []
    for at, one in enumerate(found[:limit]):
        content = one.text.content
        start, end, _ = passages[at][one.fit.argmax()] if len(one.fit) else (0, len(content), "")
        excerpt = _excerpt(content, passages[at], chosen[at]) if at in chosen else None
        snippet = snippets(one.memory).of(content, start, end)
        hits.append(Hit(one.text.row, round(one.score, 3), snippet, excerpt, one.replaces, one.memory))
    return hits


def _choose(leading: list[Found], passages: list[list[Passage]], room: int) -> dict[int, list[int]]:
    """For the place of each hit that gets text, the numbers of its passages, most promising first."""
    best = max(leading[0].score, 1e-9) if leading else 1
    promise = sorted(
        (-fit - _STANDING * (one.score / best - 1), at, number)
        for at, one in enumerate(leading)
        if not at or one.score >= _WORTH_READING * best
        for number, fit in enumerate(one.fit.tolist())
    )
    chosen: dict[int, list[int]] = {}
    for shortfall, at, number in promise:
        start, end, section = passages[at][number]
        room -= len((section + leading[at].text.content[start:end]).encode(errors="replace"))
        if chosen and (room < 0 or -shortfall < _LEAST_PROMISE):
            break
        chosen.setdefault(at, []).append(number)
    return chosen


def _excerpt(content: str, passages: list[Passage], chosen: list[int]) -> Excerpt:
    """The best passage's section comes first. Any others follow under their headings."""
    sections = list(dict.fromkeys(passages[number].section for number in chosen))
    if len(chosen) == len(passages) and len(content) <= _LONGEST_TEXT:
        return Excerpt(content, sections[0], complete=True)
    parts: list[str] = []
    for section in sections:
        numbers = sorted(number for number in chosen if passages[number].section == section)
        runs = (
            [number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])
        )
        text = "\n[…]\n".join(content[passages[run[0]].start : passages[run[-1]].end] for run in runs)
        parts.append(f"{f'## {section}' if section else '[…]'}\n{text}" if parts else text)
    return Excerpt("\n\n".join(parts)[:_LONGEST_TEXT].rstrip(), sections[0], complete=False)
