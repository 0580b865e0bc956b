"""Brings the index in line with the files. Start-up, the watcher, `rebuild` and every write use this one step."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from inkwell.domain.entry import Entry
from inkwell.domain.versions import ALWAYS, micros
from inkwell.index.activity import Progress, no_progress
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import FileRecord, LastChange
from inkwell.index.catalog_update import CatalogUpdate
from inkwell.index.index import Index
from inkwell.index.pace import Pace
from inkwell.store.decode import Decoded, decode, likely_id, revision_of
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import UNSETTLED, EntryFiles
from inkwell.store.history import History


def stale_paths(
    catalog: Catalog,
    files: EntryFiles,
    pace: Pace,
    among: Iterable[str] | None = None,
    *,
    by_content: bool = False,
) -> list[str]:
    """The files, of `among` or of all, that differ from what the index knows. Needs no lock.

    Files with an unchanged stamp are not read, unless they are named or `by_content` is set.
    """
    if among is not None:
        return sorted(path for path in set(among) if _differs(catalog, files, path))
    known, scan = catalog.stamps(), files.scan()
    gone = [path for path in known.keys() - scan.stamps.keys() if not scan.missed(path)]
    changed = [
        path
        for path, stamp in pace.bulk(scan.stamps.items())
        if path not in known or ((by_content or known[path] != stamp) and _differs(catalog, files, path))
    ]
    return sorted(gone + changed)


def loses_an_entry(catalog: Catalog, files: EntryFiles, path: str) -> bool:
    known = catalog.file(path)
    if known is None or known.id is None:
        return False
    found, _ = _examine(files, path, known)
    return found is None or found.id != known.id


def index_paths(
    index: Index,
    files: EntryFiles,
    paths: Collection[str],
    *,
    labels: set[str] | None = None,
    anew: bool = False,
    own_write: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Read these files and index what is there now. The caller holds the write lock.

    `labels` are the schema's; without them, those that the index has stay.
    For `own_write`, a file that cannot be read back raises OSError, so that no unseen write is acknowledged.
    """
    files.check_present()
    with index.updating() as update:
        if anew:
            update.clear()
        if labels is not None:
            update.relabel(labels)
        for done, path in enumerate(index.pace.bulk(paths)):
            if done % 100 == 0:
                progress("Reading files", done, len(paths))
            _index_path(update, files, path, own_write)
        progress("Reading files", len(paths), len(paths))


def _differs(catalog: Catalog, files: EntryFiles, path: str) -> bool:
    known = catalog.file(path)
    return _examine(files, path, known)[0] != known


def _index_path(update: CatalogUpdate, files: EntryFiles, path: str, must_read: bool) -> None:
    known = update.catalog.file(path)
    found, decoded = _examine(files, path, known, must_read)
    if found == known:
        return
    update.set_file(known, found)
    for entry_id in {record.id for record in (known, found) if record and record.id}:
        _serve(update, files, entry_id, {path: decoded} if decoded else {})


def _serve(update: CatalogUpdate, files: EntryFiles, entry_id: str, at_hand: dict[str, Decoded]) -> None:
    """Make the entry that of the first file that holds its id."""
    stored = update.catalog.get(entry_id)
    for record in update.catalog.files_of(entry_id):
        if stored and (stored.path, stored.revision) == (record.path, record.revision):
            update.set_change(stored, _last_change(files, record, stored.entry))
            return
        decoded = at_hand.get(record.path) or _examine(files, record.path, None)[1]
        if decoded and decoded.entry.id == entry_id:
            if stored:
                update.remove(stored)
            change = _last_change(files, record, decoded.entry)
            update.add(decoded.entry, record.path, record.revision, decoded.properties, change)
            return
    if stored:
        update.remove(stored)


def _last_change(files: EntryFiles, record: FileRecord, entry: Entry) -> LastChange:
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
    return min(max(round(record.modified * 1e6), 0), micros(datetime.max.replace(tzinfo=UTC)))


def _last_moment(files: EntryFiles, entry_id: str | None) -> int:
    with suppress(OSError):  # an unreadable history/ must not hide the entry
        return micros(History.beside(files.root).last_moment(entry_id)) if entry_id else ALWAYS
    return ALWAYS


def _examine(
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
    record = FileRecord(
        path, contents.stamp, revision, entry_id, size, contents.modified, reason, line, claimed_id
    )
    return replace(record, last_moment=_last_moment(files, entry_id)), decoded
