"""Reads an entry from a file, as the server or a person wrote it."""

import hashlib
import re
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, time
from pathlib import PurePosixPath
from typing import Any

from inkwell.domain import limits, text
from inkwell.domain.conflict_marks import first_side
from inkwell.domain.entry import Entry, Properties
from inkwell.domain.ids import UUID_PATTERN, derived_id, id_from_file, parse_id
from inkwell.domain.links import blank_code
from inkwell.domain.times import parse_typed
from inkwell.domain.wikilinks import only_wikilinks, plain_names
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.frontmatter import MERGE_CONFLICT, Frontmatter, split_frontmatter
from inkwell.store.simple_yaml import Field

TOO_LARGE = "The file is over the limit of 2 MiB. Split it."

# In the order in which they are written.
KEYS = (
    "id",
    "title",
    "tags",
    "type",
    "resource",
    "part_of",
    "asked_as",
    "valid_at",
    "valid_until",
    "recorded_at",
    "author",
    "pinned",
    "confirmed_at",
    "confirmed_by",
    "both_hold",
    "both_hold_for",
    "supersedes",
    "superseded_by",
    "judged_as",
    "judged_at",
    "judged_by",
    "successor_valid_at",
    "successor_recorded_at",
    "version_chain",
    "version_links",
)
# These were properties once, so a file that repeats one, or means something else by it, must still open.
_LATER_KEYS = {"asked_as", "valid_until", "pinned", "version_links"} | {
    key for key in KEYS if key.startswith(("confirmed_", "both_hold", "judged_"))
}
_SWITCH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_SPELLINGS = {key.replace("_", ""): key for key in KEYS} | {key: key for key in KEYS}
_NULLS = ("", "~", "null", "Null", "NULL")
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(\S.*)$|^(\S.*)\n=+[ \t]*$", re.MULTILINE)
_HASHTAG = re.compile(r"(?:^|[\s,])#([^\s#,]+)")
_ID_LINE = re.compile(r"^id *: *(\S.*)", re.IGNORECASE | re.MULTILINE)
# YAML takes these for comments. People put a space after the # of a real one.
_HASH_TAIL = re.compile(r"[ \t]+#[^\s#].*")
_PLAIN_ITEM = re.compile(r"\s*-\s+(\w(?:(?!\s#(?![^\s#])).)*)")  # up to a real comment
_UUID = re.compile(UUID_PATTERN)
_VERSION_LINK = re.compile(f"{UUID_PATTERN}>{UUID_PATTERN}")


@dataclass(frozen=True, slots=True)
class Decoded:
    entry: Entry
    properties: Properties  # those that have a value
    flaw: Unreadable | None = None  # one value could not be read; the entry stands without it
    states_id: bool = True


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def squeezed(key: str) -> str:
    """What `created_at`, `createdAt` and `Created At` have in common."""
    return re.sub(r"[\s_-]", "", key.lower())


def known_key(spelling: str) -> str | None:
    """`Title`, `part-of` and `validAt` all name keys of ours."""
    return _SPELLINGS.get(spelling) or _SPELLINGS.get(squeezed(spelling))


def printable_path(path: str) -> str:
    """A path as text, also when its name on disk is not UTF-8."""
    return path.encode("utf-8", "backslashreplace").decode()


def decode(data: bytes, path: str) -> Decoded:
    """`path` is relative to entries/, and gives the id and title that a file lacks. Raises Unreadable."""
    if len(data) > limits.FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    source = decode_text(data)
    if not source.strip():
        raise Unreadable("The file is empty. Write in it or delete it.")
    front = split_frontmatter(source)
    if front.conflict_line is None:
        return _decoded(front, path)
    conflict = Unreadable(MERGE_CONFLICT, front.conflict_line)
    try:
        return replace(_decoded(front, path), flaw=conflict)
    except Unreadable:
        raise conflict from None


def _decoded(front: Frontmatter, path: str) -> Decoded:
    values = _Values(front)
    content = text.body(front.body)
    stated_id = values.id("id")
    entry = Entry(
        id=stated_id or derived_id(printable_path(path)),
        title=values.title()
        or _fallback_title(first_side(content) if front.conflict_line else content, path),
        content=content,
        **{key: read(values, key) for key, read in _READERS.items() if key in values.fields},
    )
    return Decoded(entry, values.properties, values.flaw, states_id=bool(stated_id))


def likely_id(data: bytes, path: str) -> str:
    """The id that an unreadable file would have, once mended."""
    stated = _ID_LINE.search(data[: limits.FRONTMATTER_BYTES].replace(b"\0", b"").decode("utf-8", "replace"))
    if stated:
        return id_from_file(stated[1].strip().strip("'\""))
    return parse_id(PurePosixPath(path).stem) or derived_id(printable_path(path))


