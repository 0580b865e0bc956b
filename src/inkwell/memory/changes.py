"""What has been done in a memory lately, by whom, and the call that takes each back."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Literal

from typing_extensions import TypedDict

from inkwell.domain.entry import Entry
from inkwell.domain.links import find_links
from inkwell.domain.schema import Schema
from inkwell.domain.text import fold
from inkwell.domain.times import iso
from inkwell.domain.versions import micros
from inkwell.memory.events import Event, Happening, Wording, events_of
from inkwell.memory.past import past_texts
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named
from inkwell.memory.requests import ChangesRequest
from inkwell.memory.resolve import RETIRING, Case
from inkwell.memory.timeline import Text, gone_of, text_of
from inkwell.memory.titles import names_of
from inkwell.store.failures import storage_errors

_USUAL_PERIOD = timedelta(days=30)
_MOST_ENTRIES = 5000  # whose past is read for one reply
_LONGEST_TEXT = 8000
# No file is at this revision, so once the entry is back a second call fails, and undoes no edit.
_STILL_FORGOTTEN = "forgotten"


class ShownText(Text):
    content_truncated: bool


class WayBack(TypedDict):
    operation: Literal["undo", "forget", "reinstate", "resolve"]
    arguments: dict[str, str | bool]


class Change(Event):
    title: str | None  # None once it is purged
    other_title: str | None
    texts: dict[str, ShownText]  # "before" and "after", as far as it has them
    undo: WayBack | None


class Changes(TypedDict):
    since: str
    count: int
    changes: list[Change]
    truncated: bool
    names: dict[str, Named]


def changes(reading: Reading, request: ChangesRequest) -> Changes:
    end = min(reading.catalog.now, request.until or reading.catalog.now)
    since = request.since or end - min(_USUAL_PERIOD, end - datetime.min.replace(tzinfo=UTC))
    touched = _touched(reading, micros(since))
    found: dict[str, Happening] = {}
    for moment, entry_id in touched[:_MOST_ENTRIES]:
        if len(found) > request.limit:
            found = dict(
                sorted(found.items(), key=lambda item: item[1].at, reverse=True)[: request.limit + 1]
            )
            if moment <= micros(min(one.at for one in found.values())):
                break
        found |= {str(one.event): one for one in _wanted(reading, entry_id, since, request)}
    latest = sorted(found.values(), key=lambda one: (one.at, one.event["id"]), reverse=True)
    shown = [_change(reading, one) for one in latest[: request.limit]]
    return {
        "since": iso(since),
        "count": len(shown),
        "changes": shown,
        "truncated": len(latest) > request.limit or len(touched) > _MOST_ENTRIES,
        "names": names_of(
            reading, mentioned([text for change in shown for text in change["texts"].values()])
        ),
    }


def shown_text(schema: Schema, entry: Entry, revision: str) -> ShownText:
    text = text_of(schema, entry, revision)
    text["content"] = entry.content[:_LONGEST_TEXT]
    return {**text, "content_truncated": len(entry.content) > _LONGEST_TEXT}


def mentioned(texts: list[ShownText]) -> set[str]:
    hubs = {hub for text in texts for hub in text["part_of"]}
    return hubs | {link.target for text in texts for link in find_links(text["content"])}


def _touched(reading: Reading, since: int) -> list[tuple[int, str]]:
    """The entries that anything was done to, forgotten ones too, each with the last time; newest first."""
    with storage_errors("read the history/ folder"):
        gone = gone_of(reading, reading.history.ids())
        forgotten = [(micros(reading.history.last_moment(id_)), id_) for id_ in gone]
    present = reading.catalog.last_touched(since, _MOST_ENTRIES + 1)
    return sorted((one for one in present + forgotten if one[0] >= since), reverse=True)


def _wanted(reading: Reading, entry_id: str, since: datetime, request: ChangesRequest) -> Iterator[Happening]:
    count = 0
    for one in takewhile(lambda one: one.at >= since, events_of(reading, [entry_id])):
        by_them = not request.author or fold(request.author) == fold(one.event["by"] or "")
        if by_them and one.at <= (request.until or one.at):
            yield one
            if (count := count + 1) > request.limit:
                return


def _change(reading: Reading, happening: Happening) -> Change:
    event, before, after = happening.event, happening.before, happening.after
    own, other = _last_text(reading, event["id"]), _last_text(reading, event.get("other_id", ""))
    if event["action"] == "reinstated" or event.get("verdict") in RETIRING:
        before, after = other, own
    named = after or before or own
    texts = {
        side: shown_text(reading.schema, *wording)
        for side, wording in (("before", before), ("after", after))
        if wording
    }
    change: Change = {
        **event,
        "title": named.entry.title if own and named else None,
        "other_title": other.entry.title if other else None,
        "texts": texts,
        "undo": _way_back(reading, happening),
    }
    change["at"] = iso(happening.at)
    return change


def _last_text(reading: Reading, entry_id: str) -> Wording | None:
    if stored := reading.catalog.get(entry_id):
        return Wording(stored.entry, stored.revision)
    past = next(past_texts(reading.history, entry_id), None) if entry_id else None
    return Wording(past.entry, past.revision) if past else None


def _way_back(reading: Reading, happening: Happening) -> WayBack | None:
    """Only while nothing has been built on it. Each call names the state that it expects."""
    event, catalog = happening.event, reading.catalog
    entry_id, action, other_id = event["id"], event["action"], event.get("other_id", "")
    stored = catalog.get(entry_id)
    if action == "resolved":
        return _taking_back(reading, happening)
    edits = (one.event for one in events_of(reading, [entry_id]) if "verdict" not in one.event)
    if next(edits, None) != event:
        return None
    if action == "forgotten":
        return {"operation": "undo", "arguments": {"entry_id": entry_id, "if_revision": _STILL_FORGOTTEN}}
    if not (stored and stored.current):
        return None
    arguments: dict[str, str | bool] = {"entry_id": entry_id, "if_revision": stored.revision}
    if action in ("updated", "restored") and "before" in event:
        return {"operation": "undo", "arguments": arguments | {"revision": event["before"]}}
    retired_into_it = {older for older, newer in catalog.successions([entry_id]) if newer == entry_id}
    if action != "brought_back" and retired_into_it - {other_id}:
        return None  # forgetting a verdict's winner would leave neither fact current
    if action == "superseded" and (previous := catalog.get(other_id)) and not previous.current:
        arguments = {"entry_id": other_id, "in_place_of": entry_id, "if_other_revision": stored.revision}
        return {"operation": "reinstate", "arguments": arguments}
    if action in ("created", "superseded", "brought_back"):
        return {"operation": "forget", "arguments": arguments}
    return None


def _taking_back(reading: Reading, happening: Happening) -> WayBack | None:
    event = happening.event
    if "verdict" not in event:
        return None
    case = Case(event["verdict"], event["id"], event.get("other_id", ""))
    moments = reading.history.moments(case.ids[-1])
    last = next((moment.at for moment in moments if moment.deed and Case.of(moment.deed) == case), None)
    if last != happening.at or not case.stands(reading.catalog):
        return None
    arguments: dict[str, str | bool] = {"entry_id": case.entry_id, "verdict": case.verdict, "undo": True}
    if case.other_id:
        arguments["other_id"] = case.other_id
    elif stored := reading.catalog.get(case.entry_id):  # a second click would take back the one before
        arguments["if_revision"] = stored.revision
    return {"operation": "resolve", "arguments": arguments}
