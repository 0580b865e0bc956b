"""What replies have in common: their shared fields, and a bound on their size."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from typing_extensions import TypedDict

from inkwell.domain import limits
from inkwell.domain.entry import Entry
from inkwell.domain.schema import Schema
from inkwell.domain.times import iso
from inkwell.index.catalog import Summary

# Room for the flags and the cursor that a caller adds after a cut.
_MARGIN = 3000


class Titled(TypedDict):
    id: str
    title: str


class Named(Titled):
    type: str


class _OptionalKeys(TypedDict, total=False):
    resource: str
    asked_as: list[str]
    valid_at: str
    recorded_at: str
    author: str
    supersedes: str
    superseded_by: str


class EntryFields(Named, _OptionalKeys):
    tags: list[str]
    part_of: list[str]


class Changed(Titled):
    action: Literal["created", "updated", "superseded", "restored"]
    revision: str


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def cut_to_fit(reply: object, lists: Sequence[list[Any]], allowance: int = 0) -> bool:
    """Drop items from the ends of these lists, longest first, until the reply fits. True if any went."""
    excess = len(compact(reply)) - limits.REPLY_CHARS - allowance
    if excess <= 0:
        return False
    excess += _MARGIN
    weights = [len(compact(items)) if items else 0 for items in lists]
    cut = False
    while excess > 0 and any(weights):
        longest = weights.index(max(weights))
        freed = len(compact(lists[longest].pop())) + 1
        weights[longest] = weights[longest] - freed if lists[longest] else 0
        excess -= freed
        cut = True
    return cut


def type_name(schema: Schema, entry_type: str) -> str:
    return schema.declared_name(entry_type) or entry_type


def named(schema: Schema, entry: Entry | Summary) -> Named:
    return {"id": entry.id, "title": entry.title, "type": type_name(schema, entry.type)}


def entry_fields(schema: Schema, entry: Entry) -> EntryFields:
    """The frontmatter. As in the file, an optional key without a value is absent."""
    optional: _OptionalKeys = {"asked_as": list(entry.asked_as)} if entry.asked_as else {}
    for key in ("resource", "valid_at", "recorded_at", "author", "supersedes", "superseded_by"):
        if value := getattr(entry, key):
            optional[key] = value if isinstance(value, str) else iso(value)
    return {**named(schema, entry), "tags": list(entry.tags), "part_of": list(entry.part_of), **optional}
