import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from unittest.mock import Mock

import pytest

from inkwell.index.catalog import Catalog
from inkwell.memory.file_events import FileEvents
from inkwell.memory.watcher import Watcher
from tests.support.programs import require
from tests.support.servers import eventually


@contextmanager
def watching(memories, **options):
    """Once the watch has begun, and each has had its first scan."""
    for memory in memories:
        memory.ids()
        memory.write_file("ready.md", "ready", reconcile=False)
    with closing(Watcher(lambda: [memory.base for memory in memories], **options)):
        eventually(lambda: all(memory.found("ready") for memory in memories))
        yield


@pytest.fixture
def no_routine_scans(monkeypatch):
    monkeypatch.setattr("inkwell.memory.watcher._SHORTEST_PAUSE", 3600)


@pytest.fixture(params=["events", "polling", "events that never come"])
def watched(request, memory, monkeypatch):
    if request.param == "events":
        request.getfixturevalue("no_routine_scans")  # none may stand in for them
    if request.param == "events that never come":
        monkeypatch.setattr(FileEvents, "_by_memory", lambda *_: {})
    with watching([memory], always_poll=request.param == "polling"):
        yield memory


def test_edits_renames_and_deletions_are_searchable_without_rebuild(watched):
    file = watched.write_file("sub/note.md", "---\nid: n\n---\nwalrus", reconcile=False)
    (entry_id,) = eventually(lambda: watched.found("walrus"))
    file.write_text("---\nid: n\n---\nnarwhal")
    eventually(lambda: watched.found("narwhal") == [entry_id])
    file.parent.rename(watched.entries / "other")
    eventually(lambda: watched.catalog(lambda catalog: catalog.get(entry_id).path) == "other/note.md")
    shutil.rmtree(watched.entries / "other")
    eventually(lambda: entry_id not in watched.ids())


def test_a_git_checkout_of_a_thousand_files_is_taken_in(memory):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(
            [require("git"), *identity, *arguments], cwd=memory.entries, check=True, capture_output=True
        )

    git("init", "-b", "empty")
    git("commit", "--allow-empty", "-m", "none")
    git("checkout", "-b", "full")
    for number in range(1000):
        memory.write_file(f"part{number % 10}/{number}.md", f"note {number}", reconcile=False)
    git("add", ".")
    git("commit", "-m", "all")
    with closing(Watcher(lambda: [memory.base])):
        for branch, total in (("empty", 0), ("full", 1000)):
            git("checkout", branch)
            eventually(lambda total=total: memory.list()["total"] == total)


def test_a_save_by_rename_is_one_reindex_with_no_passing_deletion(watched, monkeypatch):
    def finish_the_save(seconds_allowed):
        if seconds_allowed > 0.12 and not file.exists():  # what a slow editor needs
            file.write_text("narwhal")

    monkeypatch.setattr("inkwell.memory.indexer.time", Mock(wraps=time, sleep=finish_the_save))
    file = watched.write_file("note.md", "walrus", reconcile=False)
    (entry_id,) = eventually(lambda: watched.found("walrus"))
    rows_before = watched.catalog(Catalog.last_row)
    (watched.entries / ".note.md.swp").write_bytes(b"\0swap")
    file.rename(watched.entries / "note.md~")
    eventually(file.exists)
    while not watched.found("narwhal"):
        assert entry_id in watched.ids()
    (watched.entries / "ready.md").unlink()  # once a later change is in, all of the save's events are too
    eventually(lambda: watched.ids() == {entry_id})
    assert watched.catalog(Catalog.last_row) == rows_before + 1
    assert file.read_text() == "narwhal"


@pytest.mark.parametrize("way", ["moved", "removed"])
@pytest.mark.usefixtures("no_routine_scans")
def test_a_folder_that_was_replaced_is_taken_in_and_watched(open_memory, tmp_path, way):
    *_, last = memories = [open_memory(tmp_path / str(number)) for number in range(8)]
    with watching(memories):
        if way == "moved":
            last.entries.rename(last.folder / "old")
        else:
            shutil.rmtree(last.entries)  # the next folder often gets the same inode
        for word in ("walrus", "narwhal"):
            last.write_file(f"{word}.md", word, reconcile=False)
            eventually(lambda word=word: last.found(word))
        assert not last.found("ready")


def test_scans_reach_every_memory_even_if_one_is_always_due(open_memory, tmp_path, monkeypatch):
    monkeypatch.setattr(FileEvents, "_by_memory", lambda *_: {})
    for name in ("_SHORTEST_PAUSE", "_PAUSE_FACTOR_WITH_EVENTS"):
        monkeypatch.setattr(f"inkwell.memory.watcher.{name}", 0)
    monkeypatch.setattr("inkwell.memory.watcher._SCAN_SECONDS_A_ROUND", 1e-9)  # one at a time
    *_, last = memories = [open_memory(tmp_path / str(number)) for number in range(3)]
    with watching(memories):
        for word in ("walrus", "narwhal"):
            last.write_file(f"{word}.md", word, reconcile=False)
            eventually(lambda word=word: last.found(word))


@pytest.mark.parametrize("always_poll", [False, True])
def test_a_memory_that_is_locked_delays_no_other(memory, open_memory, tmp_path, always_poll):
    other = open_memory(tmp_path / "other")
    with watching([memory, other], always_poll=always_poll):
        with memory.upkeep.frozen():
            memory.write_file("note.md", "walrus", reconcile=False)
            for word in ("walrus", "narwhal"):
                other.write_file(f"{word}.md", word, reconcile=False)
                eventually(lambda word=word: other.found(word))
        eventually(lambda: memory.found("walrus"))
