"""`search`, `list` and `tags`."""

import base64
import json
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import InvalidArgument, SchemaViolation
from inkwell.domain.schema import Schema
from inkwell.domain.text import clean, fold
from inkwell.index.catalog import CURRENT, Catalog, Scope, Summary
from inkwell.index.documents import hub_titles
from inkwell.memory.named import named_outright
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, cut_to_fit, named
from inkwell.memory.requests import FilteredRequest, ListRequest, SearchRequest
from inkwell.memory.rules import unknown_type

# A cursor holds the start of the last title, so that it is short and still works once that entry is gone.
_CURSOR_TITLE_CHARS = 120
_MOST_HUB_TITLES = 16


class _Superseded(TypedDict, total=False):
    superseded: bool
    current_id: str | None


class Item(Named, _Superseded):
    tags: list[str]


class _Excerpt(TypedDict, total=False):
    text: str
    section: str
    complete: bool


class Hit(Item, _Excerpt):
    snippet: str
    score: float
    hubs: list[str]


class SearchResult(TypedDict):
    count: int
    results: list[Hit]
    confidence: Literal["high", "low"]
    unmatched: list[str]
    degraded: NotRequired[str]
    truncated: NotRequired[bool]


class Listed(Item):
    part_of: list[str]


class ListResult(TypedDict):
    count: int
    entries: list[Listed]
    total: int
    next_cursor: str | None
    truncated: NotRequired[bool]


class TagCount(TypedDict):
    tag: str
    count: int


class TagsResult(TypedDict):
    count: int
    tags: list[TagCount]
    total: NotRequired[int]
    truncated: NotRequired[bool]


def scope_of(request: FilteredRequest) -> Scope:
    return Scope(
        request.tags,
        request.entry_type,
        request.part_of,
        request.include_superseded,
        request.as_of,
        request.known_at,
    )


def search(reading: Reading, request: SearchRequest) -> SearchResult:
    catalog, schema = reading.catalog, reading.schema
    if request.entry_type and not schema.rule(request.entry_type):
        raise SchemaViolation(
            f"{unknown_type(request.entry_type)} "
            f"Leave entry_type out, or pass one of: {', '.join(schema.types)}.",
            argument="entry_type",
        )
    scope = scope_of(request)
    rows = None if scope == CURRENT else catalog.rows(scope)
    query, first = named_outright(catalog, scope, request.query)
    ranking = reading.index.search.search(catalog.db, query, rows, request.limit, first)
    found = catalog.summaries_of_rows(hit.row for hit in ranking.hits)
    labels = catalog.hub_labels({hub for summary in found.values() for hub in summary.part_of})
    results: list[Hit] = []
    for hit in ranking.hits:
        summary = found[hit.row]
        excerpt: _Excerpt = {}
        if hit.excerpt:
            excerpt = {
                "text": hit.excerpt.text,
                "section": hit.excerpt.section,
                "complete": hit.excerpt.complete,
            }
        result: Hit = {
            **_item(catalog, schema, summary),
            "snippet": hit.snippet,
            "score": hit.score,
            "hubs": list(hub_titles(labels[hub] for hub in summary.part_of)[:_MOST_HUB_TITLES]),
            **excerpt,
        }
        results.append(result)
    is_a_name = first and query == request.query  # such as the start of an id, which no text holds
    reply: SearchResult = {
        "count": len(results),
        "results": results,
        "confidence": "high" if ranking.confident else "low",
        "unmatched": [] if is_a_name else ranking.unmatched,
    }
    if ranking.degraded:
        reply["degraded"] = ranking.degraded
    if cut_to_fit(reply, [results]):
        reply |= {"count": len(results), "truncated": True}
    return reply


def list_entries(reading: Reading, request: ListRequest) -> ListResult:
    catalog, schema, scope = reading.catalog, reading.schema, scope_of(request)
    page = catalog.page(scope, _position(catalog, request.cursor), request.limit + 1)
    entries: list[Listed] = [
        {**_item(catalog, schema, found), "part_of": list(found.part_of)} for found in page[: request.limit]
    ]
    reply: ListResult = {
        "count": 0,
        "entries": entries,
        "total": catalog.count(scope),
        "next_cursor": "-" * 1000,
    }
    if cut_to_fit(reply, [entries]):
        reply["truncated"] = True
    more = entries and len(page) > len(entries)
    return reply | {"count": len(entries), "next_cursor": _cursor(page[len(entries) - 1]) if more else None}


def count_tags(reading: Reading) -> TagsResult:
    tags: list[TagCount] = [{"tag": tag, "count": count} for tag, count in reading.catalog.tag_counts()]
    reply: TagsResult = {"count": len(tags), "tags": tags}
    if cut_to_fit(reply, [tags]):
        reply |= {"count": len(tags), "total": reply["count"], "truncated": True}
    return reply


def _item(catalog: Catalog, schema: Schema, summary: Summary) -> Item:
    state: _Superseded = {}
    if not summary.current:
        head = catalog.head(summary.id)
        state = {"superseded": True, "current_id": head if catalog.summaries([head]) else None}
    return {**named(schema, summary), "tags": list(summary.tags), **state}


def _cursor(last: Summary) -> str:
    position = json.dumps([fold(last.title)[:_CURSOR_TITLE_CHARS], last.id], ensure_ascii=False)
    return base64.urlsafe_b64encode(position.encode()).decode().rstrip("=")


def _position(catalog: Catalog, cursor: str) -> tuple[str, str]:
    if not cursor:
        return "", ""
    try:
        title, entry_id = (clean(part) for part in json.loads(base64.urlsafe_b64decode(cursor + "===")))
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InvalidArgument(
            "cursor is not one that list gave out. Pass next_cursor unchanged, or leave it out.",
            argument="cursor",
        ) from None
    last = catalog.summaries([entry_id]).get(entry_id)
    if last and fold(last.title)[:_CURSOR_TITLE_CHARS] == title:
        title = fold(last.title)
    return title, entry_id
