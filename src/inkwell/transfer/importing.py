"""`import`: recognises a source, reads it, and lands what it holds. The source is only ever read."""

import os
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from inkwell.domain.errors import InvalidArgument, InvalidSchema
from inkwell.domain.ids import new_id, parse_id
from inkwell.domain.quota import Writer
from inkwell.domain.request import Request, about
from inkwell.domain.schema import parse_schema
from inkwell.index.activity import Progress, no_progress
from inkwell.memory.memory import Memory
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.ledger import FROM_ARCHIVE, Ledger
from inkwell.transfer.archive import MANIFEST, SCHEMA, Member, folder_members, unpacked_manifest
from inkwell.transfer.conversion import convert, storable
from inkwell.transfer.identity import identify
from inkwell.transfer.joining import join_hubs
from inkwell.transfer.json_sources import json_notes
from inkwell.transfer.landing import Incoming, Landing
from inkwell.transfer.markdown_folder import SUFFIXES, read_markdown
from inkwell.transfer.markdown_zip import read_zip
from inkwell.transfer.mending import mend_trimmed
from inkwell.transfer.notes import Note
from inkwell.transfer.orphans import with_orphans
from inkwell.transfer.placing import Placement, make_hub, place_unpacked, placement
from inkwell.transfer.report import Imported, Report
from inkwell.transfer.tar_stream import is_tar
from inkwell.transfer.unpacking import Unpacked, archive_members, unpack

_ACCEPTED = (
    "Import takes a folder or ZIP file of Markdown notes, the reference memory server's JSONL file, "
    "a JSON export of Mem0 or mcp-memory-service, or an archive from `inkwell export`."
)


class ImportRequest(Request):
    source: Path
    hub: Annotated[
        str, about("Make the entries part of this hub: its id, title or repository. A missing one is made")
    ] = ""
    entry_type: Annotated[str, about("The type for notes that have none of the schema's")] = ""
    dry_run: Annotated[bool, about("Say what would happen, and write nothing")] = False
    revive: Annotated[bool, about("Also bring back notes whose entries were forgotten here")] = False


def import_source(
    memory: Memory, request: ImportRequest, writer: Writer, progress: Progress = no_progress
) -> Imported:
    source, folder = request.source.resolve(), memory.folder.resolve()
    if source == folder or source.is_relative_to(folder / "entries"):
        raise InvalidArgument("That is part of this memory already. Files under entries/ need no import.")
    report = Report()
    landing = Landing(memory, writer, Ledger(memory.folder), report, request.dry_run, request.revive)
    try:
        members = _own_export(source, report, progress)
        notes = _notes(source, folder, report, progress) if members is None else []
    except OSError as error:
        raise InvalidArgument(f"{request.source} cannot be read: {error.strerror}. Check the path.") from None
    if members is None:
        _land_notes(notes, request, landing, progress)
    else:
        _land_export(members, request, landing, progress)
    return report.reply(request.dry_run)


def _own_export(source: Path, report: Report, progress: Progress) -> list[Member] | None:
    report.format = "inkwell"
    if source.is_file():
        with source.open("rb") as file:
            return archive_members(file, report) if is_tar(file) else None
    names = os.listdir(source)
    if "teams" in names and "admin.db" in names:
        raise InvalidArgument(
            f"{source} holds several teams' memories. Import one: {source / 'teams' / 'NAME'}."
        )
    if not _is_data_folder(source):
        return None
    left: dict[str, str] = {}
    members = [*unpacked_manifest(source), *folder_members(source, left, progress)]
    for name, reason in left.items():
        report.leave(name, "unreadable", reason)
    return members


def _is_data_folder(folder: Path) -> bool:
    """A journal may have a folder called entries too."""
    if not (folder / "entries").is_dir():
        return (folder / MANIFEST).exists() and (folder / "history").is_dir()
    marked = any((folder / name).exists() for name in (MANIFEST, ".write.lock", "index/inkwell.db"))
    return marked or any(parse_id(name.removesuffix(".md")) for name in os.listdir(folder / "entries"))


