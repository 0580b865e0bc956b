"""An entry as search takes it in, with all that names it: aliases, its file, and the values of its properties."""

import re
from collections.abc import Iterable, Mapping

from inkwell.domain.entry import ALIAS_KEYS, aliases_in
from inkwell.domain.ids import UUID_PATTERN
from inkwell.domain.text import clean, fold
from inkwell.domain.versions import ALWAYS, micros
from inkwell.index.catalog_tables import Stored
from inkwell.index.search import Document

HubLabel = tuple[str, str | None]  # the id and title of a hub's current version

SOURCE_PATH = "source_path"  # the property in which an import keeps where a note was
_NOT_A_NAME = re.compile(
    rf"{UUID_PATTERN}(?:-restored)?|\b[0-9a-f]{{32}}\b|\.(?:md|markdown)$", re.IGNORECASE
)
_NOT_A_WORD = re.compile(r"true|false|yes|no|null|~|\d{4}-\d\d-\d\d[\dT :.+Z-]*", re.IGNORECASE)
_WORDS = re.compile(r"[^\W_]+")
_MOST_NAMES, _NAME_CHARS = 20, 200
_DETAIL_CHARS = 4000


def document_of(stored: Stored, hubs: Iterable[HubLabel]) -> Document:
    entry = stored.entry
    names, details = _names_and_details(stored)
    return Document(
        row=stored.row,
        id=entry.id,
        title=entry.title,
        content=entry.content,
        tags=entry.tags,
        hub_titles=hub_titles(hubs),
        current=stored.current,
        valid_at=entry.valid_at and entry.valid_at.date(),
        asked_as=entry.asked_as,
        names=tuple(name[:_NAME_CHARS] for name in names[:_MOST_NAMES]),
        details=" ".join([*names[_MOST_NAMES:], *details])[:_DETAIL_CHARS],
        type=entry.type,
        valid_from=micros(entry.valid_at or entry.recorded_at, ALWAYS),
    )


def labels_among(known: Mapping[str, HubLabel], ids: Iterable[str]) -> list[HubLabel]:
    return [known.get(id_) or (id_, None) for id_ in ids]


def hub_titles(hubs: Iterable[HubLabel]) -> tuple[str, ...]:
    """Each hub once."""
    return tuple(title for title in dict(hubs).values() if title)


def _names_and_details(stored: Stored) -> tuple[list[str], list[str]]:
    """Names count as much as the title, details as much as a tag."""
    names = aliases_in(stored.properties)
    details, paths = (
        [stored.entry.type, stored.entry.resource],
        [stored.path] * (stored.path != f"{stored.entry.id}.md"),
    )
    for key, value in stored.properties.items():
        values = [value] if isinstance(value, str) else value
        if key == SOURCE_PATH:
            paths += values
        elif key.lower() not in ALIAS_KEYS:
            details += [one for one in values if not _NOT_A_WORD.fullmatch(one)]
    for path in paths:
        *folders, file = _NOT_A_NAME.sub("", clean(path)).split("/")
        names += [file.strip()] if file.strip() else []
        details += folders
    # A file is mostly named after its title, which must not count twice.
    in_title = set(_WORDS.findall(fold(stored.entry.title))) if names else set()
    return [name for name in names if not in_title.issuperset(_WORDS.findall(fold(name)))], details
