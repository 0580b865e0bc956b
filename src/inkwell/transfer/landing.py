"""Writes what an import brings, a batch at a time, and spares whatever has changed here since the last one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import NamedTuple

from inkwell.domain.entry import Entry
from inkwell.domain.errors import InkwellError, InvalidArgument, QuotaExceeded
from inkwell.domain.links import find_links
from inkwell.domain.quota import Size, Writer
from inkwell.domain.secrets import find_secrets
from inkwell.index.activity import Progress
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import Stored
from inkwell.memory.memory import Memory
from inkwell.memory.writing import Writing, growth_of
from inkwell.store.decode import revision_of
from inkwell.store.durable import Step
from inkwell.store.encode import encode
from inkwell.store.entry_files import FileContents
from inkwell.store.ledger import FROM_ARCHIVE, Ledger, Receipt
from inkwell.transfer.report import Report
from inkwell.transfer.source_path import without_source_path

_BATCH = 250
_TAKEN = ("created", "updated", "unchanged")

_REASONS = {
    "edited_here": "Its entry has been edited here, or differs from it, and stays as it is.",
    "superseded_here": "Its entry has been superseded here.",
    "forgotten_here": "Its entry has been forgotten or deleted here. --revive brings it back.",
    "newer_here": "Its entry has a later text here.",
    "path_taken": "Another file has its place under entries/. Move that one, or mend it.",
}


@dataclass(slots=True)
class Incoming:
    """All that one import has for one id."""

    where: str
    receipt: Receipt
    entry: Entry | None = None  # None for a forgotten entry, or a file that is no entry
    files: dict[str, FileContents] = field(default_factory=dict)  # under entries/; the one to serve first
    history: dict[str, bytes] = field(default_factory=dict)  # by name under history/<id>/
    path_added: bool = False  # its source_path is the import's, and no part of the note

    def rewrite(self, entry: Entry, report: Report) -> None:
        """Changes the file that is served, in the keys that differ."""
        if entry == self.entry:
            return
        path, file = next(iter(self.files.items()))
        try:
            data = encode(entry, file.data, path)
        except InvalidArgument:
            reason = "Its file cannot be rewritten safely, so it keeps the hubs, links and type that it had."
            report.warn(self.where, "not_rewritten", reason)
            return
        self.entry, self.files[path] = entry, FileContents(data, file.stamp, file.modified)
        self.receipt = self.receipt._replace(revision=revision_of(data))


class _Verdict(NamedTuple):
    item: Incoming
    outcome: str  # created, updated, unchanged, or why it is left
    steps: Sequence[Step] = ()
    reason: str = ""


def holds_a_secret(memory: Memory, text: str, where: str, report: Report) -> bool:
    secret = None if memory.allow_secrets else next(find_secrets(text), None)
    if secret:
        reason = f"It holds a credential ({secret.kind}). Take that out of the source and import again."
        report.leave(where, "secret", reason)
    return bool(secret)


def _only_loses_links(last: Receipt, receipt: Receipt, here: Entry, incoming: Entry) -> bool:
    """The same note as before, without some that it leads to: part of a folder, or one that lost notes."""

    def targets(entry: Entry) -> set[str]:
        linked = (link.target for link in find_links(entry.content))
        return {*linked, *entry.part_of, entry.supersedes, entry.superseded_by} - {""}

    same = all(getattr(last, name) == getattr(receipt, name) for name in ("whole", "title", "hub", "type"))
    return bool(same and receipt.whole) and targets(incoming) < targets(here)


@dataclass(slots=True)
class Landing:
    memory: Memory
    writer: Writer
    ledger: Ledger
    report: Report
    dry_run: bool
    revive: bool
    _incoming: dict[str, Incoming] = field(default_factory=dict)
    _looping: set[str] = field(default_factory=set)
    _unwritten: Size = field(default_factory=Size)  # what a dry run would have added so far

    def land(self, items: Sequence[Incoming], progress: Progress) -> None:
        self._incoming = {item.receipt.id: item for item in items}
        if judged := [item.receipt.id for item in items if item.entry and item.entry.judged_as]:
            self._looping = self.memory.read(lambda now: self._loops(judged, now.catalog))
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            try:
                if self.dry_run:
                    verdicts, self._unwritten = self.memory.read(
                        lambda now, some: self._judge(some, now.catalog), batch
                    )
                else:
                    verdicts = self.memory.write(self._write, batch, writer=self.writer)
            except InkwellError as error:
                if not start:
                    raise
                progress_made = (
                    f"The import stopped after {start:,} of {len(items):,}; run it again for the rest."
                )
                raise type(error)(f"{progress_made} In the last batch: {error.message}") from error
            for verdict in verdicts:
                self._tell(verdict)
            progress("Checking" if self.dry_run else "Writing", start + len(batch), len(items))

    def _write(self, writing: Writing, batch: Sequence[Incoming]) -> list[_Verdict]:
        with writing.index.reading() as catalog:
            here = catalog.get_many(item.receipt.id for item in batch)
        writing.live.indexer.refresh(writing.index, [stored.path for stored in here.values()])
        with writing.index.reading() as catalog:
            verdicts, _ = self._judge(batch, catalog)
        if steps := [step for verdict in verdicts for step in verdict.steps]:
            writing.commit(steps, in_order=False)
        self.ledger.add(verdict.item.receipt for verdict in verdicts if verdict.outcome in _TAKEN)
        return verdicts

    def _judge(self, batch: Sequence[Incoming], catalog: Catalog) -> tuple[list[_Verdict], Size]:
        here = catalog.get_many(item.receipt.id for item in batch)
        used, added, verdicts = catalog.size(), self._unwritten, []
        for item in batch:
            stored = here.get(item.receipt.id)
            verdict = self._revise(item, stored) if stored else self._create(item, catalog)
            growth = growth_of(
                [step for step in verdict.steps if step.path.is_relative_to(self.memory.files.root)]
            )
            try:
                self.writer.quota.admit(used + added, growth)
                added += growth
            except QuotaExceeded as error:
                reason = (
                    f"The quota of {error.details['limit']:,} {error.details['unit']} is used up. Raise it."
                )
                verdict = _Verdict(item, "quota", reason=reason)
            verdicts.append(verdict)
        return verdicts, added

    def _create(self, item: Incoming, catalog: Catalog) -> _Verdict:
        entry_id, root = item.receipt.id, self.memory.files.root
        was_here = (entry_id, True) in self.ledger.receipts or (entry_id, False) in self.ledger.receipts
        if taken := [path for path in item.files if not self.memory.files.is_free(path)]:
            same = item.entry is None and self._read(taken[0]) == item.files[taken[0]].data
            return _Verdict(item, "unchanged" if same else "path_taken")
        if not self.revive and (was_here or self.memory.history.newest(entry_id)):
            return _Verdict(item, "forgotten_here" if item.files else "unchanged")
        if entry_id in self._looping or (item.entry and self._would_fork(item.entry, catalog)):
            return _Verdict(item, "superseded_here")
        steps = [Step(root / path, None, file.data, file.modified) for path, file in item.files.items()]
        return _Verdict(item, "created", [*steps, *self._missing_history(item)])

    def _revise(self, item: Incoming, stored: Stored) -> _Verdict:
        if item.entry is None:
            return _Verdict(item, "unchanged", self._missing_history(item))
        file = next(iter(item.files.values()))
        last = self.ledger.receipts.get(item.receipt.slot)
        untouched = self._is_untouched(stored)
        if stored.revision == revision_of(file.data) or (not untouched and stored.entry == item.entry):
            return _Verdict(item, "unchanged", self._missing_history(item))
        old = self._read(stored.path) if untouched else None
        only_moved = item.path_added and old and without_source_path(old) == without_source_path(file.data)
        if (
            untouched
            and last
            and (only_moved or _only_loses_links(last, item.receipt, stored.entry, item.entry))
        ):
            return _Verdict(replace(item, receipt=item.receipt._replace(revision=last.revision)), "unchanged")
        if old is None or stored.entry.id in self._looping:
            return _Verdict(item, "edited_here" if stored.current else "superseded_here")
        if item.receipt.source == FROM_ARCHIVE and self._is_outdated(item, file.data):
            return _Verdict(item, "newer_here")
        kept = [] if old in item.history.values() else self.memory.history.keeping(stored.entry.id, old)
        own = Step(self.memory.files.root / stored.path, old, file.data, file.modified)
        return _Verdict(item, "updated", [*self._missing_history(item), *kept, own])

    def _is_untouched(self, stored: Stored) -> bool:
        """Whether the source has this entry, and it is here as the last import left it."""
        item = self._incoming.get(stored.entry.id)
        last = self.ledger.receipts.get(item.receipt.slot) if item and item.entry else None
        # A version that its own source marked as superseded has not changed here.
        retired_here = not stored.current and not stored.entry.superseded_by
        return bool(last and last.revision == stored.revision and not retired_here)

    def _is_outdated(self, item: Incoming, data: bytes) -> bool:
        """An earlier import replaced this very text, and the source has not gone back to it since."""
        paths = [path for _, path in self.memory.history.files(item.receipt.id)]
        names = {path.name for path in paths}
        # What is older than all that is here may have been pruned.
        if names and any(name > min(names) for name in item.history.keys() - names):
            return False
        texts = (path for path in paths if path.suffix == ".md" and path.name not in item.history)
        return any(path.read_bytes() == data for path in texts)

    def _loops(self, judged: Sequence[str], catalog: Catalog) -> set[str]:
        """The ids on each loop that the source's verdicts would close with those given here."""
        looping: set[str] = set()
        seen = {""}
        for start in judged:
            id_ = start
            path: dict[str, bool] = {}  # for each id, whether its successor here overrules the source's
            while id_ not in seen:
                seen.add(id_)
                stored, item = catalog.get(id_), self._incoming.get(id_)
                theirs = item.entry.superseded_by if item and item.entry else ""
                successor = (
                    stored.entry.superseded_by if stored and not self._is_untouched(stored) else theirs
                )
                path[id_], id_ = successor != theirs, successor
            loop = list(dropwhile(id_.__ne__, path))
            if any(path[member] for member in loop):
                looping.update(loop)
        return looping

    def _would_fork(self, entry: Entry, catalog: Catalog) -> bool:
        """Whether one of its earlier versions has a successor here that the source does not know."""
        older, seen = entry.supersedes, set()
        while older and older not in seen:
            head = catalog.head(older)
            if head != older:
                stored = catalog.get(older)
                judged_here = stored and stored.entry.judged_as and not self._is_untouched(stored)
                # A hub that has joined one here leads on to that, in each of its versions.
                joined = self._last_of(entry).superseded_by
                return bool(judged_here) or (head not in self._incoming and head != catalog.head(joined))
            seen.add(older)
            item = self._incoming.get(older)
            older = item.entry.supersedes if item and item.entry else ""
        return False

    def _last_of(self, entry: Entry) -> Entry:
        """Its newest version in the source."""
        seen = set()
        while entry.id not in seen and (item := self._incoming.get(entry.superseded_by)) and item.entry:
            seen.add(entry.id)
            entry = item.entry
        return entry

    def _missing_history(self, item: Incoming) -> list[Step]:
        folder = self.memory.history.root / item.receipt.id
        return [
            Step(folder / name, None, data)
            for name, data in item.history.items()
            if not (folder / name).exists()
        ]

    def _read(self, path: str) -> bytes | None:
        with suppress(OSError):
            return (self.memory.files.root / path).read_bytes()
        return None

    def _tell(self, verdict: _Verdict) -> None:
        item, outcome, steps, reason = verdict
        if reason := reason or _REASONS.get(outcome, ""):
            self.report.leave(item.where, outcome, reason)
            return
        self.report.counts[outcome] += bool(item.files)
        self.report.counts["earlier_texts"] += sum(
            step.path.name in item.history and step.path.suffix == ".md" for step in steps
        )
        if item.entry and outcome != "unchanged":
            self.report.counts["links"] += len(find_links(item.entry.content))
