"""`doctor`: everything in a memory that a person should look at. It changes nothing."""

import os
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from typing_extensions import TypedDict

from inkwell.domain.schema import LABEL
from inkwell.domain.secrets import find_secrets
from inkwell.domain.versions import iso_of, micros
from inkwell.index import survey
from inkwell.index.activity import Progress, no_progress
from inkwell.index.catalog_tables import split_lines
from inkwell.index.documents import SOURCE_PATH
from inkwell.index.numbers import Ints
from inkwell.index.scope import CURRENT
from inkwell.index.survey import Skimmed
from inkwell.memory.agenda import expiring, open_pairs
from inkwell.memory.elsewhere import common_hubs, found_elsewhere
from inkwell.memory.past import past_texts
from inkwell.memory.reading import Reading
from inkwell.memory.rules import MEMBERSHIP_KINDS, Breach, hub_breaches, type_breaches
from inkwell.store.decode import printable_path
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.frontmatter import MERGE_CONFLICT
from inkwell.store.ledger import ids_of_notes

S = TypeVar("S", bound=Sized)
T = TypeVar("T")

KINDS = (
    "unreadable_file",
    "merge_conflict",
    "possible_secret",
    "duplicate_id",
    "broken_version_chain",
    "dangling_link",
    "link_to_superseded",
    "type_outside_schema",
    "missing_required_field",
    "missing_body_field",
    *MEMBERSHIP_KINDS,
    "malformed_resource",
    "high_degree",
    "tag_type_collision",
    "possible_duplicate",
    "cleanup_candidate",
    "disputed",
    "unjudged_pair",
    "expiring",
)
_TEMPLATE_KINDS = ("missing_required_field", "missing_body_field")
_AT_A_TIME = 200
_VERDICTS_KEPT = 4096
_UNREAD_FOR = timedelta(days=90)
# A URI, a git remote, or a path: absolute, marked as relative, or with a separator or an extension.
_RESOURCE = re.compile(
    r"[A-Za-z][A-Za-z0-9+.-]*:(?!/*$)\S+|[^\s@]+@[^\s:]+:\S+|(?:[/~]|\.\.?(?:[/\\]|$)|\\\\|[A-Za-z]:[/\\]).*"
    r"|[^\s:/\\]+[/\\][^:]*|[^\s:]*\.\w+"
)


class Detail(TypedDict, total=False):
    title: str
    reason: str
    path: str
    line: int | None
    paths: list[str]
    served: str
    kind: str
    target_id: str
    current_id: str
    other_id: str
    degree: int
    tag: str
    valid_until: str | None


class Finding(NamedTuple):
    kind: str
    id: str  # of the entry; for `unreadable_file`, or a file that is no entry, the path
    detail: Detail


