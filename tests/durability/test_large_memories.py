"""A large memory is built and checked in the background. Here, twenty entries are large."""

import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from inkwell.domain.ids import derived_id
from inkwell.domain.quota import Quota, Writer
from inkwell.index.catalog import Catalog
from inkwell.index.database import Database
from inkwell.index.helper import Helper
from inkwell.index.pace import Pace
from inkwell.memory import filling, folder_job, indexer, live_index, remember
from inkwell.memory.briefing import BriefingRequest, briefing
from inkwell.memory.folder_job import FolderJob
from inkwell.memory.live_index import LiveIndex
from inkwell.memory.space import Space, read_together
from inkwell.memory.watcher import Watcher
from inkwell.operations import curation, dispatcher
from tests.support import memory as support
from tests.support.memory import refused
from tests.support.servers import eventually

ROOT = Path(__file__).parents[2]
IDS = sorted(derived_id(str(number)) for number in range(40))
HUB = IDS[-1]


def note(number):
    kind = "type: hub" if IDS[number] == HUB else f"type: idea\npart_of: [{HUB}]"
    return f"---\nid: {IDS[number]}\ntitle: Note {number}\n{kind}\n---\nwalrus n{number}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "LARGE", 20)
    (tmp_path / "entries").mkdir()
    for number, id_ in enumerate(IDS):
        (tmp_path / f"entries/{id_}.md").write_text(note(number))
    return tmp_path


@pytest.fixture
def serve(folder, open_memory):
    return lambda: open_memory(folder, serving=lambda: True)


@pytest.fixture
def impatient(monkeypatch):
    wait = LiveIndex.wait_until_whole
    monkeypatch.setattr(dispatcher, "_SECONDS_FOR_A_MISSING_ENTRY", 0)
    monkeypatch.setattr(wait, "__defaults__", (0, *wait.__defaults__[1:]))


@pytest.fixture
def without_helpers(monkeypatch):
    """No process can be started, so this one does their work, under its patches."""
    monkeypatch.setattr(Helper, "_running", Mock(side_effect=OSError))


@pytest.fixture
def scans(monkeypatch):
    asked, ask = [], FolderJob.ask

    def noting(job, question, *arguments, **options):
        asked.extend([job] * (question.__name__ == "stale_by_stamp"))
        return ask(job, question, *arguments, **options)

    monkeypatch.setattr(FolderJob, "ask", noting)
    return asked


def kill_a_build_after_one_batch(folder):
    script = """import os, pathlib, sys, tests.support.memory as m
from inkwell.memory import filling, indexer
indexer.LARGE, filling._SMALLEST_BATCH = 20, 10
store = filling._Hand.store
filling._Hand.store = lambda *arguments: (store(*arguments), os._exit(9))
m.Memory(pathlib.Path(sys.argv[1])).ids()"""
    assert subprocess.run([sys.executable, "-c", script, folder], cwd=ROOT).returncode == 9


def test_a_part_left_by_a_kill_is_searched_and_never_taken_for_the_whole(
    folder, held_checks, impatient, serve
):
    kill_a_build_after_one_batch(folder)
    for number, id_ in enumerate(IDS):
        (folder / "history" / id_).mkdir(parents=True)
        (folder / "history" / id_ / "20200101T000000.000000Z.md").write_text(note(number))
    for memory in (serve(), serve()):
        reply = memory.search("walrus", limit=50)
        assert reply["count"] == 11 and "has 11 of about 40 entries" in reply["degraded"]
    assert "11 of about 40" in memory.list()["warnings"][0]
    text = read_together([Space(lambda: memory.base)], briefing, BriefingRequest(project="Note 99"), {})
    assert "may be incomplete" in text and "No hub matches" not in text
    before = memory.files()
    for attempt in (
        lambda: memory.run(curation.forgotten),
        lambda: memory.run(curation.changes),
        lambda: memory.run(curation.history, {"entry_id": IDS[30]}),
        lambda: memory.recall(IDS[30]),
        lambda: memory.forget(IDS[30]),
        lambda: memory.remember("Note 30", "a twin", part_of=[HUB]),
        lambda: memory.add("Over", writer=Writer(quota=Quota(max_entries=20))),
        lambda: memory.doctor({}),
        lambda: memory.catalog(Catalog.size),
    ):
        with refused("unavailable", "11 of about 40"):
            attempt()
    assert memory.files() == before

    held_checks.set()
    assert memory.rebuild()["entries_indexed"] == 40
    assert "being built" not in memory.search("walrus").get("degraded", "")
    assert memory.catalog(Catalog.last_row) == 40  # the hub came first, so no member was indexed twice
    assert memory.remember("Note 30", "changed", part_of=[HUB])["id"] == IDS[30]


def test_a_write_that_waits_for_the_whole_looks_for_twins_in_the_whole(
    folder, held_checks, serve, monkeypatch
):
    kill_a_build_after_one_batch(folder)
    memory, wait = serve(), LiveIndex.wait_until_whole
    monkeypatch.setattr(LiveIndex, "wait_until_whole", lambda *given: (held_checks.set(), wait(*given)))
    monkeypatch.setattr(remember, "_look", look := Mock(wraps=remember._look))
    memory.remember("Another note", "narwhal", part_of=[HUB])
    assert {call.args[0].gap for call in look.call_args_list} == {""}


def between_reading_and_storing(monkeypatch, act):
    def act_first(hand, wanted):
        hand._reading.result()
        act(hand._job)
        return store(hand, wanted)

    store = filling._Hand.store
    monkeypatch.setattr(filling._Hand, "store", act_first)
    monkeypatch.setattr(filling, "_SMALLEST_BATCH", 16)


