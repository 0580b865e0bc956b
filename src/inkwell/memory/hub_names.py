"""Wherever a hub's id is taken, so is its title."""

from collections import defaultdict

from rapidfuzz import fuzz, process

from inkwell.domain import limits
from inkwell.domain.entry import Entry
from inkwell.domain.errors import InvalidArgument
from inkwell.domain.ids import parse_id
from inkwell.domain.placeholders import is_placeholder
from inkwell.domain.request import Arguments, Request, shown
from inkwell.domain.schema import Schema
from inkwell.domain.text import excerpt, fold, one_line, split_list
from inkwell.index.catalog import Summary
from inkwell.index.hubs import hub_names
from inkwell.index.scope import CURRENT, EVERYTHING, Scope
from inkwell.memory.arguments import strings
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Titled
from inkwell.memory.requests import RecallRequest
from inkwell.memory.space import Circle, Space

_LISTS_OF_HUBS = ("part_of", "expand")
_MOST_CANDIDATES, _MOST_NAMED = 10, 5


def with_hub_ids(space: Space, request: type[Request], arguments: Arguments) -> Arguments:
    """The arguments with each title turned into its hub's id. What is no text is left for the parser to refuse."""
    for name in _LISTS_OF_HUBS:
        if name in request.model_fields and (items := _with_titles(arguments.get(name))):
            arguments = {**arguments, name: space.read(_ids, items, name)}
    # These take any entry, so an unknown title is refused as a wrong id.
    name = "entry_id" if issubclass(request, RecallRequest) else "around"
    title = arguments.get(name)
    is_no_id = name in request.model_fields and isinstance(title, str) and not parse_id(title)
    if is_no_id and space.read(_hubs_in_reach, str(title)):
        arguments = {**arguments, name: space.read(_id, str(title), name)}
    return arguments


def hubs_titled(reading: Reading, title: str) -> list[Summary]:
    """A hub that was renamed still answers to its old title, unless another has taken that."""
    catalog, schema, title = reading.catalog, reading.schema, one_line(title[: 4 * limits.TITLE_CHARS])
    for scope in (CURRENT, EVERYTHING):
        heads = catalog.summaries(catalog.head(found.id) for found in catalog.titled(title, scope)).values()
        if hubs := [head for head in heads if schema.is_hub(head.type)]:
            return sorted(hubs, key=lambda hub: hub.id)
    return []


def _hubs_in_reach(reading: Reading, title: str) -> list[Entry]:
    """The space's own; or else those of the nearest circle that has any, the wider circles first."""
    if own := _hub_entries(reading, title):
        return own
    by_circle: dict[Circle, list[Entry]] = defaultdict(list)
    for space, hubs in reading.space.ask_others(_hub_entries, title):
        by_circle[space.circle] += hubs
    circles = sorted(by_circle, key=lambda circle: (circle <= reading.space.circle, circle))
    return next(filter(None, map(by_circle.get, circles)), [])


def _hub_entries(reading: Reading, title: str) -> list[Entry]:
    return [
        stored.entry
        for stored in reading.catalog.get_many(hub.id for hub in hubs_titled(reading, title)).values()
    ]


def hubs_to_offer(reading: Reading, title: str = "") -> list[Titled]:
    """Those nearest to the title, of all that an entry of this space may be part of."""
    wanted = fold(title[: limits.TITLE_CHARS])
    foreign = reading.space.ask_others(_nearest, wanted, common=True)
    hubs = _nearest(reading, wanted) + [hub for _, some in foreign for hub in some]
    hubs.sort(key=lambda hub: -fuzz.WRatio(wanted, fold(hub["title"])))
    return hubs[:_MOST_CANDIDATES]


def _nearest(reading: Reading, wanted: str) -> list[Titled]:
    catalog, types = reading.catalog, reading.schema.hub_types
    if not wanted:
        first = (hub for name in types for hub in catalog.page(Scope(type=name), limit=_MOST_CANDIDATES))
        return [{"id": hub.id, "title": hub.title} for hub in first]
    hubs = hub_names(catalog, types)
    best = process.extract(
        wanted, [hub.title_key for hub in hubs], scorer=fuzz.WRatio, limit=_MOST_CANDIDATES
    )
    return [{"id": hubs[place].id, "title": hubs[place].title} for _, _, place in best]


def hub_remedy(schema: Schema, candidates: list[Titled]) -> str:
    """What to do about a hub that is missing."""
    if not schema.hub_types:
        return "This memory's schema has no hubs, so leave part_of out."
    make = f"remember one with entry_type={schema.hub_types[0]!r} and the project's name as its title"
    if not candidates:
        return f"This memory has no hub yet: {make}."
    titles = ", ".join(shown(excerpt(hub["title"])) for hub in candidates[:_MOST_NAMED])
    return f"Hubs here: {titles}{', …' * (len(candidates) > _MOST_NAMED)}. For a new project, {make}."


def _with_titles(value: object) -> list[str]:
    if value is None or is_placeholder(value):
        return []
    try:
        # One text may be a list, or a title with a comma in it.
        items = [value] if isinstance(value, str) and not value.lstrip().startswith("[") else strings(value)
    except ValueError:
        return []
    items = [item for item in items if item.strip()]
    return [] if all(map(parse_id, items)) else list(dict.fromkeys(items))[: limits.HUBS + 1]


def _ids(reading: Reading, items: list[str], argument: str) -> list[str]:
    names = [
        name for item in items for name in ([item] if _hubs_in_reach(reading, item) else split_list(item))
    ]
    return [parse_id(name) or _id(reading, name, argument) for name in names[: limits.HUBS + 1]]


def _id(reading: Reading, title: str, argument: str) -> str:
    hubs = list({hub.id: hub for hub in _hubs_in_reach(reading, title)}.values())
    if len(hubs) > 1:
        listed = hubs[:_MOST_CANDIDATES]
        raise InvalidArgument(
            f"{argument} names {shown(title)}, and {len(hubs)} hubs have that title. "
            f"Pass the id of one: {', '.join(hub.id for hub in listed)}.",
            for_people=f"Several hubs have the title {shown(title)}. Choose one from the list.",
            argument=argument,
            candidates=[{"id": hub.id, "title": hub.title, "resource": hub.resource} for hub in listed],
        )
    if not hubs:
        candidates = hubs_to_offer(reading, title)
        raise InvalidArgument(
            f"{argument} names {shown(title)}, and no hub has that id or title. "
            f"{hub_remedy(reading.schema, candidates)}",
            for_people=f"There is no hub {shown(title)}. Choose one from the list.",
            argument=argument,
            candidates=candidates,
        )
    return hubs[0].id
