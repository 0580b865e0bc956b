"""Entities and relations, as the MCP reference memory server keeps them. An entity becomes one entry."""

from collections.abc import Sequence
from dataclasses import replace

from inkwell.domain import limits
from inkwell.domain.entry import Entry
from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt, one_line
from inkwell.transfer.json_records import Record
from inkwell.transfer.notes import Note, Relation
from inkwell.transfer.report import Report


def is_graph_record(record: Record) -> bool:
    return _is_entity(record) or bool(_relation(record))


def read_graph(records: Sequence[Record], report: Report) -> list[Note]:
    notes: dict[str, Note] = {}
    observations: dict[str, list[str]] = {}

    def note_of(name: str, record: Record) -> Note:
        entry = Entry(
            "", excerpt(name, limits.TITLE_CHARS - 1), "", type=one_line(record.text("entitytype")).lower()
        )
        return notes.setdefault(name, Note(record.where, name, entry, raw=record.text("entitytype")))

    for record in filter(_is_entity, records):
        name = one_line(record.text("name"))
        note_of(name, record)
        observations.setdefault(name, []).extend(record.texts("observations"))
    for record in records:
        if stated := _relation(record):
            # A relation is a fact too, so one whose subject was never created still gets an entry.
            if observations and stated[0] not in notes:
                reason = f"No entity is called {excerpt(redact(stated[0]))!r}, so an entry was made for its relations."
                report.warn(record.where, "unknown_entity", reason)
            note_of(stated[0], record).relations.append(stated[1])
    for name, facts in observations.items():
        bullets = ("- " + fact.replace("\n", "\n  ") for fact in dict.fromkeys(facts))
        notes[name].entry = replace(notes[name].entry, content="\n".join(bullets))
    return list(notes.values())


def _is_entity(record: Record) -> bool:
    declared = (
        record.text("type").lower() == "entity" or {"entitytype", "observations"} & record.fields.keys()
    )
    return bool(declared and record.text("name"))


def _relation(record: Record) -> tuple[str, Relation] | None:
    """Mem0's graph has the same under other keys."""
    subject, target = record.text("from", "source"), record.text("to", "target", "destination")
    if not subject or not target or record.text("memory"):
        return None
    return one_line(subject), Relation(record.text("relationtype", "relationship"), one_line(target))
