"""Splits a file into frontmatter and body, and reads the frontmatter's top-level keys as text.

It works on the parser's events: no value is ever typed (`1.10` and `no` stay as written), no alias is
expanded, and each key's place in the source is known, so a rewrite can leave the others alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from inkwell.domain import limits
from inkwell.domain.text import clean
from inkwell.store.encoding import Unreadable

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OPENING = re.compile(r"\s*---[^\S\n]*(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[^\S\n]*(?:\n|\Z)", re.MULTILINE)
# Tabs and no-break spaces where YAML wants spaces; swapped one for one, so that positions hold.
_ODD_SPACE = re.compile(r"^[ \t\xa0]*+-\xa0|^[ \t\xa0]+|^[\w -]+:\xa0", re.MULTILINE)
_MAX_DEPTH = 32


@dataclass(slots=True)
class Field:
    key: str
    value: str | list[str] | None  # None for anything more deeply nested
    quoted: bool
    start: int  # of the key
    value_start: int
    end: int  # of the value


@dataclass(slots=True)
class Frontmatter:
    source: str
    fields: list[Field]
    first_line: int
    body: str
    one_key_a_line: bool = True

    def line_at(self, position: int) -> int:
        return self.first_line + self.source.count("\n", 0, position)


def split_frontmatter(text: str) -> Frontmatter:
    opening = _OPENING.match(text)
    if not opening:
        return Frontmatter("", [], 1, text)
    first_line = text.count("\n", 0, opening.end()) + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise Unreadable(
            "The frontmatter is never closed. End it with a line of ---.", max(1, first_line - 1)
        )
    source = clean(text[opening.end() : closing.start()])
    if len(source.encode()) > limits.FRONTMATTER_BYTES:
        raise Unreadable("The frontmatter is over the limit of 64 KiB. Move some to the body.", first_line)
    front = Frontmatter(source, [], first_line, text[closing.end() :])
    if "\t" in source or "\xa0" in source:
        source = _ODD_SPACE.sub(lambda match: re.sub("[\t\xa0]", " ", match[0]), source)
    try:
        _read_fields(front, source)
    except yaml.YAMLError as error:
        raise _broken_yaml(error, front) from None
    return front


def _broken_yaml(error: yaml.YAMLError, front: Frontmatter) -> Unreadable:
    # An unclosed quote or bracket is noticed far below the line that opened it.
    context = getattr(error, "context", None) or ""
    mark = getattr(error, "problem_mark" if not context or "block" in context else "context_mark", None)
    return Unreadable(
        f"The frontmatter is not valid YAML: {getattr(error, 'problem', None) or 'unreadable character'}. "
        "Close brackets and quotes, and put quotes around a value that holds ': ' or starts with a sign.",
        front.first_line + (mark.line if mark else 0),
    )


def _read_fields(front: Frontmatter, source: str) -> None:
    events: Iterator[Any] = iter(_Loader(source).get_event, None)
    next(events)
    if not isinstance(next(events), yaml.DocumentStartEvent):
        return
    top = next(events)
    if not isinstance(top, yaml.MappingStartEvent):
        raise Unreadable("The frontmatter must be lines of `key: value`.", front.first_line)
    front.one_key_a_line = not top.flow_style
    for key in events:
        kind, start = type(key), key.start_mark.index
        if kind is yaml.MappingEndEvent:
            break
        if kind is not yaml.ScalarEvent:
            raise Unreadable("A frontmatter key must be plain text.", front.line_at(start))
        first = next(events)
        kind = type(first)
        if kind is yaml.ScalarEvent:
            value, end, quoted = first.value, first.end_mark.index, bool(first.style)
        else:
            (value, end), quoted = _read_collection(first, events, front), False
        front.fields.append(Field(key.value, value, quoted, start, first.start_mark.index, end))
    if len(list(events)) > 2:
        raise Unreadable("The frontmatter holds more than one YAML document. Keep one.", front.first_line)


def _read_collection(event: Any, events: Iterator[Any], front: Frontmatter) -> tuple[list[str] | None, int]:
    items: list[str] = []
    flat, depth, end = isinstance(event, yaml.SequenceStartEvent), 0, event.end_mark.index
    while True:
        if type(event) is yaml.ScalarEvent:
            items.append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            flat = flat and depth == 1
            if depth > _MAX_DEPTH:
                raise Unreadable("The frontmatter is nested too deeply. Flatten it.", front.line_at(end))
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        else:
            raise Unreadable(
                "YAML aliases (*name) are not allowed. Write the value out, or quote it.",
                front.line_at(event.start_mark.index),
            )
        # The end of an indented block has no width, and lies past any comments that follow it.
        if type(event) is yaml.ScalarEvent or event.end_mark.index > event.start_mark.index:
            end = event.end_mark.index
        if not depth:
            return (items if flat else None), end
        event = next(events)
