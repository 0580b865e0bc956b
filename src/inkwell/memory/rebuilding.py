"""Derives the index again from every file, in place. Only what comes out differently is written."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from inkwell.index import soundness
from inkwell.index.activity import Progress
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import FileRecord
from inkwell.index.database import IndexDamaged
from inkwell.index.documents import labels_among
from inkwell.index.entry_rows import new_entry
from inkwell.index.index import Index
from inkwell.index.search import tables
from inkwell.memory.comparing import sifted
from inkwell.memory.examining import examine, last_change
from inkwell.memory.folder_job import FolderJob
from inkwell.memory.live_index import LiveIndex
from inkwell.memory.reconcile import index_paths
from inkwell.store.entry_files import UNSETTLED, EntryFiles

_CHECKING = "Checking the index"
_IDS_A_TURN = 256


def rebuild(live: LiveIndex, progress: Progress) -> None:
    found_open = live.opened

    def run(index: Index) -> None:
        with index.reading() as catalog:
            is_partial = catalog.expected() is not None
            just_built = catalog.last_row() == live.opener.last_row_when_built
        live.wait_until_whole(index, None, progress)
        live.opener.last_row_when_built = None
        if is_partial or (just_built and index is not found_open):  # that build read every file for this call
            live.reconcile(index)
            return
        with _job(live, index, progress) as job:
            job.progress(_CHECKING, 0, 3)
            job.ask(_check_pages)
            live.take_in_changes(index)
            live.wait_until_whole(index, None, progress)
            if just_built:
                live.indexer.reread(job)
            else:
                _derive_again(job)
            with job.turn():
                index.discard_packs()

    live.use(run, progress)


def reread(live: LiveIndex, index: Index, progress: Progress) -> None:
    live.reconcile(index)
    with _job(live, index, progress) as job:
        live.indexer.reread(job)


@contextmanager
def _job(live: LiveIndex, index: Index, progress: Progress) -> Iterator[FolderJob]:
    with live.activities.running(progress) as report, closing(live.opener.job(index, report)) as job:
        yield job


def _derive_again(job: FolderJob) -> None:
    """Raises IndexDamaged for what only a new index cures."""
    index = job.index
    for paths in sifted(job, _wrongly_indexed):
        with job.turn():
            index_paths(index, job.files, paths, anew=True)
    job.progress(_CHECKING, 1, 3)
    chained, hubs, totals_agree = job.ask(_check_tables)
    for start in index.pace.bulk(range(0, max(len(chained), len(hubs)), _IDS_A_TURN)):
        with job.turn(), index.updating() as update:
            update.derive_again(chained[start : start + _IDS_A_TURN], hubs[start : start + _IDS_A_TURN])
    if not totals_agree:
        with job.turn(), index.updating() as update:
            update.count_again()
    job.progress(_CHECKING, 2, 3)
    if not job.ask(_postings_add_up):
        with job.turn(), index.database.write() as db:
            db.execute("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')")
    job.progress(_CHECKING, 3, 3)


def _check_pages(index: Index, files: EntryFiles) -> None:
    index.database.check()


def _check_tables(index: Index, files: EntryFiles) -> tuple[list[str], list[str], bool]:
    with index.database.read() as db:
        if soundness.has_strays(db):
            raise IndexDamaged("it has rows that belong to no entry")
        return *soundness.derived_ids(db), soundness.totals_agree(db)


def _postings_add_up(index: Index, files: EntryFiles) -> bool:
    with index.database.read() as db:
        return soundness.postings_add_up(db)


def _wrongly_indexed(catalog: Catalog, files: EntryFiles, records: list[FileRecord]) -> list[str]:
    labels = tables.labels(catalog.db)
    return [known.path for known in records if not _is_right(catalog, files, known, labels)]


def _is_right(catalog: Catalog, files: EntryFiles, known: FileRecord, labels: set[str]) -> bool:
    file, decoded = examine(files, known.path, None)
    if file and file.stamp == UNSETTLED and not file.revision:
        return True  # it cannot be read just now, so what was indexed stays
    if not file or not decoded or file != known:
        return file == known
    entry, db = decoded.entry, catalog.db
    query = """SELECT row, current, valid_to, known_to, (SELECT count(*) FROM files WHERE id = ?1)
               FROM entries WHERE id = ?1"""
    if not (found := db.execute(query, (entry.id,)).fetchone()):
        return False
    row, current, valid_to, known_to, copies = found
    if copies > 1 and catalog.files_of(entry.id)[0] != known:
        return True
    hubs = labels_among(catalog.hub_labels(entry.part_of), entry.part_of)
    change, state = last_change(files, file, entry), (bool(current), valid_to, known_to)
    return soundness.holds(db, row, new_entry(file, entry, decoded.properties, change, hubs, labels, state))
