"""The entry that a call to `remember` asks for, and the checks that it has to pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from inkwell.domain.entry import Entry
from inkwell.domain.errors import InvalidArgument, SchemaViolation
from inkwell.domain.ids import new_id
from inkwell.domain.links import find_links
from inkwell.domain.placeholders import is_placeholder
from inkwell.domain.schema import PLAIN_TYPE, Schema
from inkwell.domain.text import normal_tags
from inkwell.domain.times import after, iso, now
from inkwell.index.catalog import Catalog
from inkwell.memory.elsewhere import Foreigners, common_hubs, found_elsewhere
from inkwell.memory.hub_names import hub_remedy, hubs_to_offer
from inkwell.memory.reading import Reading
from inkwell.memory.requests import AmendRequest
from inkwell.memory.rules import MEMBERSHIP_KINDS, Breach, breaches_in, unknown_type
from inkwell.memory.space import Space
from inkwell.memory.writing import Target

_INHERITED = ("title", "content", "tags", "asked_as", "type", "resource", "part_of", "pinned")


def _text(sent: str, stored: str) -> str:
    """A new entry may be titled "None", but no stored text is replaced by such a word."""
    return stored if stored and is_placeholder(sent) else sent or stored


def draft_of(request: AmendRequest, stored: Entry | None, author: str) -> Entry:
    old = stored or Entry(id="", title="", content="")
    if old.tags and is_placeholder(request.tags):  # "none" may be a tag, but it replaces no others
        request = request.model_copy(update={"tags": None})
    rewritten = replace(
        old,
        title=_text(request.title, old.title),
        content=_text(request.content, old.content),
        tags=old.tags if request.tags is None else normal_tags(request.tags),
        asked_as=old.asked_as if request.asked_as is None else request.asked_as,
        type=request.entry_type.lower() or old.type,
        resource=old.resource if request.resource is None else request.resource,
        part_of=old.part_of if request.part_of is None else request.part_of,
    )
    entry = replace(
        rewritten,
        valid_until=old.valid_until if request.valid_until is None else request.valid_until or None,
        pinned=old.pinned if request.pinned is None else request.pinned,
    )
    if stored is None or request.supersede:
        moment = after(old.recorded_at)
        # A new version of a fact that has ended is meant to hold.
        ended = request.valid_until is None and old.has_expired(moment)
        return Entry(
            **{name: getattr(entry, name) for name in _INHERITED},
            id=request.fixed_id() or new_id(),
            author=author,
            valid_at=request.valid_at or max(moment, old.valid_at or moment),
            valid_until=None if ended else entry.valid_until,
            recorded_at=moment,
            supersedes=old.id,
        )
    # A correction keeps both times, unless the time itself is what was wrong.
    if request.valid_at and request.valid_at != old.valid_at:
        entry = replace(entry, valid_at=request.valid_at, recorded_at=old.known_since)
    elif rewritten == old:  # to pin an entry, or to end it, is not to write it
        return entry
    return replace(entry, author=author or old.author)


def check_type(schema: Schema, request: AmendRequest) -> None:
    choices = ", ".join(schema.types)
    if not request.entry_type and not request.entry_id:
        raise InvalidArgument(
            f"entry_type is required. Pass one of: {choices}.",
            for_people="Choose a type.",
            argument="entry_type",
        )
    if request.entry_type and not schema.rule(request.entry_type):
        raise SchemaViolation(
            f"{unknown_type(request.entry_type)} Pass one of: {choices}.",
            for_people=f"{unknown_type(request.entry_type)} Choose another.",
            argument="entry_type",
        )


def check_times(catalog: Catalog, request: AmendRequest, entry: Entry, target: Target | None) -> None:
    if request.valid_at is None:
        return
    if request.valid_until and request.valid_until < request.valid_at:
        raise InvalidArgument(
            "valid_until lies before valid_at, so the fact would never hold. Check both.",
            for_people="“Valid until” has to be a day that is not before “True since”.",
            argument="valid_until",
        )
    # The stored time can be passed again, even if the clock has since been set back.
    if request.valid_at > now() and request.valid_at != (target and target.entry.valid_at):
        raise InvalidArgument(
            f"valid_at lies in the future (it is now {now():%Y-%m-%dT%H:%M:%SZ}). "
            "Pass when the fact became true, or leave it out.",
            for_people="“True since” cannot be in the future.",
            argument="valid_at",
        )
    chain = catalog.chain(entry.supersedes or entry.id)
    earlier = catalog.get_many(id_ for id_ in chain if id_ != entry.id).values()
    starts = [stored.entry.valid_at for stored in earlier]
    # A forgotten version in between has left its time with the one before it.
    starts += [
        stored.entry.successor_valid_at for stored in earlier if stored.entry.superseded_by != entry.id
    ]
    floor = max(filter(None, starts), default=None)
    # What a verdict retired into it may be the later of the two.
    if floor and target and target.entry.valid_at:
        floor = min(floor, target.entry.valid_at)
    if floor and request.valid_at < floor:
        raise InvalidArgument(
            f"valid_at lies before that of the version it replaces, {iso(floor)}. Pass that time or a later one.",
            for_people=f"“True since” cannot be before {floor.day} {floor:%b %Y}, "
            "when the version before this one became true.",
            argument="valid_at",
            earliest=iso(floor),
        )


def named_elsewhere(reading: Reading, entry: Entry) -> Foreigners:
    """Its hubs and the targets of its links, where other spaces have them. Not under the write lock."""
    if not reading.space.others:
        return {}
    return found_elsewhere(reading, [*entry.part_of, *(link.target for link in find_links(entry.content))])


def check_schema(
    catalog: Catalog, schema: Schema, entry: Entry, target: Target | None, foreigners: Foreigners
) -> list[Breach]:
    """Refuses the membership that this call would break; returns the rest, which only warn."""
    in_place = target is not None and target.entry.id == entry.id
    keys = target.stored.other_keys if target and in_place else ()
    found = breaches_in(catalog, schema, entry, keys, common_hubs(foreigners))
    inherited = breaches_in(catalog, schema, target.entry, ()) if target else []
    tolerated = {(breach.kind, breach.hub) for breach in inherited}
    if in_place:
        tolerated.add(("missing_part_of", ""))  # `part_of: []` clears
    for breach in found:
        if breach.kind in MEMBERSHIP_KINDS and (breach.kind, breach.hub) not in tolerated:
            raise _refusal(breach, foreigners)
    return found


@contextmanager
def offering_hubs(space: Space) -> Iterator[None]:
    """Around a write. The hubs to offer may be in other spaces, so they are looked up once the lock is free."""
    try:
        yield
    except _NeedsAHub as refusal:
        schema, candidates = space.memory.schema_file.load(), space.read(hubs_to_offer)
        advice = f"{refusal.message} {hub_remedy(schema, candidates)}"
        if (plain := schema.rule(PLAIN_TYPE)) and plain.membership != "required":
            advice += f" An entry of type {PLAIN_TYPE} needs no hub."
        raise SchemaViolation(
            advice, for_people=refusal.for_people, argument="part_of", candidates=candidates
        ) from None


class _NeedsAHub(SchemaViolation):
    pass


def _refusal(breach: Breach, foreigners: Foreigners) -> SchemaViolation:
    if breach.kind == "part_of_on_none_type":
        return SchemaViolation(breach.advice, argument="part_of")
    if foreign := foreigners.get(breach.hub):
        flaw = "which not all who read this space can see" if foreign.is_hub else "where it is no hub"
        return _NeedsAHub(
            f"part_of names {breach.hub} of the space {foreign.space}, {flaw}. Pass another part_of.",
            for_people="One of its hubs cannot be used in this space. Choose another under “Part of”.",
        )
    return _NeedsAHub(breach.advice)
