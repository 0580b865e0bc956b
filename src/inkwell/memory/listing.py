"""`list` and `tags`."""

import base64
import json
from dataclasses import replace
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.schema import Schema
from inkwell.domain.text import clean, fold
from inkwell.domain.versions import ALWAYS, NEVER, iso_of
from inkwell.index.catalog import Catalog, Order, Summary
from inkwell.index.scope import Scope
from inkwell.memory.items import Item, first_steps, item_of, scope_of
from inkwell.memory.reading import Reading
from inkwell.memory.replies import cut_to_fit
from inkwell.memory.requests import ListRequest, MatchingTagsRequest

# A cursor holds the start of the last title, so that it is short and still works once that entry is gone.
_CURSOR_TITLE_CHARS = 120
_MOST_MATCHING_TAGS = 50


class _ChangedBy(TypedDict, total=False):
    changed_by: str | None


class Listed(Item, _ChangedBy):
    part_of: list[str]
    changed_at: str | None


class ListResult(TypedDict):
    count: int
    entries: list[Listed]
    total: int
    next_cursor: str | None
    next: NotRequired[str]
    truncated: NotRequired[bool]


class TagCount(TypedDict):
    tag: str
    count: int


class TagsResult(TypedDict):
    count: int
    tags: list[TagCount]
    total: NotRequired[int]
    truncated: NotRequired[bool]


def list_entries(reading: Reading, request: ListRequest) -> ListResult:
    catalog, schema = reading.catalog, reading.schema
    scope = replace(scope_of(reading, request), changed_since=request.changed_since, author=request.author)
    page = _page(catalog, scope, request)
    entries = [_listed(reading, schema, found) for found in page[: request.limit]]
    reply: ListResult = {
        "count": 0,
        "entries": entries,
        "total": catalog.count(scope),
        "next_cursor": "-" * 1000,
    }
    if not page and not catalog.size().entries:
        reply["next"] = first_steps(schema)
    if cut_to_fit(reply, [entries]):
        reply["truncated"] = True
    more = entries and len(page) > len(entries)
    cursor = _cursor(page[len(entries) - 1], request.sort) if more else None
    return reply | {"count": len(entries), "next_cursor": cursor}


def count_tags(reading: Reading) -> TagsResult:
    tags: list[TagCount] = [{"tag": tag, "count": count} for tag, count in reading.catalog.tag_counts()]
    reply: TagsResult = {"count": len(tags), "tags": tags}
    if cut_to_fit(reply, [tags]):
        reply |= {"count": len(tags), "total": reply["count"], "truncated": True}
    return reply


def matching_tags(reading: Reading, request: MatchingTagsRequest) -> TagsResult:
    """The very tag first, then the most used."""
    part = fold(request.query).lstrip("#")
    found = [(tag, count) for tag, count in reading.catalog.tag_counts() if part in fold(tag)]
    found.sort(key=lambda pair: fold(pair[0]) != part)
    tags: list[TagCount] = [{"tag": tag, "count": count} for tag, count in found[:_MOST_MATCHING_TAGS]]
    return {"count": len(tags), "tags": tags, "total": len(found)}


def _listed(reading: Reading, schema: Schema, entry: Summary) -> Listed:
    other: _ChangedBy = {"changed_by": entry.changed_by or None} if entry.changed_by != entry.author else {}
    item = item_of(reading, schema, entry)
    return {**item, "part_of": list(entry.part_of), "changed_at": iso_of(entry.changed), **other}


def _page(catalog: Catalog, scope: Scope, request: ListRequest) -> list[Summary]:
    """With one entry more than was asked for, if there is one."""
    key, entry_id = _position(request.cursor, request.sort) if request.cursor else (None, "")
    if request.sort != "title":
        after = None if key is None else (int(key), entry_id)
        return catalog.newest(scope, request.sort, after, request.limit + 1)
    last = catalog.summaries([entry_id]).get(entry_id)
    if last and fold(last.title)[:_CURSOR_TITLE_CHARS] == key:
        key = fold(last.title)
    return catalog.page(scope, (key or "", entry_id), request.limit + 1)


def _cursor(last: Summary, sort: Order) -> str:
    position = [fold(last.title)[:_CURSOR_TITLE_CHARS], last.id]
    if sort != "title":
        position = [str(last.changed if sort == "changed" else last.valid_from), last.id, sort]
    return base64.urlsafe_b64encode(json.dumps(position, ensure_ascii=False).encode()).decode().rstrip("=")


def _position(cursor: str, sort: Order) -> tuple[str, str]:
    try:
        key, entry_id, *by = (clean(part) for part in json.loads(base64.urlsafe_b64decode(cursor + "===")))
        if by and not ALWAYS <= int(key) <= NEVER:
            raise ValueError(key)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InvalidArgument(
            "cursor is not one that list gave out. Pass next_cursor unchanged, or leave it out.",
            argument="cursor",
        ) from None
    if (by or ["title"]) != [sort]:
        raise InvalidArgument(
            "cursor belongs to a list with another sort. Pass the same sort, or leave cursor out.",
            argument="cursor",
        )
    return key, entry_id
