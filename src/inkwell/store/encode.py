"""Writes an entry as a file. A rewrite touches only the keys whose values changed."""

import re
import textwrap
from collections.abc import Sequence
from datetime import datetime

from inkwell.domain.entry import Entry
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.ids import UUID_PATTERN, parse_id
from inkwell.domain.times import iso
from inkwell.domain.wording import plain
from inkwell.store.decode import KEYS, decode, known_key
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.frontmatter import Frontmatter, split_frontmatter

# Text that every YAML reader takes for this very string, also inside [ ].
_PLAIN = re.compile(rf"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w .()/+-]*|{UUID_PATTERN}")


def encode(entry: Entry, original: bytes | None = None, path: str = "", aliases: Sequence[str] = ()) -> bytes:
    """`original`, the file at `path` that this replaces, keeps its unknown keys, comments and order.

    `aliases` are for a new file.
    """
    if original is None:
        head, body = "".join(_line(key, entry) for key in KEYS), entry.content
        head += f"aliases: [{', '.join(map(_scalar, aliases))}]\n" if aliases else ""
    else:
        before = decode(original, path).entry
        front = split_frontmatter(decode_text(original))
        head = _revised(front, before, entry)
        body = front.body.strip("\n") if entry.content == before.content else entry.content
    data = f"---\n{head}---\n\n{body}\n".encode()
    _prove_readable(data, entry, path)
    return data


def _prove_readable(data: bytes, entry: Entry, path: str) -> None:
    try:
        reason = "" if decode(data, path).entry == entry else "It would not read back the same."
    except Unreadable as problem:
        reason = problem.reason
    if reason:
        raise InvalidArgument(
            plain(f"The entry's file cannot be rewritten safely, so edit it by hand. {reason}")
        )


def _revised(front: Frontmatter, before: Entry, entry: Entry) -> str:
    # What was derived (an id from the path or a name, a title from a heading) is now written down.
    as_written = {known_key(field.key): field.value for field in front.fields}
    stale = {key for key in KEYS if getattr(before, key) != getattr(entry, key)}
    stale |= {"title"} if not as_written.get("title") else set()
    stale |= {"id"} if not parse_id(str(as_written.get("id"))) else set()
    blocks = []
    for key, block in _blocks(front):
        if key in stale:
            blocks.append(_line(key, entry) if key in as_written else "")
            as_written.pop(key, None)
        else:
            blocks.append(block)
    written = {known_key(field.key) for field in front.fields}
    added = [key for key in KEYS if key in stale and key not in written]
    first = [_line(key, entry) for key in added if key in KEYS[:2]]
    return "".join(first + blocks + [_line(key, entry) for key in added if key not in KEYS[:2]])


def _blocks(front: Frontmatter) -> list[tuple[str | None, str]]:
    """The source, cut into each key's lines and the comments between them."""
    source = front.source
    if not front.one_key_a_line:
        return [
            (
                known_key(field.key),
                re.sub(r"^(\"[^\"]*\"):(?=\S)", r"\1: ", source[field.start : field.end]) + "\n",
            )
            for field in front.fields
        ]
    blocks: list[tuple[str | None, str]] = []
    done = 0
    for field in front.fields:
        start = source.rfind("\n", 0, field.start) + 1
        end = source.find("\n", field.end - 1) + 1
        blocks += [(None, source[done:start]), (known_key(field.key), textwrap.dedent(source[start:end]))]
        done = end
    return [*blocks, (None, source[done:])]


def _line(key: str, entry: Entry) -> str:
    value = getattr(entry, key)
    if key == "asked_as":
        return "".join([f"{key}:\n", *(f"  - {_scalar(question)}\n" for question in value)]) if value else ""
    if isinstance(value, tuple):
        return f"{key}: [{', '.join(map(_scalar, value))}]\n" if value or key == "tags" else ""
    if value is True:
        return f"{key}: true\n"
    if isinstance(value, datetime):
        value = iso(value)
    return f"{key}: {_scalar(value)}\n" if value else ""


def _scalar(value: str) -> str:
    return value if _PLAIN.fullmatch(value) else "'" + value.replace("'", "''") + "'"
