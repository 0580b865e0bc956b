import time
import uuid
from datetime import datetime, timedelta
from itertools import permutations

import pytest

from inkwell.domain.quota import Writer
from inkwell.domain.times import now
from tests.support.memory import refused

A, B, C = (str(uuid.UUID(int=number)) for number in (1, 2, 3))


def version(memory, entry_id, **keys):
    head = "".join(f"{key}: {value}\n" for key, value in keys.items())
    memory.write_file(
        f"{entry_id}.md", f"---\nid: {entry_id}\ntitle: Rate limit\ntype: idea\n{head}---\ntext"
    )


@pytest.fixture
def chain(memory):
    """B became true in March, but was recorded only in May."""
    version(memory, A, valid_at="2025-01-10")
    version(memory, B, valid_at="2025-03-10T12:00:00Z", recorded_at="2025-05-10", supersedes=A)
    version(memory, C, valid_at="2025-07-10", supersedes=B)
    return memory


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ({"as_of": "2025-01-09"}, None),
        ({"as_of": "2025-01-10"}, A),
        ({"as_of": "2025-03-10T11:59:59Z"}, A),
        ({"as_of": "2025-03-10T14:00:00+02:00"}, B),
        ({"as_of": "2025-03-10"}, B),
        ({"known_at": "2025-04-01"}, A),
        ({"known_at": "2025-05-10"}, B),
        ({"as_of": "2025-04-01", "known_at": "2025-04-01"}, A),
        ({"as_of": "2025-04-01", "known_at": "2025-12-01"}, B),
        ({"as_of": "9999-12-31"}, C),
    ],
)
def test_search_list_and_recall_choose_the_same_version(chain, times, expected):
    assert chain.found("rate limit", **times) == list(chain.ids(**times)) == ([expected] if expected else [])
    for any_version in (A, C):
        if expected:
            assert chain.recall(any_version, **times)["id"] == expected
        else:
            with refused("not_found", "at that time"):
                chain.recall(any_version, **times)


def test_an_old_id_leads_to_the_current_one(chain):
    assert chain.recall(A).items() >= {"superseded_by": B, "current_id": C}.items()
    assert "current_id" not in chain.recall(C)
    assert (
        chain.ids(include_superseded=True) == set(chain.found("rate", include_superseded=True)) == {A, B, C}
    )


def test_an_entry_with_no_times_was_always_true_and_known(memory):
    version(memory, A)
    assert memory.ids(as_of="0001-01-01", known_at="0001-01-01") == {A}


def test_a_successor_may_be_backdated_but_not_before_its_predecessor(chain):
    with refused("invalid_argument", "2025-07-10"):
        chain.supersede(C, "Rate limit", valid_at="2025-07-09")
    with refused("invalid_argument", "2025-03-10"):
        chain.remember("Rate limit", entry_id=C, valid_at="2025-03-01")
    new = chain.supersede(C, "Rate limit", valid_at="2025-08-01")
    assert (chain.ids(as_of="2025-08-01"), chain.ids(known_at="2025-08-01")) == ({new}, {C})


def test_an_update_in_place_keeps_both_times_and_the_earlier_text_unsearched(memory):
    entry_id = memory.add("Fact", "walrus", writer=Writer("first"), valid_at="2025-01-01")
    before = memory.recall(entry_id)
    memory.remember("Fact", "narwhal", Writer("second"))
    memory.remember("Fact", "narwhal", Writer("third"))
    after = memory.recall(entry_id, history=True)
    assert [after[key] for key in ("valid_at", "recorded_at")] == [before["valid_at"], before["recorded_at"]]
    (earlier,) = after["history"]["earlier_texts"]
    assert (earlier["content"], earlier["author"], after["author"]) == ("walrus", "first", "second")
    assert earlier["replaced_at"] > before["recorded_at"]
    assert memory.found("walrus", include_superseded=True) == []


def test_of_a_hand_made_fork_the_latest_recorded_is_current_and_forgetting_it_revives_nothing(memory):
    version(memory, A, valid_at="2025-01-01")
    version(memory, B, valid_at="2025-02-01", recorded_at="2025-06-01", supersedes=A)
    version(memory, C, valid_at="2025-03-01", supersedes=A)
    assert memory.ids() == {B}
    assert memory.findings()["broken_version_chain"] == [A, B, C]
    memory.forget(B)
    assert memory.ids() == set()


