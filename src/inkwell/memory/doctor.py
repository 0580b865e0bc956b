"""`doctor`: everything in a memory that a person should look at. It changes nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

from typing_extensions import TypedDict

from inkwell.domain.secrets import find_secrets
from inkwell.domain.times import now
from inkwell.domain.versions import iso_of
from inkwell.index.catalog_tables import Stored
from inkwell.index.documents import SOURCE_PATH
from inkwell.index.scope import EVERYTHING
from inkwell.memory.agenda import expiring, open_pairs
from inkwell.memory.elsewhere import common_hubs, found_elsewhere
from inkwell.memory.past import past_texts
from inkwell.memory.reading import Reading
from inkwell.memory.rules import MEMBERSHIP_KINDS, breaches
from inkwell.store.decode import printable_path
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.frontmatter import MERGE_CONFLICT
from inkwell.store.ledger import Ledger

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


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    id: str  # of the entry; for `unreadable_file`, or a file that is no entry, the path
    detail: Detail = field(default_factory=Detail)


class Doctor:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._catalog, self._schema = reading, reading.catalog, reading.schema
        self._pace = reading.index.pace
        self._entries = {summary.id: summary for summary in self._catalog.page(EVERYTHING)}
        self._heads = self._catalog.heads()
        # Only what every reader of this space finds, so that all get the same report.
        named = self._named_ids() if reading.space.others else ()
        self._foreigners = found_elsewhere(reading, named, common=True)
        self._foreign_hubs = common_hubs(self._foreigners)

    def findings(self, last_read: Mapping[str, datetime]) -> list[Finding]:
        folders = [_unreadable(*problem) for problem in self._reading.files.scan().unreadable_folders.items()]
        return [*folders, *self.structure(), *self._secrets(), *self._contents(last_read), *self._agenda()]

    def structure(self) -> Iterator[Finding]:
        """The checks that are cheap enough to follow every rebuild."""
        for file in self._catalog.files_with_problems():
            found = _unreadable(file.path, file.problem or "", file.line)
            conflicted = file.problem == MERGE_CONFLICT
            yield Finding("merge_conflict", file.id or found.id, found.detail) if conflicted else found
        for id_ in self._catalog.shared_ids():
            paths = [printable_path(file.path) for file in self._catalog.files_of(id_)]
            yield Finding("duplicate_id", id_, {"paths": paths, "served": paths[0]})
        yield from self._links()
        tangled = self._catalog.tangled_ids()
        for stored in self._pace.bulk(self._catalog.every_entry()):
            yield from self._chain(stored, tangled)
            if self._entries[stored.entry.id].holds:
                yield from self._rules(stored)

    def _contents(self, last_read: Mapping[str, datetime]) -> Iterator[Finding]:
        modified = self._catalog.modified_times()
        long_ago = now() - _UNREAD_FOR
        for stored in self._pace.bulk(self._catalog.every_entry()):
            entry = stored.entry
            rule = self._schema.rule(entry.type)
            written = entry.known_since or datetime.fromtimestamp(modified[entry.id], UTC)
            seen = max(written, last_read.get(entry.id, written), entry.confirmed_at or written)
            counts = self._entries[entry.id].holds and not entry.pinned and (rule is None or rule.usage_boost)
            if counts and seen < long_ago and not self._imported_since(stored, long_ago):
                yield Finding("cleanup_candidate", entry.id)
        ids = {summary.row: summary.id for summary in self._entries.values() if summary.holds}
        rows = self._reading.index.search.likely_duplicates(self._catalog.db)
        twins = [(ids[first], ids[second]) for first, second in rows if first in ids and second in ids]
        judged = self._catalog.both_hold(first for first, _ in twins)
        for first, second in twins:
            if {first, second} not in judged:
                yield from _of_a_pair("possible_duplicate", first, second)

    @cached_property
    def _imported(self) -> set[str]:
        return Ledger(self._reading.files.root.parent).ids_of_notes()

    def _is_imported(self, stored: Stored) -> bool:
        return stored.entry.id in self._imported or SOURCE_PATH in stored.properties

    def _imported_since(self, stored: Stored, moment: datetime) -> bool:
        """Its dates are its source's, and nobody could read it before its file arrived."""
        with suppress(OSError):
            file = self._reading.files.root / stored.path
            return self._is_imported(stored) and file.stat().st_ctime > moment.timestamp()
        return False

    def _agenda(self) -> Iterator[Finding]:
        for kind, older, newer in open_pairs(self._reading):
            yield from _of_a_pair("disputed" if kind == "disputed" else "unjudged_pair", older.id, newer.id)
        for entry in expiring(self._catalog):
            yield Finding("expiring", entry.id, {"valid_until": iso_of(entry.expires)})

    def _secrets(self) -> Iterator[Finding]:
        for id_, place, text in self._pace.bulk(self._texts()):
            if secret := next(find_secrets(text), None):
                yield Finding("possible_secret", id_, {"kind": secret.kind, "path": printable_path(place)})

    def _texts(self) -> Iterator[tuple[str, str, str]]:
        files, history = self._reading.files, self._reading.history
        flawed = {file.path for file in self._catalog.files_with_problems()}
        for stored in self._catalog.every_entry():
            entry = stored.entry
            text = "\n".join([entry.title, entry.content, entry.resource, *entry.tags, *entry.asked_as])
            # A credential is often known by its key, and a value that was left out is only in the file.
            with suppress(OSError, Unreadable):
                if (stored.properties or stored.path in flawed) and (contents := files.read(stored.path)):
                    text = decode_text(contents.data)
            yield entry.id, stored.path, text
        # An edit that takes a secret out leaves it in history/, until the entry is purged.
        for id_ in history.ids():
            for past in past_texts(history, id_):
                yield id_, f"history/{id_}", decode_text(past.data)

    def _named_ids(self) -> set[str]:
        hubs = {hub for entry in self._entries.values() for hub in entry.part_of}
        return (hubs | {link.target for _, link in self._catalog.every_link()}) - self._entries.keys()

    def _head(self, entry_id: str) -> str:
        return self._heads.get(entry_id, entry_id)

    def _links(self) -> Iterator[Finding]:
        sources = {summary.row: summary.id for summary in self._entries.values() if summary.holds}
        neighbours: dict[str, set[str]] = defaultdict(set)
        for row, link in self._catalog.every_link():
            source, head = sources.get(row), self._head(link.target)
            if source is None or link.target in self._foreigners:
                continue
            if head not in self._entries:
                yield Finding("dangling_link", source, {"target_id": link.target})
            elif head != source:  # a version may well cite the one that it replaced
                neighbours[source].add(head)
                neighbours[head].add(source)
                if head != link.target:
                    yield Finding(
                        "link_to_superseded", source, {"target_id": link.target, "current_id": head}
                    )
        for id_, others in neighbours.items():
            rule = self._schema.rule(self._entries[id_].type)
            if len(others) > self._schema.limits.max_degree and not (rule and rule.digest_on_recall):
                yield Finding("high_degree", id_, {"degree": len(others)})

    def _chain(self, stored: Stored, tangled: set[str]) -> Iterator[Finding]:
        entry = stored.entry
        reason = ""
        if entry.id in tangled:
            reason = f"Its versions fork or loop; {self._head(entry.id)} counts as current."
        elif entry.id in (entry.supersedes, entry.superseded_by):
            reason = "It names itself as another version."
        # `forget` and `purge` leave the successor's times behind; a file deleted by hand does not.
        elif entry.superseded_by not in ("", entry.id) and not entry.successor_valid_at:
            lost = entry.superseded_by not in self._entries
            reason = f"Its successor {entry.superseded_by} has no file." if lost else ""
        if reason:
            yield Finding("broken_version_chain", entry.id, {"reason": reason})

    def _rules(self, stored: Stored) -> Iterator[Finding]:
        entry = stored.entry
        hubs = {hub: self._entries.get(self._head(hub)) for hub in entry.part_of}
        hub_types = {hub: found.type if found else None for hub, found in hubs.items()}
        for breach in breaches(self._schema, entry, stored.other_keys, hub_types, self._foreign_hubs):
            # Prose from elsewhere was never written to our templates.
            if not (breach.kind in _TEMPLATE_KINDS and self._is_imported(stored)):
                hub: Detail = {"target_id": breach.hub} if breach.hub else {}
                yield Finding(breach.kind, entry.id, {"reason": breach.advice, **hub})
        if entry.resource and not _RESOURCE.fullmatch(entry.resource):
            yield Finding("malformed_resource", entry.id)
        for tag in entry.tags:
            if self._schema.declared_name(tag):
                yield Finding("tag_type_collision", entry.id, {"tag": tag})


def _of_a_pair(kind: str, one: str, other: str) -> list[Finding]:
    return [Finding(kind, one, {"other_id": other}), Finding(kind, other, {"other_id": one})]


def _unreadable(path: str, reason: str, line: int | None = None) -> Finding:
    shown = printable_path(path)
    return Finding("unreadable_file", shown, {"path": shown, "line": line, "reason": reason})