def _fallback_title(content: str, path: str) -> str:
    heading = _HEADING.search(blank_code(content))
    title = ""
    if heading:
        written = content[heading.start() :].partition("\n")[0][: limits.TITLE_CHARS * 2]
        title = re.sub(r"^\s*#+\s|\s#+\s*$", "", written)
    name = unicodedata.normalize("NFC", PurePosixPath(printable_path(path)).stem)
    return (text.one_line(title) or text.one_line(name) or "Untitled")[: limits.TITLE_CHARS].rstrip()


class _Values:
    """The frontmatter's values in the types that an entry needs."""

    def __init__(self, front: Frontmatter) -> None:
        self._front = front
        self.fields: dict[str, Field] = {}
        self.properties: Properties = {}
        self.flaw: Unreadable | None = None
        for field in front.fields:
            key = known_key(field.key)
            if key is None:
                if field.value not in ("", []):
                    self.properties[text.one_line(field.key)] = self._as_written(field)
            elif self.fields.setdefault(key, field).value != field.value:
                twice = self._problem(field, f"`{key}` is given twice, with different values. Keep one.")
                if key not in _LATER_KEYS:
                    raise twice
                self.flaw = self.flaw or twice

    def text(self, key: str) -> str:
        field = self.fields.get(key)
        if field is None:
            return ""
        if field.value is None:
            self._leave_out(key, f"`{key}` is nested, so it was left out. Write it as text.")
            return ""
        if isinstance(field.value, list):
            return text.one_line(", ".join(field.value))
        return "" if field.value in _NULLS and not field.quoted else text.one_line(field.value)

    def short_text(self, key: str, limit: int) -> str:
        written = self.text(key)
        return written if self._fits(key, written, limit) else ""

    def type(self) -> str:
        written = self._names("type")
        return written.lower() if self._fits("type", written, limits.NAME_CHARS) else ""

    def title(self) -> str:
        field = self.fields.get("title")
        if field is None:
            return ""
        # `title: [WIP]` is a list to YAML, and a title to whoever typed it.
        typed = (
            field.value if isinstance(field.value, str) else self._front.source[field.value_start : field.end]
        )
        title = text.one_line(typed + self._hash_tail(field))
        self._within(field, len(title), limits.TITLE_CHARS, "characters")
        return title

    def id(self, key: str) -> str:
        written = self._items(key) if key != "id" else [self.text(key)]
        if len(written) > 1:
            self.flaw = self.flaw or self._problem(
                self.fields[key], f"`{key}` takes one id; only the first counts."
            )
        return _reference(written[0]) if written and written[0] else ""

    def ids(self, key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_reference(item) for item in self._items(key)))

    def links(self, key: str) -> tuple[str, ...]:
        return tuple(item.lower() for item in self._items(key) if _VERSION_LINK.fullmatch(item))

    def switch(self, key: str) -> bool:
        written = self.text(key).lower()
        if written and written not in _SWITCH:
            self._leave_out(key, f"`{key}` was left out. Write it as true or false.")
        return _SWITCH.get(written, False)

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        written = self.text(key).lower()
        if written and written not in choices:
            self._leave_out(key, f"`{key}` was left out. Write it as {' or '.join(choices)}.")
        return written if written in choices else ""

    def hubs(self) -> tuple[str, ...]:
        hubs = self.ids("part_of")
        if hubs:
            self._within(self.fields["part_of"], len(hubs), limits.HUBS, "hubs")
        return hubs

    def tags(self) -> tuple[str, ...]:
        field = self.fields.get("tags")
        if field is None:
            return ()
        written = list(map(plain_names, self._bare_links("tags"))) or self._items("tags")
        if field.value == "" or (isinstance(field.value, list) and "" in field.value):
            # YAML takes an unquoted `#db` for a comment.
            line_end = self._front.source.find("\n", field.end)
            written += _HASHTAG.findall(self._front.source[field.start : line_end])
        written += _HASHTAG.findall(self._hash_tail(field))
        tags = tuple(tag for tag in text.normal_tags(written) if self._fits("tags", tag, limits.TAG_CHARS))
        self._within(field, len(tags), limits.TAGS, "tags")
        return tags

    def questions(self) -> tuple[str, ...]:
        field = self.fields.get("asked_as")
        if field is None:
            return ()
        typed = self._lines_as_typed(field) or self._items("asked_as")
        written = dict.fromkeys(filter(None, map(text.one_line, typed)))
        questions = [one for one in written if self._fits("asked_as", one, limits.QUESTION_CHARS)]
        if len(questions) > limits.QUESTIONS:
            reason = f"Only the first {limits.QUESTIONS} questions of `asked_as` count. Drop the others."
            self.flaw = self.flaw or self._problem(field, reason)
        return tuple(questions[: limits.QUESTIONS])

    def instant(self, key: str, bare_date: time = time.min) -> datetime | None:
        written = self._names(key)
        try:
            return parse_typed(written, bare_date=bare_date) if written else None
        except ValueError as error:
            cause = error if "'" not in str(error) else "it is not a date"
            reason = f"`{key}` was left out: {cause}. Write it as 2026-03-14 or 2026-03-14T09:30:00Z."
            self._leave_out(key, reason)
            return None

    def _names(self, key: str) -> str:
        """Editors offer to link a type or a date to the note of that name."""
        written = ", ".join(self._bare_links(key)) or self.text(key)
        return text.one_line(plain_names(written)) if "[" in written else written

    def _bare_links(self, key: str) -> list[str]:
        field = self.fields.get(key)
        nested = field and field.value is None and self._front.source[field.value_start : field.end]
        return only_wikilinks(nested) if nested else []

    def _leave_out(self, key: str, reason: str) -> None:
        field = self.fields[key]
        self.flaw = self.flaw or self._problem(field, reason)
        if key in _LATER_KEYS:
            self.properties[text.one_line(field.key)] = self._as_written(field)

    def _as_written(self, field: Field) -> str | list[str]:
        if field.value is None:  # nested, which stays YAML
            written = self._front.source[field.value_start : field.end]
            if not self._front.one_key_a_line:  # its column would be the length of all the keys before it
                return written
            column = field.value_start - self._front.source.rfind("\n", 0, field.value_start) - 1
            return textwrap.dedent(" " * column + written).strip()
        return text.clean(field.value) if isinstance(field.value, str) else list(map(text.clean, field.value))

    def _lines_as_typed(self, field: Field) -> list[str]:
        """Sentences, one a line. YAML would take `PR #12` for a comment, and `Error: full` for nesting."""
        if isinstance(field.value, str):
            return (field.value + self._hash_tail(field)).split("\n") if self.text("asked_as") else []
        source = self._front.source
        items = source[field.value_start : source.find("\n", field.end - 1)].split("\n")
        plain = [_PLAIN_ITEM.match(item) for item in items]
        if field.value is None:
            return [found[1] for found in plain if found] if all(plain) else []
        if len(items) != len(field.value):
            return []
        return [found[1] if found else item for found, item in zip(plain, field.value, strict=True)]

    def _items(self, key: str) -> list[str]:
        field = self.fields.get(key)
        if field is None:
            return []
        if isinstance(field.value, list):
            return [item for item in map(text.one_line, field.value) if item]
        written = self.text(key)
        if written.startswith("[") and written.endswith("]"):
            return [item.strip("\"'") for item in text.split_list(written.strip("[]"))]
        return text.split_list(written)

    def _hash_tail(self, field: Field) -> str:
        plain = isinstance(field.value, str) and not field.quoted
        tail = _HASH_TAIL.match(self._front.source, field.end) if plain else None
        return tail[0] if tail else ""

    def _fits(self, key: str, value: str, limit: int) -> bool:
        if len(value) > limit:
            reason = f"A value of `{key}` was left out: the limit is {limit} characters. Shorten it."
            self.flaw = self.flaw or self._problem(self.fields[key], reason)
        return len(value) <= limit

    def _within(self, field: Field, count: int, limit: int, unit: str) -> None:
        if count > limit:
            raise self._problem(
                field, f"`{field.key}` has {count} {unit}, and the limit is {limit}. Shorten it."
            )

    def _problem(self, field: Field, reason: str) -> Unreadable:
        return Unreadable(reason, self._front.line_at(field.start))