def test_a_loop_keeps_one_current_version(memory):
    version(memory, A, valid_at="2025-01-01", supersedes=B)
    version(memory, B, valid_at="2025-02-01", supersedes=A)
    assert memory.ids() == {B}
    assert memory.findings()["broken_version_chain"] == [A, B]


def test_forgetting_the_current_version_revives_nothing_at_any_time(chain):
    chain.forget(C)
    assert (chain.ids(), chain.ids(as_of="2025-08-01"), chain.ids(as_of="2025-06-01")) == (set(), set(), {B})
    assert chain.recall(A)["current_id"] is None
    assert "broken_version_chain" not in chain.findings()
    with refused("not_found", "undo"):
        chain.recall(C)
    chain.undo(C)
    assert chain.ids() == {C}


def test_forgetting_a_middle_version_keeps_the_chain(chain):
    chain.forget(B)
    assert chain.recall(A)["current_id"] == C
    assert chain.ids(as_of="2025-04-01") == set()
    versions = chain.recall(C, history=True)["history"]["versions"]
    assert [(item["id"], "forgotten_at" in item) for item in versions] == [(A, False), (B, True), (C, False)]


@pytest.mark.parametrize("order", list(permutations([0, 1, 2])))
def test_links_to_any_version_hold_however_many_are_forgotten_and_brought_back(memory, order):
    versions = [memory.hub("Orchard")]
    member = memory.add("Member", part_of=versions)
    for _ in range(3):
        versions.append(memory.supersede(versions[-1], "Orchard"))
    for step in (memory.forget, memory.undo):
        for position in order:
            step(versions[position])
            assert memory.ids(part_of=versions[-1:]) == {member}
            assert memory.ids(entry_type="hub") == {versions[-1]}
    assert "broken_version_chain" not in memory.findings()


def test_a_version_brought_back_after_its_successor_left_is_still_superseded(chain):
    chain.forget(A)
    chain.forget(B)
    chain.undo(A)
    assert (chain.ids(), chain.ids(as_of="2025-04-01"), chain.recall(A)["current_id"]) == ({C}, set(), C)
    with refused("invalid_argument", "2025-03-10"):
        chain.remember("Rate limit", entry_id=C, valid_at="2025-02-01")


def test_forgetting_the_losing_branch_ends_a_fork(memory):
    version(memory, A, superseded_by=B)
    version(memory, B, valid_at="2025-02-01", supersedes=A)
    version(memory, C, valid_at="2025-03-01", supersedes=A)
    memory.forget(B)
    assert (memory.ids(), "broken_version_chain" in memory.findings()) == ({C}, False)


def test_an_undo_that_would_fork_is_a_conflict(memory):
    version(memory, A)
    second = memory.supersede(A, "Rate limit")
    memory.forget(second)
    version(memory, A)
    third = memory.supersede(A, "Rate limit")
    with refused("conflict", "fork"):
        memory.undo(second)
    assert memory.ids() == {third}


def test_undo_brings_back_the_last_or_a_chosen_text_and_keeps_what_it_replaces(memory):
    first = memory.remember("Fact", "one")
    with refused("not_found", "no earlier text"):
        memory.undo(first["id"])
    memory.remember("Fact", "two")
    memory.remember("Fact", "three")
    memory.undo(first["id"])
    assert memory.recall(first["id"])["content"] == "two"
    assert memory.undo(first["id"], revision=first["revision"])["revision"] == first["revision"]
    earlier = memory.recall(first["id"], history=True)["history"]["earlier_texts"]
    assert [text["content"] for text in earlier] == ["two", "three", "two", "one"]


def test_undo_passes_over_a_text_that_differs_only_in_notes_on_its_chain(chain):
    chain.remember("Rate limit", "corrected", entry_id=C)
    chain.forget(C)
    chain.undo(C)
    chain.undo(C)
    assert chain.recall(C)["content"] == "text"


