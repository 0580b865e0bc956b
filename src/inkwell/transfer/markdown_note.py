"""Reads one note as Obsidian, Basic Memory, Claude Code or a decision record has it."""

import json
import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from inkwell.domain import limits
from inkwell.domain.entry import Entry
from inkwell.domain.ids import parse_id
from inkwell.domain.links import blank_code
from inkwell.domain.secrets import redact
from inkwell.domain.text import body, one_line, split_list
from inkwell.index.documents import SOURCE_PATH
from inkwell.store.decode import decode, known_key
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.frontmatter import Field, Frontmatter, split_frontmatter
from inkwell.transfer.decision_records import record_name, successor_of
from inkwell.transfer.linking import WIKILINK, wikilink_parts
from inkwell.transfer.notes import Note, Relation, kept_tags, past_date
from inkwell.transfer.report import Report

_REFERENCE_KEYS = ("part_of", "supersedes", "superseded_by")
_DATE_KEYS = ("created", "createdat", "datecreated", "creationdate", "date")
_LONGEST_DESCRIPTION_AS_TITLE = 120

_OPENING_TITLE = re.compile(r" {0,3}#[ \t\xa0]+(\S.*)|(\S.*)\n=+[ \t]*$", re.MULTILINE)
_INLINE_TAG = re.compile(r"(?<!\S)#(\w[^\s!-,.:-@\[-^`{-~\u2000-\u206f\u3000-\u303f\uff00-\uff20]*)")
_NUMBER_OR_COLOUR = re.compile(r"[\d/-]+|(?=.*\d)(?:[0-9a-f]{3}){1,2}|([a-f])\1{2,5}", re.IGNORECASE)
_DATE_LINE = re.compile(r"^[-* ]*Date\**:\**[ \t]*(\S.*)", re.MULTILINE | re.IGNORECASE)
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
# Prose below a horizontal rule, where frontmatter would have its first key.
_OPENING_RULE = re.compile(
    r"\s*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*+(?!---|\.\.\.|[ \t]*(?:\{|[^\s:]+(?: [^\s:]+){0,2} ?[:=]))"
)
_KEY_LINE = re.compile(r"^(?:id|title|type|tags|aliases|created|date):", re.MULTILINE | re.IGNORECASE)
_PLAIN_LINE = re.compile(r"([\w -]+:)[ \t]+([^\s|>].*)")
_NESTED_TYPE = re.compile(r"^[ \t]+type:[ \t]*[\"']?([\w -]+)", re.MULTILINE)


def read_note(data: bytes, path: str, report: Report) -> Note:
    """Raises Unreadable."""
    if len(data) > limits.FILE_BYTES:
        raise Unreadable("The file is over the limit of 2 MiB. Split it.")
    front = _readable_frontmatter(decode_text(data))
    head = f"---\n{front.source}---\n"
    decoded = decode(head.encode(), path)
    if decoded.flaw:
        report.warn(f"{path}:{decoded.flaw.line + front.first_line - 2}", "unread_value", decoded.flaw.reason)
    keys = _Keys(front)
    # Names are UTF-8 whatever the locale says, and macOS stores accents apart from their letters.
    key = unicodedata.normalize("NFC", os.fsencode(path).decode("utf-8", "backslashreplace"))
    stem = PurePosixPath(key).stem
    own_id = parse_id(keys.text("id")) or ""
    entry = replace(
        _titled(replace(decoded.entry, content=body(front.body)), keys, stem),
        id=own_id,
        type=decoded.entry.type or _nested_type(keys),
        part_of=(),
        supersedes="",
        superseded_by="",
    )
    prose = blank_code(entry.content)
    # A note with an id of ours has said all it has to say in its frontmatter.
    if not (own_id and "title" in keys.fields):
        tags = [*entry.tags, *keys.items("tag"), *_inline_tags(prose)]
        valid_at = entry.valid_at or _date(keys, prose, stem, path, report)
        entry = replace(entry, tags=kept_tags(tags, path, report), valid_at=valid_at)
    note = Note(path, key, entry, head, is_markdown=True)
    note.names = [name for key in ("aliases", "alias", "permalink", "name", "id") for name in keys.items(key)]
    note.references = {key: names for key in _REFERENCE_KEYS if (names := keys.names(key))}
    note.relations = keys.relations()
    if not own_id and _squeezed(SOURCE_PATH) not in keys.fields and redact(key) == key:
        note.source_path = key
    if name := record_name(stem):
        note.names.append(name)
        if successor := successor_of(f"{front.source}\n{prose}"):
            note.references.setdefault("superseded_by", [successor])
    if not own_id and front.one_key_a_line and (foreign_id := keys.text("id")):
        # Such a name may be in use in another source, so it cannot stand for the entry's id.
        note.original = f"---\n{front.source}source_id: {_quoted(foreign_id)}\n---\n"
    return note