class Doctor:
    """Holds only a batch of entries at a time, and yields its findings as it goes."""

    def __init__(self, reading: Reading, progress: Progress = no_progress) -> None:
        self._reading, self._catalog, self._schema = reading, reading.catalog, reading.schema
        self._pace, self._progress = reading.index.pace, progress
        # Only what every reader of this space finds, so that all get the same report.
        named = survey.named_but_absent(self._catalog) if reading.space.others else ()
        self._foreigners = found_elsewhere(reading, named, common=True)
        self._foreign_hubs = common_hubs(self._foreigners)
        self._hub_types = survey.types_of_hubs(self._catalog)
        self._sound_hubs = {
            id_ for id_, name in self._hub_types.items() if name and self._schema.is_hub(name)
        }
        self._tangled = self._catalog.tangled_ids()
        self._flawed = {file.path: file for file in self._catalog.files_with_problems()}
        # Most entries are like many others in all that the rules look at.
        self._rule = lru_cache(_VERDICTS_KEPT)(self._schema.rule)
        self._type_breaches = lru_cache(_VERDICTS_KEPT)(self._breaches_of_type)
        self._type_names = {name.lower() for name in self._schema.types}

    def findings(self, last_read: Mapping[str, datetime]) -> Iterator[Finding]:
        yield from (_unreadable(*problem) for problem in self._reading.files.unreadable_folders().items())
        yield from self._files()
        yield from self._links()
        long_ago = micros(self._catalog.now - _UNREAD_FOR)
        for entry in self._entries():
            yield from self._structure_of(entry)
            yield from _secret_in(self._text_of(entry), entry.id, entry.stored_path)
            if self._is_unread(entry, last_read.get(entry.id), long_ago):
                yield Finding("cleanup_candidate", entry.id, {})
        yield from self._past_secrets()
        yield from self._duplicates()
        yield from self._agenda()

    def structure(self) -> Iterator[Finding]:
        """The checks that are cheap enough to follow every rebuild."""
        yield from self._files()
        yield from self._links()
        for entry in self._entries():
            yield from self._structure_of(entry)

    def _entries(self) -> Iterator[Skimmed]:
        for batch in self._paced(
            "Checking entries", survey.skim(self._catalog), self._catalog.size().entries
        ):
            yield from batch

    def _paced(self, stage: str, batches: Iterable[S], total: int) -> Iterator[S]:
        done = 0
        for batch in self._pace.bulk(batches):
            self._progress(stage, done, total)
            yield batch
            done += len(batch)
        if total:
            self._progress(stage, total, total)

    def _files(self) -> Iterator[Finding]:
        for file in self._flawed.values():
            found = _unreadable(file.path, file.problem or "", file.line)
            conflicted = file.problem == MERGE_CONFLICT
            yield Finding("merge_conflict", file.id or found.id, found.detail) if conflicted else found
        for id_ in self._catalog.shared_ids():
            paths = [printable_path(file.path) for file in self._catalog.files_of(id_)]
            yield Finding("duplicate_id", id_, {"paths": paths, "served": paths[0]})

    def _is_unread(self, entry: Skimmed, last_read: datetime | None, since: int) -> bool:
        if not entry.holds or entry.pinned or max(entry.written, entry.confirmed, micros(last_read)) >= since:
            return False
        rule = self._rule(entry.type)
        return (rule is None or rule.usage_boost) and not self._imported_since(entry, since)

    def _duplicates(self) -> Iterator[Finding]:
        catalog = self._catalog
        pairs = self._reading.index.search.likely_duplicates(catalog.db, self._pace.bulk)
        for rows in self._paced("Comparing entries", _batches(pairs), len(pairs)):
            found = catalog.summaries_of_rows((row for pair in rows for row in pair), CURRENT)
            twins = [(found[one].id, found[other].id) for one, other in rows if {one, other} <= found.keys()]
            judged = catalog.both_hold(first for first, _ in twins)
            for first, second in twins:
                if {first, second} not in judged:
                    yield from _of_a_pair("possible_duplicate", first, second)

    @cached_property
    def _imported(self) -> set[str]:
        return ids_of_notes(self._reading.files.root.parent)

    def _is_imported(self, entry: Skimmed) -> bool:
        return entry.has_property(SOURCE_PATH) or entry.id in self._imported

    def _imported_since(self, entry: Skimmed, moment: int) -> bool:
        """Its dates are its source's, and nobody could read it before its file arrived."""
        if self._is_imported(entry):
            with suppress(OSError):
                return (self._reading.files.root / entry.path).stat().st_ctime * 1e6 > moment
        return False

    def _agenda(self) -> Iterator[Finding]:
        for kind, older, newer in open_pairs(self._reading, self._progress):
            yield from _of_a_pair("disputed" if kind == "disputed" else "unjudged_pair", older.id, newer.id)
        for entry in expiring(self._catalog):
            yield Finding("expiring", entry.id, {"valid_until": iso_of(entry.expires)})

    def _text_of(self, entry: Skimmed) -> str:
        # A credential is often known by its key, and a value that was left out is only in the file.
        if entry.properties or (self._flawed and entry.path in self._flawed):
            with suppress(OSError, Unreadable):
                if contents := self._reading.files.read(entry.path):
                    return decode_text(contents.data)
        return "\n".join([entry.title, entry.content, entry.field("resource"), entry.tags, entry.asked_as])

    def _past_secrets(self) -> Iterator[Finding]:
        """An edit that takes a secret out leaves it in history/, until the entry is purged."""
        history = self._reading.history
        ids = history.ids()
        for batch in self._paced("Checking history", _batches(ids, 20), len(ids)):
            for id_ in batch:
                for past in past_texts(history, id_):
                    yield from _secret_in(decode_text(past.data), id_, f"history/{id_}")

    def _links(self) -> Iterator[Finding]:
        ends, links = array("q"), survey.links_to_heads(self._catalog)
        for batch in self._paced("Checking links", links, survey.link_count(self._catalog)):
            for row, source, target, head, head_row in batch:
                if target in self._foreigners:
                    continue
                if head_row is None:
                    yield Finding("dangling_link", source, {"target_id": target})
                elif head != source:  # a version may well cite the one that it replaced
                    ends.extend((row, head_row))
                    if head != target:
                        yield Finding("link_to_superseded", source, {"target_id": target, "current_id": head})
        for busy in _batches(_degrees_above(self._schema.limits.max_degree, np.asarray(ends))):
            found = self._catalog.summaries_of_rows(row for row, _ in busy)
            for row, degree in busy:
                if not ((rule := self._rule(found[row].type)) and rule.digest_on_recall):
                    yield Finding("high_degree", found[row].id, {"degree": degree})

    def _structure_of(self, entry: Skimmed) -> list[Finding]:
        found = []
        may_be_broken = "supersede" in entry.other_fields or entry.id in self._tangled
        if may_be_broken and (reason := self._break_in_chain(entry)):
            found.append(Finding("broken_version_chain", entry.id, {"reason": reason}))
        if not entry.holds:
            return found
        for breach in self._breaches(entry):
            # Prose from elsewhere was never written to our templates.
            if not (breach.kind in _TEMPLATE_KINDS and self._is_imported(entry)):
                hub: Detail = {"target_id": breach.hub} if breach.hub else {}
                found.append(Finding(breach.kind, entry.id, {"reason": breach.advice, **hub}))
        if (resource := entry.field("resource")) and not _RESOURCE.fullmatch(resource):
            found.append(Finding("malformed_resource", entry.id, {}))
        for tag in split_lines(entry.tags):
            if tag.lower() in self._type_names:
                found.append(Finding("tag_type_collision", entry.id, {"tag": tag}))
        return found

    def _break_in_chain(self, entry: Skimmed) -> str:
        successor = entry.field("superseded_by")
        if entry.id in self._tangled:
            return f"Its versions fork or loop; {self._catalog.head(entry.id)} counts as current."
        if entry.id in (entry.field("supersedes"), successor):
            return "It names itself as another version."
        # `forget` and `purge` leave the successor's times behind; a file deleted by hand does not.
        if successor and not entry.field("successor_valid_at") and survey.absent(self._catalog, [successor]):
            return f"Its successor {successor} has no file."
        return ""

    def _breaches(self, entry: Skimmed) -> tuple[Breach, ...]:
        rule = self._rule(entry.type)
        keys = frozenset(entry.keys()) if rule and rule.required else ()
        labels = tuple(LABEL.findall(entry.content)) if rule and rule.body and "**" in entry.content else ()
        found = self._type_breaches(entry.type, keys, labels, bool(entry.part_of))
        for hub in split_lines(entry.part_of):
            if hub not in self._sound_hubs or (rule and rule.membership == "none"):
                hub_type, is_foreign = self._hub_types[hub], hub in self._foreign_hubs
                found += tuple(hub_breaches(self._schema, entry.type, hub, hub_type, is_foreign))
        return found

    def _breaches_of_type(
        self, entry_type: str, keys: Collection[str], labels: Collection[str], has_hubs: bool
    ) -> tuple[Breach, ...]:
        return tuple(type_breaches(self._schema, entry_type, keys, labels, has_hubs))


