"""Splits a file into frontmatter and body, and reads the frontmatter's top-level keys as text.

It works on the parser's events: no value is ever typed (`1.10` and `no` stay as written), and
each key's place in the source is known, so a rewrite can leave the others alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from inkwell.domain import limits
from inkwell.domain.conflict_marks import conflict_line, first_side
from inkwell.domain.text import clean
from inkwell.store.encoding import Unreadable
from inkwell.store.loose_yaml import MAX_DEPTH, Loader, with_quotes, without_aliases
from inkwell.store.simple_yaml import Field, simple_fields

# The index knows such a file by this very text, so raise its FORMAT with any change of wording.
MERGE_CONFLICT = (
    "It holds both sides of a git merge. Keep the right text, "
    "and delete the lines that start with <<<<<<<, ======= and >>>>>>>."
)

_OPENING = re.compile(r"\s*---[^\S\n]*(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[^\S\n]*(?:\n|\Z)", re.MULTILINE)
# Tabs and no-break spaces where YAML wants spaces; swapped one for one, so that positions hold.
_ODD_SPACE = re.compile(r"^[ \t\xa0]*+-\xa0|^[ \t\xa0]+|^[\w -]+:\xa0", re.MULTILINE)
_MOST_MENDS = 32  # each costs one more parse
_BLANK_OR_HEADING = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+")
_USUAL_KEY = re.compile(
    r"^(?:id|title|type|tags|aliases|created|date|part_of|supersedes|superseded_by):", re.MULTILINE
)
_ANY_KEY = re.compile(r"[ \t]*(?:\{|(?![-*+>] |[*\[!])[^\s:]+(?: [^\s:]+){0,2} ?(?::(?!//|\d)|=))")
_LABELLED_SENTENCE = re.compile(r"[A-Z][\w ]*: +\w\S*(?: +\S+){2}")  # such as `Warning: read this first`


@dataclass(slots=True)
class Frontmatter:
    source: str
    fields: list[Field]
    first_line: int
    body: str
    one_key_a_line: bool = True
    conflict_line: int | None = None  # where git's conflict markers start, here or in the body

    def line_at(self, position: int) -> int:
        return self.first_line + self.source.count("\n", 0, position)


def split_frontmatter(text: str, *, even_unclosed: bool = False) -> Frontmatter:
    """The one way into a note, whether it is stored, saved by hand or imported. Raises Unreadable.

    `even_unclosed` takes a value such as `[a, b` for text.
    """
    conflict = conflict_line(text)
    if conflict is None:
        return _split(text, even_unclosed)
    try:
        front = _split(first_side(text), even_unclosed)
    except Unreadable:
        raise Unreadable(MERGE_CONFLICT, conflict) from None
    lines = text.split("\n")
    body_start = len(lines) - front.body.count("\n") - 1
    # The keys are the first side's. Both sides go to the body, so that no rewrite can lose one.
    disputed = lines[conflict - 1 : body_start]
    ends = [number for number, line in enumerate(disputed) if line.startswith(("<<<<<<<", ">>>>>>>"))]
    if ends and disputed[ends[-1]][0] == ">":
        disputed = disputed[: ends[-1] + 1]
    return replace(front, body="\n".join(disputed + lines[body_start:]), conflict_line=conflict)


def _split(text: str, even_unclosed: bool) -> Frontmatter:
    opening = _OPENING.match(text)
    if not opening:
        return Frontmatter("", [], 1, text)
    first_line = text.count("\n", 0, opening.end()) + 1
    closing = _CLOSING.search(text, opening.end())
    source = text[opening.end() : closing.start() if closing else None]
    try:
        if not closing:
            raise Unreadable(
                "The frontmatter is never closed. End it with a line of ---.", max(1, first_line - 1)
            )
        return _mended(clean(source), first_line, text[closing.end() :], even_unclosed)
    except Unreadable:
        if _is_prose(source):
            return Frontmatter("", [], 1, text)
        raise


def _is_prose(source: str) -> bool:
    """Whether the `---` above it is a horizontal rule. Broken frontmatter must not pass for one."""
    start = _BLANK_OR_HEADING.match(source)
    paragraph = source[start.end() if start else 0 :].partition("\n\n")[0]
    if _USUAL_KEY.search(source) or _USUAL_KEY.search(paragraph.lower()):
        return False
    return not _ANY_KEY.match(paragraph) or bool(_LABELLED_SENTENCE.match(paragraph))


def _mended(source: str, first_line: int, body: str, even_unclosed: bool) -> Frontmatter:
    for _ in range(_MOST_MENDS):
        try:
            return _parsed(source, first_line, body)
        except Unreadable as problem:
            plain = without_aliases(source) if "*" in source else source
            if plain is None:
                reason = (
                    "With its YAML aliases (*name) written out, the frontmatter is over 64 KiB. Use fewer."
                )
                raise Unreadable(reason, problem.line) from None
            if plain == source:
                plain = with_quotes(source, problem.line - first_line, even_unclosed)
            if plain == source:
                raise
            source = plain
    return _parsed(source, first_line, body)


def _parsed(source: str, first_line: int, body: str) -> Frontmatter:
    if len(source.encode()) > limits.FRONTMATTER_BYTES:
        raise Unreadable("The frontmatter is over the limit of 64 KiB. Move some to the body.", first_line)
    if fields := simple_fields(source):
        return Frontmatter(source, fields, first_line, body)
    front = Frontmatter(source, [], first_line, body)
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
    events: Iterator[Any] = iter(Loader(source).get_event, None)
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
            if depth > MAX_DEPTH:
                raise Unreadable("The frontmatter is nested too deeply. Flatten it.", front.line_at(end))
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        else:
            raise Unreadable(
                "A YAML alias (*name) has no anchor (&name) above it. Write the value out, or quote it.",
                front.line_at(event.start_mark.index),
            )
        # The end of an indented block has no width, and lies past any comments that follow it.
        if type(event) is yaml.ScalarEvent or event.end_mark.index > event.start_mark.index:
            end = event.end_mark.index
        if not depth:
            return (items if flat else None), end
        event = next(events)