def _readable_frontmatter(source: str) -> Frontmatter:
    """Tools and people write `description: Fix: the cache`, which is not YAML until it has quotes."""
    try:
        return split_frontmatter(source)
    except Unreadable:
        if _OPENING_RULE.match(source) and not _KEY_LINE.search(source.lstrip().partition("\n---")[0]):
            return Frontmatter("", [], 1, source)
        head, fence, rest = source.lstrip().partition("\n---")
        if len(head) <= limits.FRONTMATTER_BYTES:
            mended = "\n".join(map(_readable_line, head.split("\n"))) + fence + rest
            with suppress(Unreadable):
                return split_frontmatter(mended)
        raise


def _readable_line(line: str) -> str:
    if plain := _PLAIN_LINE.fullmatch(line):
        try:
            split_frontmatter(f"---\n{line}\n---\n")
        except Unreadable:
            return f"{plain[1]} {_quoted(plain[2].strip())}"
    return line


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


class _Keys:
    """The frontmatter, by keys without case, spaces, dashes or underscores."""

    def __init__(self, front: Frontmatter) -> None:
        self._source = front.source
        self.fields = {_squeezed(field.key): field for field in reversed(front.fields)}

    def text(self, key: str) -> str:
        field = self.fields.get(key)
        value = field.value if field and isinstance(field.value, str) else ""
        return "" if value in ("~", "null") else one_line(value)

    def items(self, key: str) -> list[str]:
        field = self.fields.get(key)
        return field.value if field and isinstance(field.value, list) else split_list(self.text(key))

    def written(self, key: str) -> str:
        field = self.fields.get(key)
        return self._source[field.value_start : field.end] if field else ""

    def names(self, key: str) -> list[str]:
        field = self.fields.get(_squeezed(key))
        return (self._wikilinks(field) or self.items(_squeezed(key))) if field else []

    def relations(self) -> list[Relation]:
        """`depends_on: "[[Other]]"` is a link of that type."""
        return [
            Relation(field.key.partition(":")[0], target, field.key.partition(":")[2])
            for field in reversed(self.fields.values())
            if known_key(field.key) not in ("title", "asked_as", *_REFERENCE_KEYS)
            for target in self._wikilinks(field)
        ]

    def _wikilinks(self, field: Field) -> list[str]:
        # Without quotes, YAML takes [[Other]] for a list within a list.
        values = self._source[field.value_start : field.end] if field.value is None else field.value
        found = WIKILINK.finditer(values if isinstance(values, str) else "\n".join(values))
        return [target for link in found if (target := wikilink_parts(link["inner"])[0])]


def _squeezed(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def _titled(entry: Entry, keys: _Keys, stem: str) -> Entry:
    if keys.written("title").strip("\"' "):
        return entry
    name, description = keys.text("name"), keys.text("description")
    if name and description:  # as Claude Code writes; the name is often a slug
        if " " not in name and len(description) <= _LONGEST_DESCRIPTION_AS_TITLE:
            return replace(entry, title=description)
        content = entry.content if description in entry.content else f"{description}\n\n{entry.content}"
        return replace(entry, title=name[: limits.TITLE_CHARS].rstrip(), content=content.rstrip())
    # Only a heading that opens the note is its title: a later one, or `## Context`, names a section.
    opening = _OPENING_TITLE.match(entry.content)
    heading = (opening[1] or opening[2])[: limits.TITLE_CHARS].removesuffix(" #") if opening else ""
    heading = WIKILINK.sub(lambda link: wikilink_parts(link["inner"])[1], heading)
    return replace(
        entry, title=one_line(heading)[: limits.TITLE_CHARS].rstrip() or one_line(stem) or entry.title
    )


def _nested_type(keys: _Keys) -> str:
    found = _NESTED_TYPE.search("  " + keys.written("metadata"))
    return found[1].strip().lower() if found else ""


def _inline_tags(prose: str) -> list[str]:
    return [tag.rstrip("/-") for tag in _INLINE_TAG.findall(prose) if not _NUMBER_OR_COLOUR.fullmatch(tag)]


def _date(keys: _Keys, prose: str, stem: str, where: str, report: Report) -> datetime | None:
    written = [keys.text(key) or keys.written(key).strip("\"'~").removeprefix("null") for key in _DATE_KEYS]
    written += _DATE_LINE.findall(prose[:1000])[:1] + _DATED_NAME.findall(stem)[:1]
    dates = (past_date(text.strip("[]*_ "), where, report) for text in written if text)
    return next(filter(None, dates), None)