def test_history_past_its_retention_is_removed(memory):
    entry_id = memory.add("Fact", "one")
    memory.remember("Fact", "two")
    memory.upkeep.prune_history(before=now() - timedelta(days=1))
    assert len(memory.files()) == 2
    memory.upkeep.prune_history(before=now())
    assert list(memory.files()) == [f"entries/{entry_id}.md"]


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purge_leaves_no_copy_anywhere(open_memory, tmp_path, static_model, forgotten_first):
    memory, other_process = open_memory(tmp_path, static_model), open_memory(tmp_path)
    for number in range(30):
        memory.add(f"Filler {number}")
    old = memory.hub("Harmless")
    memory.add("Member", part_of=[old])
    entry_id = memory.supersede(old, "zq7title", "zq7first " * 2000, tags=["zq7tag"], resource="/zq7path")
    memory.remember("zq7title", "zq7second", entry_id=entry_id)
    memory.write_file("copy.md", (memory.entries / f"{entry_id}.md").read_bytes())
    memory.write_file(".inkwell-tmp-left-by-a-crash", "zq7second")
    assert entry_id in other_process.found("zq7second")
    if forgotten_first:
        memory.forget(entry_id)
    reply = memory.forget(entry_id, purge=True)
    assert reply["other_versions"] == [old]
    assert "backups" in reply["not_reached"]
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"zq7" in path.read_bytes()] == []
    assert entry_id not in other_process.found("zq7second")
    with refused("not_found"):
        memory.undo(entry_id)


@pytest.fixture
def server_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


def wall_clock(instant, hours_east):
    return f"{instant + timedelta(hours=hours_east):%Y-%m-%dT%H:%M:%S}"


@pytest.mark.parametrize("zone", ["JST-9", "PST8", "UTC0"])
def test_a_time_without_a_zone_is_utc_with_a_warning_on_a_server_elsewhere(memory, server_zone, zone):
    server_zone(zone)
    then = now().replace(microsecond=0) - timedelta(days=1)
    entry_id = memory.add("Fact", valid_at=wall_clock(then, 0))
    assert memory.recall(entry_id)["valid_at"] == then.isoformat()
    assert memory.ids(as_of=wall_clock(then, 0)) == {entry_id}
    assert memory.ids(as_of=wall_clock(then, -1)) == memory.ids(as_of="0001-01-01T00:00") == set()
    assert ("warnings" in memory.list(known_at=wall_clock(then, 0))) == (zone != "UTC0")
    assert "warnings" not in memory.list(as_of=then.isoformat(), known_at="2025-01-10")
    version(memory, A, valid_at="2025-01-10T09:00:00")
    assert memory.recall(A)["valid_at"] == "2025-01-10T09:00:00+00:00"


def test_a_local_time_that_is_still_ahead_in_utc_is_read_in_the_servers_zone(memory, server_zone):
    server_zone("JST-9")
    then = now().replace(microsecond=0) - timedelta(hours=1)
    reply = memory.remember("Fact", valid_at=wall_clock(then, 9))
    assert memory.recall(reply["id"])["valid_at"] == then.isoformat()
    assert then.isoformat() in reply["warnings"][0]


@pytest.mark.parametrize("zone", ["UTC0", "PST8"])
def test_a_time_that_has_come_for_a_caller_further_east_is_accepted(memory, server_zone, zone):
    server_zone(zone)
    reply = memory.remember("Fact", valid_at=wall_clock(now(), 8))
    assert "with its zone" in reply["warnings"][0]
    today_in_kiribati = memory.add("Other", valid_at=wall_clock(now(), 14)[:10])
    assert memory.ids(as_of=now().isoformat()) == {reply["id"], today_in_kiribati}
    for future in (wall_clock(now(), 15), f"{wall_clock(now(), 1)}Z"):
        with refused("invalid_argument", "future"):
            memory.add("Later", valid_at=future)


def test_no_successor_predates_its_predecessor_after_the_clock_is_set_back(memory):
    ahead = (now() + timedelta(hours=1)).isoformat()
    version(memory, A, valid_at=ahead, recorded_at=ahead)
    memory.remember("Rate limit", "corrected", entry_id=A, valid_at=ahead)
    third = memory.supersede(second := memory.supersede(A, "Rate limit"), "Rate limit")
    versions = memory.recall(third, history=True)["history"]["versions"]
    assert [item["id"] for item in versions] == [A, second, third]
    for key in ("valid_at", "recorded_at"):
        first, middle, last = (datetime.fromisoformat(item[key]) for item in versions)
        assert first < middle < last
