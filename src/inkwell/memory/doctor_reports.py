"""`doctor`'s findings as replies: counted, listed for an agent, or with titles for a person to work through."""

from array import array
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NotRequired

import numpy as np
from typing_extensions import TypedDict

from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt
from inkwell.index.activity import Progress, no_progress
from inkwell.memory.doctor import KINDS, Detail, Doctor, Finding
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, cut_to_fit
from inkwell.memory.titles import names_of
from inkwell.store.decode import printable_path

_TITLE_CHARS = 100
_MOST_FOR_AN_AGENT = 50
_MOST_FOR_A_PERSON = 200
_BY_HAND = ("broken_version_chain", "missing_required_field")


class Found(Detail):
    id: str


class Check(TypedDict):
    count: int
    ids: list[str]
    truncated: bool
    details: NotRequired[list[Found]]


class DoctorReport(TypedDict):
    entries_scanned: int
    max_degree: int
    checks: dict[str, Check]


class FindingsOfAKind(TypedDict):
    kind: str
    count: int
    findings: list[Found]
    truncated: bool


class Worklist(TypedDict):
    entries_scanned: int
    groups: list[FindingsOfAKind]
    names: dict[str, Named]
    files: dict[str, str]  # below entries/, by id, for what only an edit of the file can mend


class _Tally:
    """The findings of one kind: how many they are, and those of the lowest ids. The rest are not kept."""

    def __init__(self) -> None:
        self._hashes = array("q")
        self._lowest: list[Finding] = []
        self._highest_kept: str | None = None

    def __len__(self) -> int:
        return len(self._hashes)

    def add(self, finding: Finding) -> None:
        self._hashes.append(hash(finding.id))
        if self._highest_kept is None or finding.id <= self._highest_kept:
            self._lowest.append(finding)
            if len(self._lowest) > 10 * _MOST_FOR_AN_AGENT:
                self.lowest()

    def count_of_ids(self) -> int:
        return len(np.unique(self._hashes))

    def lowest(self) -> list[Finding]:
        """By id: enough for a report's details, and one for each of its ids."""
        ordered, ids = sorted(self._lowest, key=lambda finding: finding.id), set[str]()
        self._lowest = []
        for place, finding in enumerate(ordered):
            if place < _MOST_FOR_AN_AGENT or (finding.id not in ids and len(ids) < _MOST_FOR_AN_AGENT):
                self._lowest.append(finding)
                ids.add(finding.id)
        if len(ids) == _MOST_FOR_AN_AGENT:
            self._highest_kept = self._lowest[-1].id
        return self._lowest


def count_structural(reading: Reading, progress: Progress = no_progress) -> dict[str, int]:
    tallies = _tallies(Doctor(reading, progress).structure())
    return {kind: tally.count_of_ids() for kind, tally in tallies.items() if tally}


def report(
    reading: Reading, last_read: Mapping[str, datetime], progress: Progress = no_progress
) -> DoctorReport:
    tallies = _tallies(Doctor(reading, progress).findings(last_read))
    checks: dict[str, Check] = {}
    for kind, tally in tallies.items():
        found = list(map(_found, tally.lowest()))
        ids = list(dict.fromkeys(item["id"] for item in found))
        checks[kind] = {"count": tally.count_of_ids(), "ids": ids, "truncated": False}
        if found:
            checks[kind]["details"] = _titled(reading, found[:_MOST_FOR_AN_AGENT])
    scanned, max_degree = reading.catalog.size().entries, reading.schema.limits.max_degree
    reply: DoctorReport = {"entries_scanned": scanned, "max_degree": max_degree, "checks": checks}
    cut_to_fit(
        reply, [part for check in checks.values() for part in (check["ids"], check.get("details", []))]
    )
    for kind, check in checks.items():
        details = check.get("details", [])
        check["truncated"] = len(check["ids"]) < check["count"] or len(details) < len(tallies[kind])
    return reply


def worklist(
    reading: Reading, last_read: Mapping[str, datetime], progress: Progress = no_progress
) -> Worklist:
    """Has each pair of duplicates once."""
    counts, first = dict.fromkeys(KINDS, 0), {kind: list[Found]() for kind in KINDS}
    for finding in Doctor(reading, progress).findings(last_read):
        if finding.id <= finding.detail.get("other_id", finding.id):
            counts[finding.kind] += 1
            if counts[finding.kind] <= _MOST_FOR_A_PERSON:
                first[finding.kind].append(_found(finding))
    groups, ids = list[FindingsOfAKind](), list[str]()
    for kind, listed in first.items():
        if count := counts[kind]:
            groups.append(
                {"kind": kind, "count": count, "findings": listed, "truncated": len(listed) < count}
            )
        if kind != "unreadable_file":  # its id is a path
            ids += (str(value) for item in listed for key, value in item.items() if key.endswith("id"))
    by_hand = {item["id"] for group in groups if group["kind"] in _BY_HAND for item in group["findings"]}
    return {
        "entries_scanned": reading.catalog.size().entries,
        "groups": groups,
        "names": names_of(reading, ids),
        "files": {id_: printable_path(one.path) for id_, one in reading.catalog.get_many(by_hand).items()},
    }


def _titled(reading: Reading, found: list[Found]) -> list[Found]:
    entries = reading.catalog.summaries(item["id"] for item in found)
    for item in found:
        if entry := entries.get(item["id"]):
            # A hand-written title may be where the credential is.
            item["title"] = excerpt(redact(entry.title), _TITLE_CHARS)
    return found


def _found(finding: Finding) -> Found:
    return {"id": finding.id, **finding.detail}


def _tallies(findings: Iterable[Finding]) -> dict[str, _Tally]:
    tallies = {kind: _Tally() for kind in KINDS}
    for finding in findings:
        tallies[finding.kind].add(finding)
    return tallies
