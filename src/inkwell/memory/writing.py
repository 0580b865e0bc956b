"""What an operation may do while it holds the write lock. Every change to entries/ goes through `commit`."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkwell.domain.entry import Entry
from inkwell.domain.errors import Conflict, NotFound, UnreadableFile
from inkwell.domain.quota import Size, Writer
from inkwell.domain.text import one_line
from inkwell.domain.wording import plain
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import Stored
from inkwell.index.index import Index
from inkwell.memory.live_index import LiveIndex
from inkwell.memory.reconcile import index_paths
from inkwell.store.decode import printable_path, revision_of
from inkwell.store.durable import Step, changing
from inkwell.store.encode import encode
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.history import History
from inkwell.store.schema_file import SchemaFile


class ScanFirst(Exception):
    """An id is not in the index. `Memory.write` looks through the folder without the lock, and starts over."""

    def __init__(self, entry_id: str) -> None:
        self.entry_id = entry_id


@dataclass(frozen=True, slots=True)
class Target:
    """An entry as it is on disk at this moment."""

    stored: Stored
    data: bytes

    @property
    def entry(self) -> Entry:
        return self.stored.entry


@dataclass(frozen=True, slots=True)
class Writing:
    index: Index
    writer: Writer
    files: EntryFiles
    history: History
    schema_file: SchemaFile
    live: LiveIndex
    scanned: bool  # whether the folder was looked through for this change

    @property
    def author(self) -> str:
        return one_line(self.writer.author)

    def target(self, entry_id: str) -> Target | None:
        """Re-read from disk: a person may have edited, renamed or just made the file."""
        with self.index.reading() as catalog:
            paths = [record.path for record in catalog.files_of(entry_id)]
        if not paths and not self.scanned:
            raise ScanFirst(entry_id)
        for among in (paths, None) if paths else ():
            self.live.indexer.refresh(self.index, among)
            with self.index.reading() as catalog:
                stored = catalog.get(entry_id)
            if stored:
                data = self.read(stored.path)
                if data is None or revision_of(data) != stored.revision:
                    raise Conflict(plain("Someone is saving the entry's file at this moment. Try again."))
                return Target(stored, data)
        with self.index.reading() as catalog:
            require_readable(catalog, entry_id)
        return None

    def existing(self, entry_id: str) -> Target:
        if target := self.target(entry_id):
            return target
        raise not_found(entry_id)

    def revision(self, entry_id: str) -> str:
        """After a commit. It is not read from disk, where a failure would deny a change that was made."""
        with self.index.reading() as catalog:
            stored = catalog.get(entry_id)
        return stored.revision if stored else ""

    def read(self, path: str) -> bytes | None:
        with storage_errors("read the entry's file"):
            try:
                contents = self.files.read(path)
            except Unreadable:
                return None
        return contents.data if contents else None

    def creating(self, path: str, data: bytes) -> Step:
        return Step(self.files.root / path, None, data)

    def rewriting(self, target: Target, entry: Entry) -> Step:
        path = target.stored.path
        return Step(self.files.root / path, target.data, encode(entry, target.data, path))

    def commit(
        self,
        steps: Sequence[Step],
        *,
        in_order: bool = True,
        within_quota: bool = True,
        erases: bool = False,
        also: Sequence[Target] = (),
    ) -> None:
        """Files first, then the index. If either fails, the files are put back.

        `also` are entries whose history changes, though their files may not.
        """
        entry_steps = [step for step in steps if step.path.is_relative_to(self.files.root)]
        if within_quota:
            with self.index.reading() as catalog:
                self.writer.quota.admit(catalog.size(), growth_of(entry_steps))
        paths = [step.path.relative_to(self.files.root).as_posix() for step in entry_steps]
        paths += [target.stored.path for target in also if target.stored.path not in paths]
        self.files.check_present()
        self.live.coordinator.announce(paths, erases=erases)
        with changing(steps, in_order=in_order):
            index_paths(self.index, self.files, paths, own_write=True)
        self.live.coordinator.indexed()


def growth_of(entry_steps: Sequence[Step]) -> Size:
    return Size(
        sum((step.new is not None) - (step.old is not None) for step in entry_steps),
        sum(len(step.new or b"") - len(step.old or b"") for step in entry_steps),
    )


def not_found(entry_id: str) -> NotFound:
    return NotFound(f"No entry has the id {entry_id}. Find the right id with search or list.", id=entry_id)


def require_readable(catalog: Catalog, entry_id: str) -> None:
    """An entry whose file is broken is not gone, and nothing may act as if it were."""
    if file := catalog.unreadable_file_of(entry_id):
        path = printable_path(file.path)
        raise UnreadableFile(
            f"The file of entry {entry_id}, {path}, cannot be read at line {file.line}. {file.problem}",
            path=path,
            line=file.line,
        )


def require_current(catalog: Catalog, stored: Stored, if_revision: str = "") -> None:
    entry_id = stored.entry.id
    if not stored.current:
        head = catalog.get(catalog.head(entry_id))
        if head is None:
            raise Conflict(
                f"Entry {entry_id} was superseded by a version that has since been forgotten. "
                "Remember the fact as a new entry.",
                for_people="This version was superseded by one that has since been deleted.",
                id=entry_id,
            )
        raise Conflict(
            f"Entry {entry_id} has been superseded. Recall its current version, {head.entry.id}, and change that.",
            current_id=head.entry.id,
            revision=head.revision,
        )
    require_revision(stored, if_revision)


def require_revision(stored: Stored, if_revision: str) -> None:
    entry_id = stored.entry.id
    if if_revision and if_revision != stored.revision:
        raise Conflict(
            f"Entry {entry_id} has changed since you read it and is now at revision {stored.revision}. "
            "Recall it, merge your change and try again.",
            current_id=entry_id,
            revision=stored.revision,
        )
