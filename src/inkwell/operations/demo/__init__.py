"""A made-up memory with something to see in every view, a few flaws for `doctor` included."""

import json
import random
import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from importlib.resources import files
from typing import Any

from typing_extensions import TypedDict

from inkwell.domain.access import Access
from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, SchemaViolation
from inkwell.domain.ids import derived_id
from inkwell.domain.request import NoArguments
from inkwell.domain.roles import WRITER
from inkwell.domain.text import normal_tags
from inkwell.domain.times import now
from inkwell.memory.forget import forget
from inkwell.memory.requests import ForgetRequest
from inkwell.memory.writing import Writing
from inkwell.operations.declaration import operation
from inkwell.operations.dispatcher import MemoryCall
from inkwell.store.durable import Step
from inkwell.store.encode import encode
from inkwell.usage.call import Call

Row = Mapping[str, Any]


class Filled(TypedDict):
    success: bool
    entries: int
    folder: str


@operation(WRITER, counts_as="import")
def demo(call: MemoryCall, request: NoArguments) -> Filled:
    """Fill an empty memory with a made-up example."""
    example = json.loads(files(__name__).joinpath("example.json").read_text("utf-8"))
    memory, rows = call.memory, example["entries"]
    if missing := sorted({row["type"] for row in rows if not memory.schema_file.load().rule(row["type"])}):
        raise SchemaViolation(
            f"The demo uses types that this memory's schema lacks: {', '.join(missing)}. "
            "Give it a new folder with --data-path, or a new team."
        )
    memory.write(_write, rows, writer=call.access.writer)
    for row in rows:
        if row.get("forgotten"):
            memory.write(forget, ForgetRequest(entry_id=_id(row["key"])))
    call.record.change = "imported"
    for made_up in _calls(call.access, rows, example["misses"]):
        call.usage.record(made_up)
    count = memory.read(lambda reading: reading.catalog.size().entries)
    return {"success": True, "entries": count, "folder": str(memory.folder)}


def _write(writing: Writing, rows: list[Row]) -> None:
    if writing.files.scan().stamps:
        raise Conflict(
            "This memory is not empty, and the demo must not mix with real entries. "
            "Give it a new folder with --data-path, or a new team."
        )
    older = {row["superseded_by"]: row["key"] for row in rows if "superseded_by" in row}
    steps: list[Step] = []
    for row in rows:
        entry = _entry(row, older)
        if "earlier_content" in row:
            earlier = _entry({**row, "content": row["earlier_content"]}, older)
            steps += writing.history.keeping(entry.id, encode(earlier))
        steps.append(writing.creating(f"{entry.id}.md", encode(entry)))
    writing.commit(steps, in_order=False)


def _entry(row: Row, older: Mapping[str, str]) -> Entry:
    written = (now() - timedelta(days=row["days_ago"])).replace(hour=9, minute=30, second=0, microsecond=0)
    return Entry(
        id=_id(row["key"]),
        title=row["title"],
        content=re.sub(r"kb://([\w-]+)", lambda link: f"kb://{_id(link[1])}", row["content"]),
        tags=normal_tags(row["tags"]),
        type=row["type"],
        resource=row.get("resource", ""),
        part_of=tuple(map(_id, row.get("part_of", ()))),
        author=row["author"],
        valid_at=written,
        recorded_at=written,
        supersedes=_id(older.get(row["key"], "")),
        superseded_by=_id(row.get("superseded_by", "")),
    )


def _id(key: str) -> str:
    return key and derived_id(f"inkwell-demo:{key}")


def _calls(access: Access, rows: list[Row], misses: list[Row]) -> Iterator[Call]:
    """Thirty days of a team that works on weekdays and asks more as time goes on."""
    chance = random.Random(0)
    days = [now() - timedelta(days=ago) for ago in range(30)]
    busyness = [(45 - ago) * (1 if day.weekday() < 5 else 0.15) for ago, day in enumerate(days)]

    def calls(count: int, tool: str, **details: Any) -> Iterator[Call]:
        return (Call(day, access, tool, 0.004, **details) for day in chance.choices(days, busyness, k=count))

    for row in rows:
        yield from calls(row["recalls"], "recall", entry_id=_id(row["key"]))
        yield from calls(row["hits"], "search", returned_ids=(_id(row["key"]),))
    weak_hits = (_id(rows[0]["key"]),)
    for miss in misses:
        yield from calls(
            miss["count"], "search", query=miss["query"], returned_ids=weak_hits, low_confidence=True
        )
    yield from calls(len(rows), "remember")
    yield from calls(len(rows) // 2, "list")
