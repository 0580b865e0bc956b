import json
import uuid
from datetime import timedelta

import pytest

from inkwell.domain.times import now
from inkwell.memory.doctor import KINDS
from tests.support.memory import refused

SUBJECT, OTHER, NOWHERE = (str(uuid.UUID(int=number)) for number in (1, 2, 3))
IDEA = "**Candidate:** c\n**Status:** s"
HUB = "**What it does:** d\n**Stack:** s"


def file(entry_id, head="type: idea", body=IDEA):
    return f"---\nid: {entry_id}\ntitle: Entry {entry_id[-2:]}\n{head}\n---\n{body}"


OTHER_HUB = file(OTHER, "type: hub\nresource: /srv/a", HUB)
CASES = {
    "dangling_link": [file(SUBJECT, body=f"{IDEA} kb://{NOWHERE}")],
    "link_to_superseded": [
        file(SUBJECT, body=f"{IDEA} kb://{OTHER}"),
        OTHER_HUB,
        file(NOWHERE, f"type: hub\nresource: /srv/a\nsupersedes: {OTHER}", HUB),
    ],
    "type_outside_schema": [file(SUBJECT, "tags: [a]")],
    "missing_required_field": [file(SUBJECT, "type: hub", HUB)],
    "missing_body_field": [file(SUBJECT, body="**Candidate:** c, **Status:** mid-line")],
    "tag_type_collision": [file(SUBJECT, "type: idea\ntags: [decision]")],
    "missing_part_of": [file(SUBJECT, "type: decision", "**Context:** c\n**Chosen:** c")],
    "part_of_dangling": [file(SUBJECT, f"type: idea\npart_of: {NOWHERE}")],
    "part_of_target_not_membership": [
        file(SUBJECT, f"type: idea\npart_of: {OTHER}"),
        file(OTHER, "type: pattern", "**Proof-of-concept:** p"),
    ],
    "part_of_on_none_type": [file(SUBJECT, f"type: hub\nresource: a/b\npart_of: {OTHER}", HUB), OTHER_HUB],
    "cleanup_candidate": [
        file(SUBJECT, "type: idea\nvalid_at: 2020-01-01"),
        file(OTHER, "type: hub\nresource: git@host:a.git\nvalid_at: 2020-01-01", HUB),
    ],
    "malformed_resource": [file(SUBJECT, "type: idea\nresource: ask the ops team")],
    "duplicate_id": [file(SUBJECT), file(SUBJECT)],
    "broken_version_chain": [file(SUBJECT, f"type: idea\nsuperseded_by: {NOWHERE}")],
    "possible_secret": [file(SUBJECT, body=f"{IDEA} postgres://app:" + "k8Tq2vLp@db/app")],
}


@pytest.mark.parametrize("kind", CASES)
def test_each_fault_gives_its_finding(memory, kind):
    for number, text in enumerate(CASES[kind]):
        memory.write_file(f"{number}.md", text, reconcile=False)
    findings = memory.findings()
    findings.pop("possible_duplicate", None)
    assert findings == {kind: [SUBJECT]}


def test_a_sound_base_has_every_check_and_no_finding(memory):
    memory.supersede(memory.add("Old", IDEA, part_of=[memory.hub("Orchard")]), "New", IDEA)
    report = memory.doctor({})
    assert (report["entries_scanned"], report["max_degree"]) == (3, 15)
    assert report["checks"] == {kind: {"count": 0, "ids": [], "truncated": False} for kind in KINDS}
    assert memory.rebuild() == {"success": True, "entries_indexed": 3, "schema_warnings": {}}


def test_labels_count_whatever_their_case_or_kind_of_space(memory):
    memory.write_file(
        "a.md", file(SUBJECT, "type: hub\nresource: /a", "**What\xa0it does:** d\n**STACK**: s")
    )
    assert memory.findings() == {}


def test_twins_are_possible_duplicates(memory):
    twins = sorted(memory.add("Nightly backups use the replica") for _ in range(2))
    memory.add("Lunch is at noon")
    assert memory.findings()["possible_duplicate"] == twins


def test_high_degree_spares_hubs_and_long_lists_are_cut(memory):
    hub, busy = memory.hub("Orchard"), memory.add("Busy")
    for number in range(60):
        memory.write_file(f"{number}.md", f"kb://{hub} kb://{busy}", reconcile=False)
    checks = memory.doctor({})["checks"]
    assert checks["high_degree"]["ids"] == [busy]
    untyped = checks["type_outside_schema"]
    assert (untyped["count"], len(untyped["ids"]), untyped["truncated"]) == (60, 50, True)


def test_a_recent_read_clears_a_cleanup_candidate(memory):
    memory.write_file("a.md", CASES["cleanup_candidate"][0])
    for days, count in ((89, 0), (91, 1)):
        report = memory.doctor({SUBJECT: now() - timedelta(days=days)})
        assert report["checks"]["cleanup_candidate"]["count"] == count


def test_a_folders_schema_replaces_the_packaged_one_whole_and_at_once(memory):
    types = {"Area": {"membership_target": True}, "ADR": {"membership": "required", "required": ["owner"]}}
    (memory.folder / "schema.json").write_text(json.dumps({"version": 1, "types": types}), "utf-8-sig")
    with refused("schema_violation", "Area, ADR"):
        memory.remember("Fact")
    saved = memory.remember("Fact", entry_type="ADR", part_of=[memory.add("Billing", entry_type="area")])
    assert "`owner`" in saved["warnings"][0]
    assert memory.search("fact", entry_type="ADR")["results"][0]["type"] == "ADR"
    path = memory.entries / f"{saved['id']}.md"
    path.write_text(path.read_text().replace("tags:", "Owner: sre\ntags:"))
    assert memory.findings() == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"types": {\n"a": }', "line 2"),
        ('{"types": {"a": {"membership": "always"}}}', "types.a.membership"),
        ('{"types": {"a": {"membrship": "none"}}}', "unknown key"),
        ('{"types": {"a": {"membership": "required"}}}', "membership_target"),
        ("[]", "top level"),
    ],
)
def test_a_broken_schema_is_not_saved(memory, text, message):
    with refused("invalid_schema", message):
        memory.upkeep.save_schema(text)
    assert "hub" in memory.base.schema_file.load().types
