"""Brings the index in line with the files. Start-up, the watcher, `rebuild` and every write use this one step."""

from collections.abc import Collection, Sequence

from inkwell.index.catalog_update import CatalogUpdate
from inkwell.index.entry_rows import NewEntry
from inkwell.index.index import Index
from inkwell.memory.examining import examine, last_change
from inkwell.store.decode import Decoded
from inkwell.store.entry_files import UNSETTLED, EntryFiles


def index_paths(
    index: Index,
    files: EntryFiles,
    paths: Collection[str],
    *,
    labels: set[str] | None = None,
    prepared: Sequence[NewEntry] = (),
    anew: bool = False,
    own_write: bool = False,
) -> None:
    """Read these files and index what is there now. The caller holds the write lock.

    `labels` are the schema's; without them, those that the index has stay.
    What was `prepared` without the lock saves reading a file, if that is still as it was.
    `anew` trusts nothing that the index has of these files.
    For `own_write`, a file that cannot be read back raises OSError, so that no unseen write is acknowledged.
    """
    files.check_present()
    with index.updating() as update:
        if labels is not None:
            update.relabel(labels)
        if prepared:
            added = update.add_new(
                [new for new in prepared if files.stamp(new.path) == new.stamp != UNSETTLED]
            )
            paths = [path for path in paths if path not in added]
        if anew:
            update.discard({known.id for known in map(update.catalog.file, paths) if known and known.id})
        for path in index.pace.bulk(paths):
            _index_path(update, files, path, own_write, anew)


def _index_path(update: CatalogUpdate, files: EntryFiles, path: str, must_read: bool, anew: bool) -> None:
    known = update.catalog.file(path)
    found, decoded = examine(files, path, None if anew else known, must_read)
    if found == known and not anew:
        return
    update.set_file(known, found)
    for entry_id in {record.id for record in (known, found) if record and record.id}:
        _serve(update, files, entry_id, {path: decoded} if decoded else {})


def _serve(update: CatalogUpdate, files: EntryFiles, entry_id: str, at_hand: dict[str, Decoded]) -> None:
    """Make the entry that of the first file that holds its id."""
    stored = update.catalog.get(entry_id)
    for record in update.catalog.files_of(entry_id):
        if stored and (stored.path, stored.revision) == (record.path, record.revision):
            update.set_change(stored, last_change(files, record, stored.entry))
            return
        decoded = at_hand.get(record.path) or examine(files, record.path, None)[1]
        if decoded and decoded.entry.id == entry_id:
            if stored:
                update.remove(stored)
            change = last_change(files, record, decoded.entry)
            update.add(decoded.entry, record.path, record.revision, decoded.properties, change)
            return
    if stored:
        update.remove(stored)
