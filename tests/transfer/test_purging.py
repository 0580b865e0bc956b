"""After a purge, nothing that an import wrote confirms a guess at the entry's text."""

import json
import shutil
from pathlib import Path

import pytest

from inkwell.transfer.exporting import export_to
from tests.support.memory import refused
from tests.transfer.helpers import codes, counts, entries, run_import, write_folder

RELEASE = Path(__file__).parents[1] / "compatibility/fixtures/bda3b2b"
_PLACE = {"id", "source", "root", "key", "named"}


def receipts(memory):
    return [json.loads(line) for line in (memory.folder / "imported.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("deleted_by_hand", [False, True])
def test_only_the_place_of_a_purged_note_stays(memory, bring, deleted_by_hand):
    bring({"A.md": "# Door\nThe code is 1234.", "B.md": "Other."})
    bring({"A.md": "# Door\nThe code is 5678."} if not deleted_by_hand else {})
    door = entries(memory)["Door"]["id"]
    if deleted_by_hand:
        (memory.entries / f"{door}.md").unlink()
        with refused("not_found"):
            memory.forget(door, purge=True)
    else:
        memory.forget(door, purge=True)

    assert [set(receipt) for receipt in receipts(memory) if receipt["id"] == door] == [_PLACE]
    assert codes(bring({"B.md": "Revised."})["left"]) == {"A.md": "forgotten_here"}
    assert entries(memory)["B"]["content"] == "Revised."
    assert counts(bring({}, revive=True)) == (1, 0, 1)


def test_importing_a_guess_gives_another_id_and_label(memory, open_memory, bring, source, tmp_path):
    bring({"A.md": "The code is 1234."})
    run_import(guesser := open_memory(tmp_path / "guesser"), source)
    (ours,), (theirs,) = receipts(memory), receipts(guesser)
    assert ours["id"] != theirs["id"] and ours["source"] != theirs["source"]


def test_the_id_of_a_note_does_not_depend_on_its_text(memory, bring):
    bring({"A.md": "# One\nThe code is 1234."})
    (first,) = memory.ids()
    (memory.entries / f"{first}.md").unlink()
    (memory.folder / "imported.jsonl").unlink()
    memory.upkeep.reread()
    bring({"A.md": "# Two\nThe code is 5678."})
    assert memory.ids() == {first}


def test_a_purged_note_stays_away_when_its_source_moves_or_widens(memory, source, tmp_path):
    run_import(memory, write_folder(source / "in", {"A.md": "One.", "B.md": "Two.", "C.md": "Three."}))
    for title in "AB":
        memory.forget(entries(memory)[title]["id"], purge=True)
    assert counts(run_import(memory, shutil.copytree(source / "in", tmp_path / "moved"))) == (0, 0, 1)
    assert counts(run_import(memory, source)) == (0, 0, 1)


def test_a_record_that_is_known_only_by_its_text_leaves_no_key_and_comes_back(memory, source):
    records = [
        {"memory": "Code 1234"},
        {"memory": "Code 5678", "id": "m2"},
        {"name": "Kim", "observations": ["x"]},
    ]
    file = write_folder(source, {"all.json": json.dumps(records)}) / "all.json"
    run_import(memory, file)
    for entry_id in memory.ids():
        memory.forget(entry_id, purge=True)
    assert sum("key" in receipt for receipt in receipts(memory)) == 2
    assert counts(run_import(memory, file)) == (1, 0, 0) and set(entries(memory)) == {"Code 1234"}


def test_receipts_that_came_in_an_archive_are_cleared_too(memory, open_memory, bring, tmp_path):
    bring({"A.md": "The code is 1234."})
    export_to(memory.base, archive := tmp_path / "a.tar.gz", "archive")
    run_import(other := open_memory(tmp_path / "other"), archive)
    other.forget(*other.ids(), purge=True)
    assert counts(run_import(other, archive)) == (0, 0, 0)
    assert all(set(receipt) <= _PLACE for receipt in receipts(other))


def test_the_first_release_s_ledger_loses_the_id_and_label_that_it_made_from_the_text(open_memory, tmp_path):
    memory = open_memory(shutil.copytree(RELEASE / "data/teams/shop", tmp_path / "shop"))
    purged = receipts(memory)[0]
    memory.forget(purged["id"], purge=True)
    ledger = (memory.folder / "imported.jsonl").read_text()
    assert [name for name, value in purged.items() if value in ledger and name not in ("hub", "type")] == [
        "root",
        "key",
    ]
    report = run_import(memory, RELEASE / "notes")
    assert report["created"] == 0 and list(codes(report["left"]).values()) == ["forgotten_here"]
