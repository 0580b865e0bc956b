"""`remember`: decides which entry a call writes, then creates, updates or supersedes it."""

from contextlib import suppress
from dataclasses import replace
from typing import NotRequired

from inkwell.domain.entry import Entry, aliases_in
from inkwell.domain.errors import InvalidArgument, SchemaViolation
from inkwell.domain.ids import new_id
from inkwell.domain.placeholders import is_placeholder
from inkwell.domain.quota import Writer
from inkwell.domain.request import left_out, warned
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt, normal_tags, one_line
from inkwell.domain.times import after, iso, now
from inkwell.index.catalog import Catalog
from inkwell.memory.advice import Advice, advise
from inkwell.memory.likeness import Likeness, find_likeness, hub_heads
from inkwell.memory.look import Look, OutdatedLook
from inkwell.memory.memory import Memory
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Changed
from inkwell.memory.requests import AmendRequest
from inkwell.memory.rules import MEMBERSHIP_KINDS, Breach, breaches_in, unknown_type
from inkwell.memory.writing import Target, Writing, require_current
from inkwell.store.decode import revision_of
from inkwell.store.durable import Step
from inkwell.store.encode import encode

_MOST_LOOKS = 4


class _Outcome(Changed):
    previous_id: NotRequired[str]


class Remembered(_Outcome, Advice):
    pass


def remember(memory: Memory, request: AmendRequest, writer: Writer) -> Remembered:
    for _ in range(_MOST_LOOKS - 1):
        with suppress(OutdatedLook):
            return memory.write(write_entry, request, memory.read(_look, request), writer=writer)
    return memory.write(write_entry, request, replace(memory.read(_look, request), final=True), writer=writer)


def _look(reading: Reading, request: AmendRequest) -> Look:
    catalog = reading.catalog
    target_id = request.entry_id or (None if request.force else _namesake(catalog, request))
    stored = catalog.get(target_id) if target_id else None
    if target_id and not stored:  # the lock's holder finds its file, or refuses the call
        return Look(Likeness([], [], []))
    draft = draft_of(request, stored.entry if stored else None, "")
    return Look(find_likeness(catalog, reading.index.search, draft), target_id or "", catalog.last_row())


def write_entry(writing: Writing, request: AmendRequest, look: Look) -> Remembered:
    schema = writing.schema_file.load()
    _check_type(schema, request)
    target = _find_target(writing, request)
    entry = draft_of(request, target.entry if target else None, one_line(writing.writer.author))
    refuses_twins = target is None and not request.force
    with writing.index.reading() as catalog:
        if target:
            require_current(catalog, target.stored, request.if_revision)
        _check_valid_at(catalog, request, entry, target)
        gaps = _check_schema(catalog, schema, entry, target)
        look.check(catalog, entry, target.entry.id if target else "", for_twins=refuses_twins)
        advice = advise(catalog, schema, entry, gaps, look.likeness)
    if refuses_twins:
        look.likeness.refuse_a_twin(superseding=request.supersede)
    data = _write(writing, entry, target)
    outcome: _Outcome = {
        "id": entry.id,
        "title": entry.title,
        "action": "created" if target is None else "superseded" if request.supersede else "updated",
        "revision": revision_of(data),
    }
    if outcome["action"] == "superseded":
        outcome["previous_id"] = entry.supersedes
    remembered: Remembered = {**outcome, **advice}
    return warned(remembered, _surprises(request, target.entry, entry) if target else ())


def _surprises(request: AmendRequest, old: Entry, entry: Entry) -> list[str]:
    """Names each text that was not taken, and each value that was cleared: "" or [] may not have been meant."""
    warnings = [
        left_out(name, sent)
        for name, sent, taken in (
            ("title", request.title, entry.title),
            ("content", request.content, entry.content),
        )
        if sent and sent != taken
    ]
    if request.tags and normal_tags(request.tags) != entry.tags:
        warnings.append(left_out("tags", list(request.tags)))
    for name in type(request).model_fields:
        was = getattr(old, name, None)
        if name in request.model_fields_set and was and was is not True and not getattr(entry, name):
            value = excerpt(redact(", ".join(was) if isinstance(was, tuple) else str(was)), 500)
            warnings.append(f"Cleared {name}, which was: {value}. If that was not meant, pass it again.")
    return warnings


def _check_type(schema: Schema, request: AmendRequest) -> None:
    choices = ", ".join(schema.types)
    if not request.entry_type and not request.entry_id:
        raise InvalidArgument(f"entry_type is required. Pass one of: {choices}.", argument="entry_type")
    if request.entry_type and not schema.rule(request.entry_type):
        raise SchemaViolation(
            f"{unknown_type(request.entry_type)} Pass one of: {choices}.", argument="entry_type"
        )


