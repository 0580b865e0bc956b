"""`doctor`'s findings as replies: counted, listed for an agent, or with titles for a person to work through."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.secrets import redact
from inkwell.domain.text import excerpt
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


def count_structural(reading: Reading) -> dict[str, int]:
    by_kind = _by_kind(Doctor(reading).structure())
    return {kind: len({item["id"] for item in found}) for kind, found in by_kind.items() if found}


def report(reading: Reading, last_read: Mapping[str, datetime]) -> DoctorReport:
    by_kind = _by_kind(sorted(Doctor(reading).findings(last_read), key=lambda finding: finding.id))
    checks: dict[str, Check] = {}
    for kind, found in by_kind.items():
        ids = list(dict.fromkeys(item["id"] for item in found))
        checks[kind] = {"count": len(ids), "ids": ids[:_MOST_FOR_AN_AGENT], "truncated": False}
        if found:
            checks[kind]["details"] = _titled(reading, found[:_MOST_FOR_AN_AGENT])
    scanned, max_degree = reading.catalog.size().entries, reading.schema.limits.max_degree
    reply: DoctorReport = {"entries_scanned": scanned, "max_degree": max_degree, "checks": checks}
    cut_to_fit(
        reply, [part for check in checks.values() for part in (check["ids"], check.get("details", []))]
    )
    for kind, check in checks.items():
        details = check.get("details", by_kind[kind])
        check["truncated"] = len(check["ids"]) < check["count"] or len(details) < len(by_kind[kind])
    return reply


def worklist(reading: Reading, last_read: Mapping[str, datetime]) -> Worklist:
    """Has each pair of duplicates once."""
    findings = Doctor(reading).findings(last_read)
    groups, ids = list[FindingsOfAKind](), list[str]()
    for kind, found in _by_kind(
        one for one in findings if one.id <= one.detail.get("other_id", one.id)
    ).items():
        if listed := found[:_MOST_FOR_A_PERSON]:
            groups.append(
                {"kind": kind, "count": len(found), "findings": listed, "truncated": listed != found}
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


def _by_kind(findings: Iterable[Finding]) -> dict[str, list[Found]]:
    by_kind: dict[str, list[Found]] = {kind: [] for kind in KINDS}
    for finding in findings:
        by_kind[finding.kind].append({"id": finding.id, **finding.detail})
    return by_kind
