"""`remember`: decides which entry a call writes, then creates, updates or supersedes it."""

from dataclasses import replace
from typing import NotRequired

from inkwell.domain.entry import Entry
from inkwell.domain.errors import InvalidArgument, SchemaViolation
from inkwell.domain.ids import new_id
from inkwell.domain.placeholders import is_placeholder
from inkwell.domain.request import left_out, warned
from inkwell.domain.schema import Schema
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt, normal_tags, one_line
from inkwell.domain.times import after, iso, now
from inkwell.index.catalog import Catalog
from inkwell.memory.advice import Advice, advise
from inkwell.memory.likeness import find_likeness, hub_heads
from inkwell.memory.replies import Changed
from inkwell.memory.requests import AmendRequest
from inkwell.memory.rules import MEMBERSHIP_KINDS, Breach, breaches_in, unknown_type
from inkwell.memory.writing import Target, Writing, require_current
from inkwell.store.decode import revision_of
from inkwell.store.durable import Step
from inkwell.store.encode import encode


class _Outcome(Changed):
    previous_id: NotRequired[str]


class Remembered(_Outcome, Advice):
    pass


def remember(writing: Writing, request: AmendRequest) -> Remembered:
    schema = writing.schema_file.load()
    _check_type(schema, request)
    target = _find_target(writing, request)
    # A new entry may be titled "None", but no stored text is replaced by such a word.
    unmeant = [name for name in ("title", "content") if target and _is_unmeant(request, target.entry, name)]
    warnings = [*request.warnings, *(left_out(name, getattr(request, name)) for name in unmeant)]
    request = request.model_copy(update=dict.fromkeys(unmeant, ""))
    entry = draft_of(request, target, one_line(writing.writer.author))
    with writing.index.reading() as catalog:
        if target:
            require_current(catalog, target.stored, request.if_revision)
        _check_valid_at(catalog, request, entry, target)
        gaps = _check_schema(catalog, schema, entry, target)
        likeness = find_likeness(catalog, writing.index.search, entry)
        advice = advise(catalog, schema, entry, gaps, likeness)
    if target is None and not request.force:
        likeness.refuse_a_twin(superseding=request.supersede)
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
    return warned(remembered, warnings + (_losses(request, target.entry, entry) if target else []))


def _is_unmeant(request: AmendRequest, old: Entry, name: str) -> bool:
    return is_placeholder(sent := getattr(request, name)) and sent != getattr(old, name)


def _losses(request: AmendRequest, old: Entry, entry: Entry) -> list[str]:
    """Names each value that the call cleared, since some clients send "" or [] for what they leave out."""
    losses = []
    for name in type(request).model_fields:
        was = getattr(old, name, None)
        if name in request.model_fields_set and was and was is not True and not getattr(entry, name):
            value = excerpt(redact(", ".join(was) if isinstance(was, tuple) else str(was)), 500)
            losses.append(f"Cleared {name}, which was: {value}. If that was not meant, pass it again.")
    return losses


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
    # Re-reading a namesake may show that it was retitled or retired by hand, so ask again after it.
    while namesake := not request.force and _namesake(writing, request):
        target = writing.target(namesake)
        if _namesake(writing, request) == namesake:
            return target
    if request.if_revision:
        raise InvalidArgument("if_revision needs the entry that it belongs to. Pass entry_id too.")
    return None


def _namesake(writing: Writing, request: AmendRequest) -> str | None:
    with writing.index.reading() as catalog:
        hubs = hub_heads(catalog, request.part_of or ())
        for other in catalog.titled(request.title):
            if other.type == request.entry_type.lower() and hub_heads(catalog, other.part_of) == hubs:
                return other.id
    return None


def draft_of(request: AmendRequest, target: Target | None, author: str) -> Entry:
    old = target.entry if target else Entry(id="", title="", content="")
    entry = replace(
        old,
        title=request.title or old.title,
        content=request.content or old.content,
        tags=old.tags if request.tags is None else normal_tags(request.tags),
        type=request.entry_type.lower() or old.type,
        resource=old.resource if request.resource is None else request.resource,
        part_of=old.part_of if request.part_of is None else request.part_of,
    )
    if target is None or request.supersede:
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
        # The successor goes first: its `supersedes` alone retires the old version.
        own = writing.creating(f"{entry.id}.md", encode(entry))
        steps = [own]
        if target:
            steps.append(writing.rewriting(target, replace(target.entry, superseded_by=entry.id)))
    writing.commit(steps)
    return own.new or b""