def _notes(source: Path, data_folder: Path, report: Report, progress: Progress) -> list[Note]:
    if source.is_dir() or (source.is_file() and source.suffix.lower() in SUFFIXES):
        report.format = "markdown"
        notes = read_markdown(source, data_folder, report, progress)
        if not notes and all(left["code"] == "not_markdown" for left in report.left):
            raise InvalidArgument(f"{source} holds no Markdown notes. {_ACCEPTED}")
        return notes
    if zipfile.is_zipfile(source) or (source.is_file() and source.suffix.lower() == ".zip"):
        report.format = "markdown"
        return read_zip(source, report, progress)
    try:
        text = decode_text(source.read_bytes())
    except Unreadable as problem:
        raise InvalidArgument(f"{source.name} cannot be read. {problem.reason} {_ACCEPTED}") from None
    if (records := json_notes(text, source.name, report)) is None:
        raise InvalidArgument(f"{source.name} holds no memories in a form that Inkwell knows. {_ACCEPTED}")
    return records


def _land_notes(notes: list[Note], request: ImportRequest, landing: Landing, progress: Progress) -> None:
    memory, report, ledger = landing.memory, landing.report, landing.ledger
    schema, notes = memory.schema_file.load(), storable(notes, memory, report)
    # A note may be the very hub that is asked for, and then needs its id before the others get theirs.
    brought = [replace(note.entry, id=note.entry.id or new_id()) for note in notes]
    asked = memory.read(placement, schema, request.hub, request.entry_type, brought)
    for note, entry in zip(notes, brought, strict=True):
        if entry.id == asked.hub:
            note.entry = entry
    receipts = identify(notes, request.source.resolve(), ledger, asked.hub, asked.type)
    receipts = memory.read(with_orphans, notes, receipts, ledger)
    items = convert(notes, receipts, schema, report, progress)
    join_hubs(items, schema, landing)
    _land(items, asked, landing, progress)


def _land_export(members: list[Member], request: ImportRequest, landing: Landing, progress: Progress) -> None:
    memory, ledger = landing.memory, landing.ledger
    unpacked = unpack(members, memory, landing.report)
    adopted = _schema_to_adopt(unpacked, landing)
    schema = parse_schema(adopted) if adopted else memory.schema_file.load()
    brought = [item.entry for item in unpacked.items if item.entry]
    asked = memory.read(placement, schema, request.hub, request.entry_type, brought)
    if adopted and not landing.dry_run:
        memory.upkeep.save_schema(adopted)
    place_unpacked(unpacked.items, asked, schema, landing)
    join_hubs(unpacked.items, schema, landing)
    if unpacked.filters:
        mend_trimmed(unpacked.items, unpacked.filters, landing)
    _land(unpacked.items, asked, landing, progress)
    # That memory's own imports come along, so that its sources make no twins here either.
    known = ledger.ids_of_notes()
    inherited = [old for old in unpacked.receipts if old.source != FROM_ARCHIVE and old.id not in known]
    if inherited and not landing.dry_run:
        memory.write(lambda _: ledger.add(inherited))


def _land(items: list[Incoming], asked: Placement, landing: Landing, progress: Progress) -> None:
    if asked.new_hub and any(item.entry and asked.hub in item.entry.part_of for item in items):
        make_hub(asked.new_hub, landing)
    landing.land(items, progress)


def _schema_to_adopt(unpacked: Unpacked, landing: Landing) -> str:
    """Only by a memory that has neither a schema nor entries of its own: a schema judges every entry."""
    memory, data = landing.memory, unpacked.schema
    try:
        if data is None or (text := decode_text(data)) == memory.schema_file.text():
            return ""
        theirs = parse_schema(text, strict=True)
    except (Unreadable, InvalidSchema) as error:
        landing.report.leave(SCHEMA, "unreadable", str(error))
        return ""
    if memory.read(lambda reading: reading.catalog.size().entries) or (memory.folder / SCHEMA).exists():
        ours, types = memory.schema_file.load(), (item.entry.type for item in unpacked.items if item.entry)
        # A part's schema is trimmed, so only the types that it brings can be compared.
        if unpacked.filters and all(ours.rule(name) == theirs.rule(name) for name in types):
            return ""
        reason = "This memory keeps its own schema. Merge the two by hand."
        landing.report.leave(SCHEMA, "schema_differs", reason)
        return ""
    return text
