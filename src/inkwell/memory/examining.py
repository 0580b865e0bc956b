"""What one file is now, in the index's terms. Needs no lock."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from inkwell.domain.entry import Entry
from inkwell.domain.versions import ALWAYS, micros
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import FileRecord, LastChange
from inkwell.store.decode import Decoded, decode, likely_id, revision_of
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import UNSETTLED, EntryFiles
from inkwell.store.history import History

_LATEST = micros(datetime.max.replace(tzinfo=UTC))


def differs(files: EntryFiles, path: str, known: FileRecord | None) -> bool:
    return examine(files, path, known)[0] != known


def loses_an_entry(catalog: Catalog, files: EntryFiles, path: str) -> bool:
    known = catalog.file(path)
    if known is None or known.id is None:
        return False
    found, _ = examine(files, path, known)
    return found is None or found.id != known.id


def last_change(files: EntryFiles, record: FileRecord, entry: Entry) -> LastChange:
    """A checkout resets a file's own time, so that counts only where nothing else dates the entry."""
    at, by = micros(entry.known_since, _modified(record)), entry.author
    if record.last_moment != ALWAYS:
        for moment in History.beside(files.root).moments(entry.id):
            if not moment.deed or moment.deed.changes_the_fact:
                at = max(micros(moment.at), micros(entry.recorded_at))
                by = moment.deed.by if moment.deed else by
                break
    return LastChange(at, by, max(at, record.last_moment))


def _modified(record: FileRecord) -> int:
    return min(max(round(record.modified * 1e6), 0), _LATEST)


def _last_moment(files: EntryFiles, entry_id: str | None) -> int:
    history = History.beside(files.root)
    # Most entries have no history, and asking is much cheaper than a listing that fails.
    if entry_id and os.access(f"{history.root}/{entry_id}", os.F_OK):
        with suppress(OSError):  # an unreadable history/ must not hide the entry
            return micros(history.last_moment(entry_id))
    return ALWAYS


def examine(
    files: EntryFiles, path: str, known: FileRecord | None, must_read: bool = False
) -> tuple[FileRecord | None, Decoded | None]:
    """What the file's record should be now, and its entry if the bytes are new."""
    try:
        contents = files.read(path)
    except Unreadable as problem:
        return FileRecord(path, files.stamp(path), problem=problem.reason, line=problem.line), None
    except OSError as error:
        if must_read:
            raise
        # This may pass, so what was indexed stays, and the next scan tries again.
        cause = f"It cannot be read: {error.strerror}. Check its permissions."
        return replace(known or FileRecord(path, UNSETTLED), stamp=UNSETTLED, problem=cause, line=1), None
    if contents is None:
        return None, None
    revision = revision_of(contents.data)
    if known and known.revision == revision and known.stamp != UNSETTLED:
        last = _last_moment(files, known.id)
        return replace(known, stamp=contents.stamp, modified=contents.modified, last_moment=last), None
    size = len(contents.data)
    try:
        decoded = decode(contents.data, path)
    except Unreadable as problem:
        broken = (problem.reason, problem.line, likely_id(contents.data, path))
        return FileRecord(path, contents.stamp, revision, None, size, contents.modified, *broken), None
    entry_id, flaw = decoded.entry.id, decoded.flaw
    reason, line = (flaw.reason, flaw.line) if flaw else (None, None)
    claimed_id = entry_id if decoded.states_id else None
    last = _last_moment(files, entry_id)
    return FileRecord(
        path, contents.stamp, revision, entry_id, size, contents.modified, reason, line, claimed_id, last
    ), decoded