def _name(values: _Values, key: str) -> str:
    return values.short_text(key, limits.NAME_CHARS)


# Of several flaws, the first in this order is reported.
_READERS: dict[str, Callable[[_Values, str], Any]] = {
    "tags": lambda values, _: values.tags(),
    "type": lambda values, _: values.type(),
    "resource": lambda values, key: values.short_text(key, limits.RESOURCE_CHARS),
    "part_of": lambda values, _: values.hubs(),
    "asked_as": lambda values, _: values.questions(),
    "author": _name,
    "valid_at": _Values.instant,
    "valid_until": lambda values, key: values.instant(key, bare_date=time.max),
    "recorded_at": _Values.instant,
    "pinned": _Values.switch,
    "confirmed_at": _Values.instant,
    "confirmed_by": _name,
    "both_hold": _Values.ids,
    "both_hold_for": _name,
    "supersedes": _Values.id,
    "superseded_by": _Values.id,
    "judged_as": lambda values, key: values.choice(key, ("replaces", "same")),
    "judged_at": _Values.instant,
    "judged_by": _name,
    "successor_valid_at": _Values.instant,
    "successor_recorded_at": _Values.instant,
    "version_chain": _Values.ids,
    "version_links": _Values.links,
}


def _reference(written: str) -> str:
    """An id as such, inside a pasted link, or as a name that stands for one."""
    if written.startswith("[") and (pasted := _UUID.search(written)):
        return pasted[0].lower()
    return id_from_file(written)