def test_a_command_waits_for_the_whole_and_a_file_changed_in_mid_build_is_read_again(
    folder, open_memory, monkeypatch
):
    def edit(job):
        (folder / f"entries/{IDS[0]}.md").write_text(note(0).replace("walrus", "narwhal"))
        (folder / f"entries/{IDS[1]}.md").unlink(missing_ok=True)

    between_reading_and_storing(monkeypatch, edit)
    memory = open_memory(folder)
    assert memory.found("narwhal") == [IDS[0]]
    assert memory.ids() == set(IDS) - {IDS[1]}


def test_a_batch_whose_process_died_before_storing_it_is_read_again(folder, open_memory, monkeypatch):
    monkeypatch.setattr(folder_job, "usable_cores", lambda: 1)
    between_reading_and_storing(monkeypatch, FolderJob._end_helpers)
    assert open_memory(folder).ids() == set(IDS)


@pytest.mark.parametrize("cores", [1, 3])
def test_files_that_a_batch_has_no_room_for_follow_in_the_next(
    folder, open_memory, monkeypatch, without_helpers, cores
):
    monkeypatch.setattr(folder_job, "usable_cores", lambda: cores)
    monkeypatch.setattr(filling, "_SMALLEST_BATCH", 7)
    monkeypatch.setattr(filling, "_BATCH_BYTES", 2 * len(note(0)) + 10)
    memory = open_memory(folder)
    assert memory.ids() == set(IDS) and memory.catalog(Catalog.last_row) == 40
    assert not filling._held


def test_a_third_build_waits_with_no_process_and_holds_up_no_check(folder, serve, monkeypatch):
    pace, jobs, one_of = Pace(), [], FolderJob.one_of
    monkeypatch.setattr(support, "Pace", lambda: pace)
    monkeypatch.setattr(FolderJob, "one_of", lambda job, places: jobs.append(job) or one_of(job, places))
    with pace.builds, pace.builds:
        memory = serve()
        memory.search("walrus")
        eventually(lambda: folder_job.WAITING in [one.stage for one in memory.base.activities.current()])
        assert "has 0 of about 40" in memory.search("walrus")["degraded"]
        assert not any(helper._process for helper in jobs[0]._helpers)
    memory.upkeep.wait_until_whole()
    memory.close()
    with pace.builds, pace.builds:
        assert serve().add("Written after a check")


def test_a_start_answers_from_the_index_while_the_folder_is_checked(folder, held_checks, serve, open_memory):
    held_checks.set()
    with closing(open_memory(folder)) as earlier:
        earlier.ids()
    held_checks.clear()
    (folder / f"entries/{IDS[0]}.md").unlink()
    (folder / f"entries/{IDS[1]}.md").write_text(note(1).replace("walrus", "narwhal"))
    (folder / "entries/new.md").write_text("---\ntitle: New\ntype: idea\n---\nnarwhal")

    memory = serve()
    reply = memory.search("walrus", limit=50)
    assert reply["count"] == 40 and "being checked" in reply["degraded"]
    held_checks.set()
    assert memory.remember("New", "narwhal too")["action"] == "updated"
    reply = memory.search("narwhal")
    assert reply["count"] == 2 and "being checked" not in reply.get("degraded", "")
    assert IDS[0] not in memory.ids()


def test_a_snapshot_from_before_the_end_of_a_check_does_not_pass_for_checked(
    folder, held_checks, serve, monkeypatch
):
    held_checks.set()
    serve().upkeep.wait_until_whole()
    held_checks.clear()
    (folder / f"entries/{IDS[0]}.md").unlink()
    gap = LiveIndex.gap

    def late(live, index, catalog):
        held_checks.set()
        live.wait_until_whole(index)
        return gap(live, index, catalog)

    monkeypatch.setattr(LiveIndex, "gap", late)
    assert serve().catalog(Catalog.size).entries == 39


def test_a_build_that_fills_the_disk_gives_way_to_a_temporary_index(
    folder, serve, monkeypatch, without_helpers
):
    connect, full = Database._connect, [True]

    def without_room(database):
        db = connect(database)
        if full and database.path.is_relative_to(folder):
            db.execute("PRAGMA max_page_count = 1")  # as many as it has
        return db

    monkeypatch.setattr(Database, "_connect", without_room)
    monkeypatch.setattr(live_index, "is_full", lambda _: bool(full))
    memory = serve()
    eventually(lambda: memory.search("walrus", limit=50)["count"] == 40)
    assert memory.base.has_private_index
    with refused("storage_error"):
        memory.add("Too early")
    assert memory.base.has_private_index
    full.clear()
    assert memory.add("In time") in memory.ids() and not memory.base.has_private_index


def test_a_watched_folder_is_not_scanned_again_by_a_second_process_or_for_an_unknown_id(serve, scans):
    first = serve()
    first.upkeep.patrol(time.time(), by_events=True).result()
    scans.clear()
    second = serve()
    second.upkeep.patrol(time.time(), by_events=True).result()
    with refused("not_found"):
        second.forget(derived_id("unknown"))
    assert not scans
    first.close()
    second.upkeep.patrol(time.time(), by_events=True).result()
    assert len(scans) == 1


def test_hand_edits_are_seen_also_in_a_new_subfolder(serve):
    memory = serve()
    with closing(Watcher(lambda: [memory.base])):
        memory.upkeep.wait_until_whole()
        for word in ("narwhal", "beluga"):
            memory.write_file("sea/deep/note.md", word, reconcile=False)
            eventually(lambda word=word: memory.found(word))