def _find_target(writing: Writing, request: AmendRequest) -> Target | None:
    if request.entry_id:
        return writing.existing(request.entry_id)

    def namesake_now() -> str | None:
        with writing.index.reading() as catalog:
            return _namesake(catalog, request)

    # Re-reading a namesake may show that it was retitled or retired by hand, so ask again after it.
    while namesake := not request.force and namesake_now():
        target = writing.target(namesake)
        if namesake_now() == namesake:
            return target
    if request.if_revision:
        raise InvalidArgument("if_revision needs the entry that it belongs to. Pass entry_id too.")
    return None


def _namesake(catalog: Catalog, request: AmendRequest) -> str | None:
    hubs = hub_heads(catalog, request.part_of or ())
    for other in catalog.titled(request.title):
        if other.type == request.entry_type.lower() and hub_heads(catalog, other.part_of) == hubs:
            return other.id
    return None


def _text(sent: str, stored: str) -> str:
    """A new entry may be titled "None", but no stored text is replaced by such a word."""
    return stored if stored and is_placeholder(sent) else sent or stored


def draft_of(request: AmendRequest, stored: Entry | None, author: str) -> Entry:
    old = stored or Entry(id="", title="", content="")
    if old.tags and is_placeholder(request.tags):  # "none" may be a tag, but it replaces no others
        request = request.model_copy(update={"tags": None})
    entry = replace(
        old,
        title=_text(request.title, old.title),
        content=_text(request.content, old.content),
        tags=old.tags if request.tags is None else normal_tags(request.tags),
        asked_as=old.asked_as if request.asked_as is None else request.asked_as,
        type=request.entry_type.lower() or old.type,
        resource=old.resource if request.resource is None else request.resource,
        part_of=old.part_of if request.part_of is None else request.part_of,
    )
    if stored is None or request.supersede:
        moment = after(old.recorded_at)
        return replace(
            entry,
            id=new_id(),
            author=author,
            valid_at=request.valid_at or max(moment, old.valid_at or moment),
            recorded_at=moment,
            supersedes=old.id,
            superseded_by="",
            successor_valid_at=None,
            successor_recorded_at=None,
            version_chain=(),
        )
    # A correction keeps both times, unless the time itself is what was wrong.
    if request.valid_at and request.valid_at != old.valid_at:
        entry = replace(entry, valid_at=request.valid_at, recorded_at=old.known_since)
    return entry if entry == old else replace(entry, author=author or old.author)


def _check_valid_at(catalog: Catalog, request: AmendRequest, entry: Entry, target: Target | None) -> None:
    if request.valid_at is None:
        return
    # The stored time can be passed again, even if the clock has since been set back.
    if request.valid_at > now() and request.valid_at != (target and target.entry.valid_at):
        raise InvalidArgument(
            f"valid_at lies in the future (it is now {now():%Y-%m-%dT%H:%M:%SZ}). "
            "Pass when the fact became true, or leave it out.",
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
    if floor and request.valid_at < floor:
        raise InvalidArgument(
            f"valid_at lies before that of the version it replaces, {iso(floor)}. Pass that time or a later one.",
            argument="valid_at",
        )


def _check_schema(catalog: Catalog, schema: Schema, entry: Entry, target: Target | None) -> list[Breach]:
    """Refuses the membership that this call would break; returns the rest, which only warn."""
    in_place = target is not None and target.entry.id == entry.id
    found = breaches_in(catalog, schema, entry, target.stored.other_keys if target and in_place else ())
    inherited = breaches_in(catalog, schema, target.entry, ()) if target else []
    tolerated = {(breach.kind, breach.hub) for breach in inherited}
    if in_place:
        tolerated.add(("missing_part_of", ""))  # `part_of: []` clears
    for breach in found:
        if breach.kind in MEMBERSHIP_KINDS and (breach.kind, breach.hub) not in tolerated:
            raise SchemaViolation(breach.advice, argument="part_of")
    return found


def _write(writing: Writing, entry: Entry, target: Target | None) -> bytes:
    steps: list[Step]
    if target and target.entry.id == entry.id:
        if entry == target.entry:
            return target.data
        own = writing.rewriting(target, entry)
        steps = [*writing.history.keeping(entry.id, target.data), own]
    else:
        # A fact keeps its names. Its other properties may be what has changed.
        aliases = aliases_in(target.stored.properties) if target else []
        # The successor goes first: its `supersedes` alone retires the old version.
        own = writing.creating(f"{entry.id}.md", encode(entry, aliases=aliases))
        steps = [own]
        if target:
            steps.append(writing.rewriting(target, replace(target.entry, superseded_by=entry.id)))
    writing.commit(steps)
    return own.new or b""
