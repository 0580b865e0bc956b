"""`search`."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import SchemaViolation
from inkwell.domain.schema import Schema
from inkwell.index.scope import Scope
from inkwell.index.search import records
from inkwell.index.search.analysis import terms
from inkwell.index.search.index import Searched, SearchIndex
from inkwell.index.search.reach import Reach
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.items import Item, first_steps, hub_titles_of, item_of, scope_of
from inkwell.memory.named import named_outright
from inkwell.memory.notices import Notices, notices
from inkwell.memory.reading import Reading
from inkwell.memory.replies import cut_to_fit
from inkwell.memory.requests import SearchRequest
from inkwell.memory.rules import unknown_type

_MOST_HUB_TITLES = 16


class _Excerpt(TypedDict, total=False):
    text: str
    section: str
    complete: bool


class _Lead(TypedDict, total=False):
    replaces: str


class Hit(Item, _Excerpt, _Lead, Notices):
    snippet: str
    score: float
    hubs: list[str]


class SearchResult(TypedDict):
    count: int
    results: list[Hit]
    confidence: Literal["high", "low"]
    unmatched: list[str]
    degraded: NotRequired[str]
    next: NotRequired[str]
    truncated: NotRequired[bool]


def search(readings: list[Reading], request: SearchRequest, wanted: list[str]) -> SearchResult:
    """`wanted` names the spaces to search, which `readings` has as far as they could be opened."""
    schemas = [reading.schema for reading in readings]
    schema = schemas[0]
    if request.entry_type and not any(one.rule(request.entry_type) for one in schemas):
        raise SchemaViolation(
            f"{unknown_type(request.entry_type)} "
            f"Leave entry_type out, or pass one of: {', '.join(schema.types)}.",
            for_people=f"{unknown_type(request.entry_type)} Choose another in the filter.",
            argument="entry_type",
        )
    scopes = [scope_of(reading, request) for reading in readings]
    query, searched = request.query, []
    for reading, scope in zip(readings, scopes, strict=True):
        query, first = named_outright(reading.catalog, scope, query)
        searched.append(Searched(reading.index.search, reading.catalog.db, _reach(reading, scope, first)))
    ranking = SearchIndex.search(searched, query, request.limit)
    described = {
        at: _described(
            readings[at], schemas[at], scopes[at], [hit for hit in ranking.hits if hit.memory == at]
        )
        for at in {hit.memory for hit in ranking.hits}
    }
    results = [described[hit.memory][hit.row] for hit in ranking.hits]
    # Such as the start of an id, which no text holds.
    is_a_name = query == request.query and any(one.reach.first for one in searched)
    # However well it matches, a text with two sides answers nothing.
    confident = ranking.confident and not any("merge_conflict" in hit for hit in results[:1])
    reply: SearchResult = {
        "count": len(results),
        "results": results,
        "confidence": "high" if confident else "low",
        "unmatched": [] if is_a_name else ranking.unmatched,
    }
    if not results and not any(reading.gap or reading.catalog.size().entries for reading in readings):
        reply["next"] = first_steps(schema)
    opened = {reading.space.name for reading in readings}
    gaps = [f"the space {name} cannot be read just now" for name in wanted if name not in opened]
    gaps += [f"in {one.space.name}, " * (len(wanted) > 1) + one.gap for one in readings if one.gap]
    if degraded := "; ".join(filter(None, [*gaps, ranking.degraded])):
        reply["degraded"] = degraded
    if cut_to_fit(reply, [results]):
        reply |= {"count": len(results), "truncated": True}
    return reply


def _reach(reading: Reading, scope: Scope, first: list[int]) -> Reach:
    catalog = reading.catalog
    successors = catalog.head_rows if scope.is_of_the_present else None
    return Reach(catalog.selection(scope), successors, first, _in_foreign_hubs(reading))


def _in_foreign_hubs(reading: Reading) -> Callable[[str], list[int]] | None:
    if not reading.space.others:
        return None
    hubs = defaultdict(list)
    for id_, hub in found_elsewhere(reading, reading.catalog.absent_hubs()).items():
        for term in terms(hub.head.title):
            hubs[term].append(id_)
    return (
        cache(lambda term: reading.catalog.member_rows(hubs[term]) if term in hubs else []) if hubs else None
    )


def _described(reading: Reading, schema: Schema, scope: Scope, hits: list[records.Hit]) -> dict[int, Hit]:
    """One space's hits, by row."""
    found = reading.catalog.summaries_of_rows(hit.row for hit in hits)
    hubs, beside = hub_titles_of(reading, found.values()), notices(reading, found.values(), scope)
    described: dict[int, Hit] = {}
    for hit in hits:
        summary, excerpt = found[hit.row], _Excerpt()
        if hit.excerpt:
            excerpt = {
                "text": hit.excerpt.text,
                "section": hit.excerpt.section,
                "complete": hit.excerpt.complete,
            }
        lead: _Lead = {"replaces": hit.replaces} if hit.replaces else {}
        described[hit.row] = {
            **item_of(reading, schema, summary),
            "snippet": hit.snippet,
            "score": hit.score,
            "hubs": list(hubs[summary.id][:_MOST_HUB_TITLES]),
            **excerpt,
            **lead,
            **beside[summary.id],
        }
    return described
