"""What takes another way in a large memory must come to the same as in a small one."""

from unittest.mock import Mock
from uuid import UUID

from inkwell.index import hubs
from inkwell.memory import briefing, briefing_choice, doctor_reports, subjects
from inkwell.operations import curation


def id_of(number):
    return str(UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128, version=4))


def fill(memory, count, header=lambda number: "", text=lambda number: f"Fact {number}."):
    for number in range(count):
        keys = f"id: {id_of(number)}\ntitle: Entry {number}\n{header(number)}"
        memory.write_file(f"{number}.md", f"---\n{keys}\n---\n{text(number)}", reconcile=False)
    memory.upkeep.reconcile()


def test_doctor_counts_all_findings_and_lists_those_of_the_lowest_ids(memory):
    fill(memory, 600, text=lambda number: f"kb://{id_of(1000 + number)} kb://{id_of(2000 + number)}")
    stages = {}
    report = memory.base.read(
        doctor_reports.report, {}, lambda stage, *figures: stages.update({stage: figures})
    )
    check, lowest = report["checks"]["dangling_link"], sorted(map(id_of, range(600)))
    assert (check["count"], check["ids"], check["truncated"]) == (600, lowest[:50], True)
    assert [found["id"] for found in check["details"]] == sorted(lowest[:25] * 2)
    assert (stages["Checking links"], stages["Checking entries"]) == ((1200, 1200), (600, 600))


def test_a_large_hub_has_the_digest_and_the_briefing_of_a_small_one(memory, monkeypatch):
    hub = memory.hub("Shop")
    types = ["type: fact", "type: Idea", ""]
    fill(memory, 30, lambda n: f"part_of: [{hub}]\n{types[n % 3]}", lambda n: f"kb://{hub}" * (n % 7 == 0))
    memory.add("Only a link", f"kb://{hub}")
    hub = memory.supersede(hub, "Shop")
    request, recalls = briefing.BriefingRequest(project="Shop"), {"personal": {id_of(9): 3}}

    def answers():
        text = memory.base.read(lambda reading: briefing.briefing([reading], request, recalls))
        return memory.recall(hub)["relations"], text

    small = answers()
    assert {name: group["count"] for name, group in small[0]["in_digest"].items()} == {
        "": 10,
        "fact": 10,
        "idea": 11,
    }
    monkeypatch.setattr(hubs, "_FEW_MEMBERS", 3)
    monkeypatch.setattr(briefing_choice, "_WHOLE_UP_TO", 3)
    assert answers()[0] == small[0]
    assert answers()[1].partition("latest:\n")[2].startswith("- fact: Entry 9 ")


def test_review_of_a_large_memory_looks_again_only_around_what_changed(memory, monkeypatch):
    monkeypatch.setattr(subjects, "_ALWAYS_AFRESH_UP_TO", 0)
    monkeypatch.setattr(subjects, "_look_around", looks := Mock(wraps=subjects._look_around))

    def pairs():
        return [(pair["older"]["id"], pair["newer"]["id"]) for pair in memory.run(curation.agenda)["pairs"]]

    older = memory.add("The billing pool has 10 connections")
    newer = memory.add("The billing pool has 40 connections")
    assert pairs() == pairs() == [(older, newer)] and looks.call_count == 1
    memory.add("Lunch is at noon")
    assert pairs() == [(older, newer)] and len(looks.call_args.args[1]) == 1
    memory.remember("Walruses are heavy", entry_id=newer)
    assert pairs() == []


def test_review_does_not_keep_what_it_found_before_the_first_pack(open_memory, tmp_path, monkeypatch):
    monkeypatch.setattr(subjects, "_ALWAYS_AFRESH_UP_TO", 0)
    monkeypatch.setattr("inkwell.index.search.index.MOST_UNPACKED", 1)
    memory = open_memory(tmp_path, exact_up_to=1)
    memory.add("The billing pool has 10 connections")
    memory.add("The billing pool has 40 connections")
    assert memory.run(curation.agenda)["pairs_total"] == 0
    memory.upkeep.complete_vectors()
    assert memory.run(curation.agenda)["pairs_total"] == 1


def test_a_graph_is_bounded_only_when_asked_and_keeps_the_most_repeated_links(memory):
    one, other = memory.hub("One"), memory.hub("Other")
    fill(memory, 3, lambda n: f"part_of: [{other if n else one}]", lambda n: f"kb://{id_of(0 if n else 1)}")
    assert len(memory.run(curation.graph)["nodes"]) == 5
    assert len(memory.run(curation.graph, {"max_nodes": 4})["edges"]) == 2
    view = memory.run(curation.graph, {"max_nodes": 4, "max_folded_links": 1})
    assert (view["total"], view["collapsed"], [node["folded"] for node in view["nodes"]]) == (5, True, [1, 2])
    assert [(edge["source_id"], edge["target_id"]) for edge in view["edges"]] == [(other, one)]


def test_hubs_and_forgotten_entries_can_be_asked_for_in_part(memory):
    first, _, _, last = map(memory.hub, ("Ashop", "Bshop", "Shop", "Till"))
    reply = memory.run(curation.hubs, {"query": "shop", "max_hubs": 1, "also": [last]})
    assert ([hub["title"] for hub in reply["hubs"]], reply["total"]) == (["Shop", "Till"], 3)
    memory.forget(last)
    memory.forget(first)
    reply = memory.run(curation.forgotten, {"max_entries": 1})
    assert ([entry["id"] for entry in reply["entries"]], reply["total"]) == ([first], 2)
