"""Turns notes into entry files: gives them ids, places them, and resolves their links."""

import time
from dataclasses import replace

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.schema import Schema
from inkwell.index.activity import Progress
from inkwell.memory.memory import Memory
from inkwell.store.decode import revision_of
from inkwell.store.encode import encode
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import UNSETTLED, FileContents
from inkwell.store.ledger import Receipt
from inkwell.transfer.landing import Incoming, holds_a_secret
from inkwell.transfer.linking import Linker, Names
from inkwell.transfer.notes import Note
from inkwell.transfer.placing import placed
from inkwell.transfer.report import Report
from inkwell.transfer.source_path import with_source_path


def storable(notes: list[Note], memory: Memory, report: Report) -> list[Note]:
    """Decided before any link is made, so that none leads to a note that was left."""
    kept: list[Note] = []
    by_id: dict[str, Note] = {}
    keys: set[str] = set()
    for note in notes:
        entry = note.entry
        stated = [part for relation in note.relations for part in (relation.type, relation.target)]
        text = "\n".join([entry.title, entry.content, note.original, note.raw, *stated])
        if holds_a_secret(memory, text, note.where, report):
            continue
        first = by_id.setdefault(entry.id or note.key, note)
        if first is not note and first.entry.content == entry.content:
            report.leave(note.where, "repeated", f"It repeats {first.where}.")
            continue
        if first is not note:  # a copy that went its own way
            note.entry = replace(entry, id="")
        while note.key in keys:
            note.key += "+"
        keys.add(note.key)
        kept.append(note)
    return kept


def convert(
    notes: list[Note], receipts: list[Receipt], schema: Schema, report: Report, progress: Progress
) -> list[Incoming]:
    for note, receipt in zip(notes, receipts, strict=True):
        note.entry = replace(note.entry, id=receipt.id)
    names = Names(notes)
    items = []
    for done, (note, receipt) in enumerate(zip(notes, receipts, strict=True), 1):
        entry = placed(Linker(note, names, schema, report).entry(), receipt, schema, note.where, report)
        path = f"{entry.id}.md"
        try:
            data = encode(entry, note.original.encode() or None, path)
            data = with_source_path(data, note.source_path)
        except (InvalidArgument, Unreadable) as error:
            cause = str(error).partition("by hand. ")[2] or str(error)
            report.leave(note.where, "unreadable", f"It cannot be stored as an entry. {cause}")
            continue
        file = FileContents(data, UNSETTLED, note.modified or time.time())
        written = receipt._replace(revision=revision_of(data))
        items.append(Incoming(note.where, written, entry, {path: file}, path_added=bool(note.source_path)))
        progress("Linking", done, len(notes))
    return items
