"""A made-up memory with something to see in every view, a few flaws for `doctor` included."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from typing_extensions import TypedDict

from inkwell.domain.access import Access
from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, SchemaViolation
from inkwell.domain.request import NoArguments
from inkwell.domain.roles import WRITER
from inkwell.domain.times import now
from inkwell.memory import verdicts
from inkwell.memory.forget import forget
from inkwell.memory.requests import ForgetRequest
from inkwell.memory.resolve import Case
from inkwell.memory.writing import Writing
from inkwell.operations.declaration import operation
from inkwell.operations.demo.rows import Row, entry_of, id_of, on, the_example
from inkwell.operations.dispatcher import MemoryCall
from inkwell.store.deeds import Deed
from inkwell.store.durable import Step
from inkwell.store.encode import encode
from inkwell.usage.call import Call

_DAYS_OF_USAGE = 29


class Filled(TypedDict):
    success: bool
    entries: int
    folder: str


@operation(WRITER, counts_as="import")
def demo(call: MemoryCall, request: NoArguments) -> Filled:
    """Fill an empty memory with a made-up example."""
    example = the_example()
    memory, schema = call.memory, call.memory.schema_file.load()
    # A schema copied from an earlier release has no `fact`, and gets the rest of the example.
    rows = [row for row in example["entries"] if row["type"] != "fact" or schema.rule("fact")]
    judged = [one for one in example["verdicts"] if any(row["key"] == one["entry"] for row in rows)]
    if missing := sorted({row["type"] for row in rows if not schema.rule(row["type"])}):
        raise SchemaViolation(
            f"The demo uses types that this memory's schema lacks: {', '.join(missing)}. "
            "Give it a new folder with --data-path, or a new team.",
            reason="types_missing",
        )
    memory.write(_write, rows, judged, writer=call.access.writer)
    for row in rows:
        if row.get("forgotten"):
            writer = replace(call.access.writer, author=row["forgotten"]["by"])
            memory.write(forget, ForgetRequest(entry_id=id_of(row["key"])), writer=writer)
    call.record.change = "imported"
    for made_up in _calls(call.access, rows, example["misses"]):
        call.usage.record(made_up)
    count = memory.read(lambda reading: reading.catalog.size().entries)
    return {"success": True, "entries": count, "folder": str(memory.folder)}


def _write(writing: Writing, rows: list[Row], judged: list[Row]) -> None:
    if writing.files.scan().stamps:
        raise Conflict(
            "This memory is not empty, and the demo must not mix with real entries. "
            "Give it a new folder with --data-path, or a new team.",
            reason="not_empty",
        )
    older = {row["superseded_by"]: row["key"] for row in rows if "superseded_by" in row}
    entries = {id_of(row["key"]): entry_of(row, older) for row in rows}
    history = writing.history
    steps: list[Step] = []
    for row in rows:
        if edit := row.get("edit"):
            earlier = entry_of({**row, **edit["before"]}, older)
            kept = history.keeping(earlier.id, encode(earlier), at=on(edit["days_ago"], time(14, 10)))
            steps += [*kept, history.recording(earlier.id, Deed(action="updated", by=edit["by"]), kept)]
    for row in judged:
        case = Case(row["verdict"], id_of(row["entry"]), id_of(row.get("other", "")))
        at = on(row["days_ago"], time(16, 45))
        deed = case.deed("resolved", row["by"])
        entries |= {entry.id: entry for entry in _judged(entries, deed, at)}
        steps += [history.recording(id_, deed, at=at) for id_ in case.ids]
    steps += [writing.creating(f"{entry.id}.md", encode(entry)) for entry in entries.values()]
    writing.commit(steps, in_order=False)


def _judged(entries: Mapping[str, Entry], deed: Deed, at: datetime) -> list[Entry]:
    """What `resolve` would write, had it been called then."""
    entry = entries[deed.entry_id]
    if deed.verdict == "still_holds":
        return [replace(entry, confirmed_at=at, confirmed_by=deed.by)]
    other = entries[deed.other_id]
    if deed.verdict == "both_hold":
        return [verdicts.beside(entry, other.id, holds=True), verdicts.beside(other, entry.id, holds=True)]
    return [verdicts.retired(other, deed, at)]


def _calls(access: Access, rows: list[Row], misses: list[Row]) -> Iterator[Call]:
    """A month of a team that works on weekdays and asks more as time goes on."""
    chance = random.Random(0)
    days = [now() - timedelta(days=ago) for ago in range(1, _DAYS_OF_USAGE + 1)]
    busyness = [(45 - ago) * (1 if day.weekday() < 5 else 0.15) for ago, day in enumerate(days)]

    def calls(count: int, tool: str, **details: Any) -> Iterator[Call]:
        for day in chance.choices(days, busyness, k=count):
            yield Call(day, access, tool, 0.004, made_up=True, **details)

    for row in rows:
        yield from calls(row["recalls"], "recall", entry_id=id_of(row["key"]))
        yield from calls(row["hits"], "search", returned_ids=(id_of(row["key"]),))
    weak_hits = (id_of(rows[0]["key"]),)
    for miss in misses:
        yield from calls(
            miss["count"], "search", query=miss["query"], returned_ids=weak_hits, low_confidence=True
        )
    yield from calls(len(rows), "remember")
    yield from calls(len(rows) // 2, "list")
