"""The parts into which its headings divide an entry's content."""

import re
from collections import Counter
from dataclasses import dataclass

from inkwell.domain.links import blank_code
from inkwell.domain.text import fold

_HEADING = re.compile(
    r"^ {0,3}(#{1,6})[ \t]+\S.*|(?:\A|(?<=\n\n))[^\s#>|*+-].{0,200}\n(=+|--+)[ \t]*$", re.MULTILINE
)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MARKS = re.compile(r"^[ #]+|\s#+\s*$|\{#[\w-]+\}|[*`]|\b_+|_+\b")
_NAME_CHARS = 120
_SEPARATOR = " > "


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # its heading; with the one above it, and then a number, where headings repeat
    start: int  # of the heading
    text_start: int
    text_end: int  # at the next heading
    end: int  # past its subsections


def sections_of(content: str) -> list[Section]:
    if "#" not in content and "\n=" not in content and "\n--" not in content:
        return []
    found = list(_HEADING.finditer(blank_code(content)))
    levels = [len(match[1]) if match[1] else 1 + (match[2][0] == "-") for match in found]
    headings = [_plain(content[match.start() : match.end()]) for match in found]
    starts = [*(match.start() for match in found), len(content)]
    ends, paths = [len(content)] * len(found), []
    unclosed: list[int] = []
    for at, level in enumerate(levels):
        while unclosed and levels[unclosed[-1]] >= level:
            ends[unclosed.pop()] = starts[at]
        paths.append(_SEPARATOR.join(headings[one] for one in (*unclosed[-1:], at)))
        unclosed.append(at)
    return [
        Section(name, starts[at], found[at].end(), starts[at + 1], ends[at])
        for at, name in enumerate(_distinct(headings, paths))
    ]


def sections_named(sections: list[Section], name: str) -> list[Section]:
    """The section of this name, or else those with this heading, or else those whose name holds it."""
    wanted = fold(_plain(name))
    names = [(fold(section.name), section) for section in sections]
    return (
        [section for known, section in names if known in (wanted, fold(name))]
        or [section for known, section in names if known.endswith(_SEPARATOR + wanted)]
        or [section for known, section in names if wanted and wanted in known]
    )


def _plain(heading: str) -> str:
    line = heading.partition("\n")[0][: 4 * _NAME_CHARS]
    return " ".join(_MARKS.sub("", _LINK.sub(r"\1", line)).split())[:_NAME_CHARS].rstrip() or "Untitled"


def _distinct(headings: list[str], paths: list[str]) -> list[str]:
    uses = Counter(map(fold, headings))
    seen: Counter[str] = Counter()
    names = []
    for heading, path in zip(headings, paths, strict=True):
        name = heading if uses[fold(heading)] == 1 else path
        seen[fold(name)] += 1
        names.append(name if seen[fold(name)] == 1 else f"{name} ({seen[fold(name)]})")
    return names
