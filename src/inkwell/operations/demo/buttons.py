"""Loading the example into a team's real memory, and taking it out again before real work starts."""

import re
from collections.abc import Iterator

from typing_extensions import TypedDict

from inkwell.domain.entry import Entry
from inkwell.domain.request import NoArguments
from inkwell.domain.roles import READER, WRITER
from inkwell.index.catalog import Catalog
from inkwell.memory.forget import purge
from inkwell.memory.past import past_texts
from inkwell.memory.writing import Writing
from inkwell.operations.declaration import operation
from inkwell.operations.demo import demo
from inkwell.operations.demo.rows import Row, entry_of, id_of, the_example
from inkwell.operations.dispatcher import MemoryCall
from inkwell.store.history import History

_LINK_TARGET = re.compile(r"kb://[\w-]+")


class Example(TypedDict):
    entries: int  # of the example, whose words nobody has changed


@operation(READER, "GET /api/example", counts_as="")
def example(call: MemoryCall, request: NoArguments) -> Example:
    """Say how many entries of the made-up example the memory holds."""
    served = call.memory.read(lambda reading: list(_served(reading.catalog, reading.history)))
    return {"entries": len(served)}


@operation(WRITER, "POST /api/example", counts_as="import")
def load_example(call: MemoryCall, request: NoArguments) -> Example:
    """Fill an empty memory with the made-up example, unless it is there already."""
    if not example.handler(call, request)["entries"]:
        demo.handler(call, request)
    return example.handler(call, request)


@operation(WRITER, "DELETE /api/example", counts_as="forget")
def remove_example(call: MemoryCall, request: NoArguments) -> Example:
    """Erase the made-up example and its usage. Entries whose words were changed stay."""
    if call.memory.write(_erase, writer=call.access.writer):
        call.record.change, call.record.detail = "purged", "the made-up example"
        call.usage.store().discard_made_up(
            call.access.team_id,
            entry_ids=[id_of(row["key"]) for row in the_example()["entries"]],
            queries=[miss["query"] for miss in the_example()["misses"]],
        )
    return {"entries": 0}


def _erase(writing: Writing) -> bool:
    """Returns whether any of the example was there."""
    writing.live.indexer.refresh(writing.index, None)  # an edit made by hand a moment ago counts
    with writing.index.reading() as catalog:
        present = list(_served(catalog, writing.history))
        absent = [row for row in the_example()["entries"] if not catalog.files_of(id_of(row["key"]))]
    deleted = [id_of(row["key"]) for row in absent if _was_deleted_unchanged(writing, row)]
    if deleted or present:
        purge(writing, [*deleted, *present], present)
    return bool(deleted or present)


def _served(catalog: Catalog, history: History) -> Iterator[str]:
    """The ids of the example's entries that nobody has changed."""
    for row in the_example()["entries"]:
        stored = catalog.get(id_of(row["key"]))
        # Erasing takes the earlier texts too, and any other file with the id.
        if stored and len(catalog.files_of(stored.entry.id)) == 1:
            earlier = (text.entry for text in past_texts(history, stored.entry.id))
            if all(_is_unchanged(row, entry) for entry in (stored.entry, *earlier)):
                yield stored.entry.id


def _was_deleted_unchanged(writing: Writing, row: Row) -> bool:
    texts = list(past_texts(writing.history, id_of(row["key"])))
    return bool(texts) and all(_is_unchanged(row, text.entry) for text in texts)


def _is_unchanged(row: Row, entry: Entry) -> bool:
    """Verdicts, Retarget and Restore are there to be tried, and write nothing of the visitor's own."""
    texts = [row, {**row, **row.get("edit", {}).get("before", {})}]
    return any(_words(entry) == _words(entry_of(text, {})) for text in texts)


def _words(entry: Entry) -> tuple[object, ...]:
    text = _LINK_TARGET.sub("", f"{entry.title} {entry.content}").split()
    return text, entry.tags, entry.type, entry.resource, entry.asked_as
