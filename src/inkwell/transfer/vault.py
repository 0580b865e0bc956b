"""Exports a folder that opens in Obsidian: notes named by title, a folder for each hub, and wikilinks."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from inkwell.domain.entry import Entry
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.links import DEFAULT_EDGE, DEFAULT_TYPE, LINK, find_links, replace_outside_code
from inkwell.domain.text import fold, one_line
from inkwell.index.activity import Progress, no_progress
from inkwell.index.catalog_tables import Stored
from inkwell.memory.memory import Memory
from inkwell.store.decode import known_key, printable_path
from inkwell.store.encode import encode
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import FileContents
from inkwell.transfer.part import Part
from inkwell.transfer.report import Remark, Written

_SUPERSEDED_FOLDER = "Superseded"
_NAME_BYTES = 150
# What Windows forbids in a name, and what ends a wikilink's target.
_UNFIT = re.compile(r'[\\/:*?"<>|#^[\]]|%%')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|.*\.md$", re.IGNORECASE)
_ANY_LINK = re.compile(
    rf"\[(?P<label>(?:\\.|[^][\\\n]){{0,600}})]\(kb://[^)\n]{{36,300}}\)|<kb://[^>\s]{{36,200}}>|{LINK.pattern}",
    re.IGNORECASE,
)


def write_vault(
    memory: Memory, folder: Path, progress: Progress = no_progress, part: Part | None = None
) -> Written:
    """`folder` exists and is empty. Raises OSError if it cannot be written."""
    stored, heads, problems = (
        ([item for item, _ in part.files], part.heads, [])
        if part
        else memory.read(
            lambda now: (
                list(now.catalog.every_entry()),
                now.catalog.heads(),
                now.catalog.files_with_problems(),
            )
        )
    )
    read = {item.path: file for item, file in part.files}.get if part else memory.files.read
    names = _names(stored)
    for done, item in enumerate(stored, 1):
        entry = item.entry
        hubs = [heads.get(hub, hub) for hub in entry.part_of]
        home = next((names[hub] for hub in hubs if hub in names), "") if item.current else _SUPERSEDED_FOLDER
        file = folder / os.fsdecode(os.path.join(home, f"{names[entry.id]}.md").encode())  # in any locale
        file.parent.mkdir(exist_ok=True)
        data, modified = _note(read, item, names)
        file.write_bytes(data)
        if modified:
            os.utime(file, (modified, modified))
        progress("Writing notes", done, len(stored))
    left = [
        Remark(source=f"entries/{printable_path(file.path)}", code="unreadable", reason=file.problem or "")
        for file in problems
        if file.id is None
    ]
    return {
        "entries": len(stored),
        "earlier_texts": 0,
        "left": left,
        "warnings": part.warnings if part else [],
    }


def _names(stored: Sequence[Stored]) -> dict[str, str]:
    """Unique in the whole vault whatever their case, so that a wikilink needs no folder."""
    names: dict[str, str] = {}
    taken = {fold(_SUPERSEDED_FOLDER)}
    for item in sorted(stored, key=lambda item: (not item.current, item.entry.id)):
        name = one_line(_UNFIT.sub(" ", unicodedata.normalize("NFC", item.entry.title)))
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or "Untitled"
        if _RESERVED.match(name):
            name = name.replace(".", " ") + " note"
        short = f"{name} ({item.entry.id[:8]})"
        name = next(free for free in (name, short, f"{name} ({item.entry.id})") if fold(free) not in taken)
        taken.add(fold(name))
        names[item.entry.id] = name
    return names


def _note(
    read: Callable[[str], FileContents | None], stored: Stored, names: Mapping[str, str]
) -> tuple[bytes, float | None]:
    entry = stored.entry
    content = replace_outside_code(_ANY_LINK, entry.content, lambda link: _wikilink(link, names))
    plain = replace(entry, content=content, part_of=(), supersedes="", superseded_by="")
    try:
        file = read(stored.path)
        data = encode(plain, file.data if file else None, stored.path)
    except (OSError, Unreadable, InvalidArgument):
        file, data = None, encode(plain)
    lines = (
        f"{key if key.isidentifier() else _quoted(key)}: {_quoted(value)}\n"
        for key, value in _properties(entry, stored.other_keys, names).items()
        if value
    )
    return data.replace(b"\n---\n", f"\n{''.join(lines)}---\n".encode(), 1), file.modified if file else None


def _properties(entry: Entry, other_keys: Sequence[str], names: Mapping[str, str]) -> dict[str, object]:
    """Hubs, versions and link types, as properties that Obsidian follows and that import reads back."""

    def link(entry_id: str) -> str:
        return f"[[{names[entry_id]}]]" if entry_id in names else entry_id

    own = {"aliases": [entry.title] if names[entry.id] != entry.title else []}
    for found in find_links(entry.content):
        key = found.type + (f":{found.edge}" if found.edge != DEFAULT_EDGE else "")
        if found.target in names and key not in (DEFAULT_TYPE, "aliases") and not known_key(key):
            own.setdefault(key, []).append(link(found.target))
    return {
        "part_of": [link(hub) for hub in entry.part_of],
        "supersedes": link(entry.supersedes),
        "superseded_by": link(entry.superseded_by),
        **{key: value for key, value in own.items() if key.lower() not in other_keys},
    }


def _wikilink(link: re.Match[str], names: Mapping[str, str]) -> str:
    address = LINK.search(link[0], link.end("label") - link.start() if link["label"] else 0)
    name = names.get(address[1].lower()) if address else None
    if name is None:
        return link[0]
    label = one_line(re.sub(r"\\?[][|]", " ", link["label"] or ""))
    line_start = link.string.rfind("\n", 0, link.start()) + 1
    bar = "\\|" if link.string.startswith("|", line_start) else "|"  # in a table
    return f"[[{name}{bar}{label}]]" if label and label != name else f"[[{name}]]"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
