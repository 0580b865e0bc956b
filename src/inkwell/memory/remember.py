"""`remember`: decides which entry a call writes, then creates, updates or supersedes it."""

from contextlib import suppress
from dataclasses import replace

from typing_extensions import TypedDict

from inkwell.domain.entry import Entry, aliases_in
from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.domain.quota import Writer
from inkwell.domain.request import left_out, warned
from inkwell.domain.schema import PLAIN_TYPE
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt, normal_tags
from inkwell.domain.times import iso, now
from inkwell.domain.wording import Worded
from inkwell.index.catalog import Catalog
from inkwell.memory.advice import Advice, advise
from inkwell.memory.draft import (
    check_schema,
    check_times,
    check_type,
    draft_of,
    named_elsewhere,
    offering_hubs,
)
from inkwell.memory.likeness import Likeness, find_likeness, hub_heads
from inkwell.memory.look import Look, OutdatedLook
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Changed
from inkwell.memory.requests import AmendRequest
from inkwell.memory.space import Space
from inkwell.memory.writing import Target, Writing, require_current
from inkwell.store.decode import revision_of
from inkwell.store.deeds import Deed
from inkwell.store.durable import Step
from inkwell.store.encode import encode

_MOST_LOOKS = 4


class _Whereabouts(TypedDict, total=False):
    previous_id: str
    space: str
    previous_space: str


class Outcome(Changed, _Whereabouts):
    pass


class Remembered(Outcome, Advice):
    pass


def remember(space: Space, request: AmendRequest, writer: Writer) -> Remembered:
    memory = space.memory
    if not (request.entry_type or request.entry_id) and memory.schema_file.load().rule(PLAIN_TYPE):
        request = request.model_copy(update={"entry_type": PLAIN_TYPE})
    with offering_hubs(space):
        for _ in range(_MOST_LOOKS - 1):
            with suppress(OutdatedLook):
                return memory.write(write_entry, request, space.read(_look, request), writer=writer)
        return memory.write(
            write_entry, request, replace(space.read(_look, request), final=True), writer=writer
        )


def _look(reading: Reading, request: AmendRequest) -> Look:
    catalog = reading.catalog
    target_id = request.entry_id or (None if request.force else _namesake(catalog, request))
    stored = catalog.get(target_id) if target_id else None
    if target_id and not stored:  # the lock's holder finds its file, or refuses the call
        return Look(Likeness())
    draft = draft_of(request, stored.entry if stored else None, "")
    foreigners = named_elsewhere(reading, draft)
    return Look(find_likeness(reading, draft, foreigners), target_id or "", catalog.last_row(), foreigners)


def write_entry(writing: Writing, request: AmendRequest, look: Look) -> Remembered:
    schema = writing.schema_file.load()
    check_type(schema, request)
    _refuse_a_repeat(writing, request.fixed_id())
    target = _find_target(writing, request)
    entry = draft_of(request, target.entry if target else None, writing.author)
    refuses_twins = target is None and not request.force
    with writing.index.reading() as catalog:
        if target:
            require_current(catalog, target.stored, request.if_revision)
        check_times(catalog, request, entry, target)
        gaps = check_schema(catalog, schema, entry, target, look.foreigners)
        look.check(catalog, entry, target.entry.id if target else "", for_twins=refuses_twins)
        advice = advise(catalog, schema, entry, gaps, look.likeness, look.foreigners)
    if refuses_twins:
        look.likeness.refuse_a_twin(superseding=request.supersede)
    data = _write(writing, entry, target)
    outcome: Outcome = {
        "id": entry.id,
        "title": entry.title,
        "action": "created" if target is None else "superseded" if request.supersede else "updated",
        "revision": revision_of(data),
    }
    if outcome["action"] == "superseded":
        outcome["previous_id"] = entry.supersedes
    remembered: Remembered = {**outcome, **advice}
    warnings = _surprises(request, target.entry, entry) if target else []
    if target and not request.entry_id:
        warnings += _overwritten(target.entry, entry, writing.author)
    return warned(remembered, [*warnings, *_ending(request, entry)])


def _refuse_a_repeat(writing: Writing, entry_id: str) -> None:
    if not entry_id:
        return
    with writing.index.reading() as catalog:
        head = catalog.get(catalog.head(entry_id))
    if head:
        raise Conflict(f"This draft is stored already, as {head.entry.id}.", current_id=head.entry.id)
    if next(writing.history.moments(entry_id), None):
        raise Conflict(
            "This draft was stored, and its entry has since gone. Pass another draft_id.", id=entry_id
        )


def _overwritten(old: Entry, entry: Entry, writer: str) -> list[str]:
    """Whoever gives only a title may not know that a colleague has used it."""
    if old.id != entry.id or old.author in ("", writer) or old.content == entry.content:
        return []
    when = f" on {old.known_since:%Y-%m-%d}" if old.known_since else ""
    return [
        f"This overwrote the entry of the same title that {old.author} wrote{when}. Its text is kept: "
        f"recall with history=true shows it, and `inkwell undo {old.id}` or the dashboard brings it back. "
        "For a fact that has changed, pass supersede=true; for another fact, force=true."
    ]


def _ending(request: AmendRequest, entry: Entry) -> list[str]:
    if entry.valid_until and entry.has_expired(now()):
        return [
            Worded(
                f"Its valid_until, {iso(entry.valid_until)}, has passed, so search leaves it out. "
                'If it holds, pass its entry_id with a later valid_until, or with "".',
                for_people="Its last day has passed, so search leaves it out.",
            )
        ]
    if entry.valid_until and request.supersede and request.valid_until is None:
        return [f'The new version keeps valid_until, {iso(entry.valid_until)}. Pass another, or "" for none.']
    return []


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


def _write(writing: Writing, entry: Entry, target: Target | None) -> bytes:
    steps: list[Step]
    if target and target.entry.id == entry.id:
        if entry == target.entry:
            return target.data
        own = writing.rewriting(target, entry)
        kept = writing.history.keeping(entry.id, target.data)
        steps = [*kept, own]
        if writing.author != entry.author:  # otherwise the new text says who wrote it
            steps.append(writing.history.recording(entry.id, Deed(action="updated", by=writing.author), kept))
    else:
        # A fact keeps its names. Its other properties may be what has changed.
        aliases = aliases_in(target.stored.properties) if target else []
        # The successor goes first: its `supersedes` alone retires the old version.
        own = writing.creating(f"{entry.id}.md", encode(entry, aliases=aliases))
        steps = [own]
        if target:
            steps.append(writing.rewriting(target, target.entry.followed_by(entry.id)))
    writing.commit(steps)
    return own.new or b""