def _batches(items: list[T], size: int = _AT_A_TIME) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _degrees_above(most: int, ends: Ints) -> list[tuple[int, int]]:
    """`ends` are the links' rows, two by two. Each row with its count of neighbours, in order of appearance."""
    rows, first, places = np.unique(ends, return_index=True, return_inverse=True)
    pairs = np.sort(places.reshape(-1, 2))
    distinct = np.unique(pairs[:, 0] * len(rows) + pairs[:, 1])
    degrees = np.bincount(np.concatenate(np.divmod(distinct, max(len(rows), 1))))
    busy = np.flatnonzero(degrees > most)
    return [(rows.item(at), degrees.item(at)) for at in busy[np.argsort(first[busy])]]


def _secret_in(text: str, entry_id: str, place: str | bytes) -> list[Finding]:
    if not (secret := next(find_secrets(text), None)):
        return []
    detail: Detail = {"kind": secret.kind, "path": printable_path(os.fsdecode(place))}
    return [Finding("possible_secret", entry_id, detail)]


def _of_a_pair(kind: str, one: str, other: str) -> list[Finding]:
    return [Finding(kind, one, {"other_id": other}), Finding(kind, other, {"other_id": one})]


def _unreadable(path: str, reason: str, line: int | None = None) -> Finding:
    shown = printable_path(path)
    return Finding("unreadable_file", shown, {"path": shown, "line": line, "reason": reason})
