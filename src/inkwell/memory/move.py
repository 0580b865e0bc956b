"""Moves an entry to another space, with its id. Only its present text goes: its past was written for others."""

from dataclasses import dataclass, replace
from datetime import datetime

from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, InvalidArgument
from inkwell.domain.quota import Writer
from inkwell.domain.request import warned
from inkwell.domain.secrets import refuse_secrets
from inkwell.domain.times import after
from inkwell.domain.wording import Worded
from inkwell.index.scope import CURRENT
from inkwell.memory.advice import advise
from inkwell.memory.chain_notes import with_chain_of
from inkwell.memory.draft import (
    check_schema,
    check_times,
    check_type,
    draft_of,
    named_elsewhere,
    offering_hubs,
)
from inkwell.memory.forget import move_to_history
from inkwell.memory.likeness import find_likeness
from inkwell.memory.look import Look
from inkwell.memory.reading import Reading
from inkwell.memory.remember import Outcome, Remembered
from inkwell.memory.requests import AmendRequest
from inkwell.memory.space import Space
from inkwell.memory.writing import Target, Writing, require_current, require_revision
from inkwell.store.decode import revision_of
from inkwell.store.deeds import Action, Deed
from inkwell.store.encode import encode
from inkwell.store.encoding import decode_text
from inkwell.store.failures import partly_done
from inkwell.store.history import Moment


@dataclass(frozen=True, slots=True)
class Side:
    space: Space
    writer: Writer


def move(source: Side, destination: Side, request: AmendRequest) -> Remembered:
    """One lock at a time, the destination's first. A move that is cut short leaves two copies, and can be repeated."""
    if request.supersede:
        raise InvalidArgument(
            f"That entry is in the space {source.space.name}. Supersede it there, or move it, one call for each.",
            argument="space",
        )
    leaving = source.space.memory.write(_as_it_is, request, writer=source.writer)
    entry = draft_of(request, _without_its_past(leaving.entry), destination.writer.author)
    with offering_hubs(destination.space):
        look = destination.space.read(_look, entry)
        data = encode(entry, leaving.data, leaving.stored.path)
        if not destination.space.memory.allow_secrets:
            refuse_secrets(entry=decode_text(data))
        reply = destination.space.memory.write(_arrive, request, entry, data, look, writer=destination.writer)
    with partly_done(
        f"The entry is now in {destination.space.name}, but it is still in {source.space.name} too."
    ):
        stranded = source.space.memory.write(_leave, leaving, writer=source.writer)
    reply["previous_space"] = source.space.name
    if stranded and destination.space.circle <= source.space.circle:
        note = Worded(
            f"Entries of {source.space.name} still point at it ({stranded}), and not all their readers can follow.",
            for_people=f"Entries of {source.space.name} still link to it, and not all their readers can follow.",
        )
        return warned(reply, [note])
    return reply


def is_half_moved(reading: Reading, entry_id: str) -> bool:
    """Whether it has only just come from another space, and has left none since."""
    last = next(reading.history.moments(entry_id), None)
    if not (last and _is(last, "moved_in")):
        return False
    # Its copy there may have been brought back, and is then that space's own.
    return not any(left for _, left in reading.space.ask_others(_has_left_since, entry_id, last.at))


def was_moved_out(reading: Reading, entry_id: str) -> bool:
    last = next(reading.history.moments(entry_id), None)
    return bool(last and _is(last, "moved_out") and not reading.catalog.summaries([entry_id]))


def _has_left_since(reading: Reading, entry_id: str, since: datetime) -> bool:
    return any(one.at >= since and _is(one, "moved_out") for one in reading.history.moments(entry_id))


def _is(moment: Moment, action: Action) -> bool:
    return bool(moment.deed and moment.deed.action == action)


def _as_it_is(writing: Writing, request: AmendRequest) -> Target:
    target = writing.existing(request.entry_id or "")
    with writing.index.reading() as catalog:
        require_current(catalog, target.stored, request.if_revision)
    return target


def _without_its_past(entry: Entry) -> Entry:
    """The ids of its versions and its pairs belong to the space that it leaves. This one learns of it only now."""
    moment = after(entry.recorded_at)
    alone = with_chain_of(Entry("", "", ""), entry)
    return replace(
        alone,
        valid_at=entry.valid_at or entry.recorded_at or moment,
        recorded_at=moment,
        both_hold=(),
        both_hold_for="",
    )


def _look(reading: Reading, entry: Entry) -> Look:
    foreigners = named_elsewhere(reading, entry)
    return Look(find_likeness(reading, entry, foreigners), foreigners=foreigners)


def _arrive(writing: Writing, request: AmendRequest, entry: Entry, data: bytes, look: Look) -> Remembered:
    schema = writing.schema_file.load()
    check_type(schema, request.model_copy(update={"entry_type": entry.type}))
    with writing.index.reading() as catalog:
        check_times(catalog, request, entry, None)
        gaps = check_schema(catalog, schema, entry, None, look.foreigners)
        advice = advise(catalog, schema, entry, gaps, look.likeness, look.foreigners)
        there, head = catalog.get(entry.id), catalog.head(entry.id)
    path = f"{entry.id}.md"
    if head != entry.id or not (_is_copy(there.entry, entry) if there else writing.files.is_free(path)):
        raise Conflict(
            f"That space has another text or a later version under the id {entry.id}. Compare the two.",
            for_people="Nothing was moved. That space has its own copy of this entry, with another text. "
            "Delete one of the two first.",
        )
    if not there:
        record = writing.history.recording(entry.id, Deed(action="moved_in", by=writing.author))
        writing.commit([writing.creating(path, data), record])
    revision = there.revision if there else revision_of(data)
    moved: Remembered = {
        **Outcome(id=entry.id, title=entry.title, action="moved", revision=revision),
        **advice,
    }
    return moved


def _is_copy(arrived: Entry, entry: Entry) -> bool:
    """Each attempt at a move sets the times anew."""
    return arrived == replace(entry, recorded_at=arrived.recorded_at, valid_at=arrived.valid_at)


def _leave(writing: Writing, leaving: Target) -> int:
    """Returns how many entries still point at it."""
    target = writing.existing(leaving.entry.id)
    require_revision(target.stored, leaving.stored.revision)
    with writing.index.reading() as catalog:
        names = catalog.chain(target.entry.id)
        pointing = [source for source, _ in catalog.links_to(names, CURRENT)] + catalog.members(
            names, CURRENT
        )
    move_to_history(writing, target, "moved_out")
    return len({source.id for source in pointing} - {target.entry.id})
