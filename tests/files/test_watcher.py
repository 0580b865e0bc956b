import shutil
import subprocess
import time
from contextlib import closing
from unittest.mock import Mock

import pytest

from inkwell.index.catalog import Catalog
from inkwell.memory.watcher import Watcher
from tests.support.programs import require
from tests.support.servers import eventually


@pytest.fixture(params=["events", "polling", "events that never come"])
def watched(request, memory, monkeypatch):
    if request.param == "events":
        monkeypatch.setattr("inkwell.memory.watcher._SHORTEST_PAUSE", 3600)  # no scan may stand in for them
    if request.param == "events that never come":
        monkeypatch.setattr(Watcher, "_by_memory", lambda *_: {})
    memory.write_file("ready.md", "ready", reconcile=False)
    asked_each_round = Mock(return_value=[memory.base])
    with closing(Watcher(asked_each_round, always_poll=request.param == "polling")):
        eventually(lambda: asked_each_round.call_count > 1)  # the first starts the watch and scans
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

    monkeypatch.setattr("inkwell.memory.live_index.time", Mock(wraps=time, sleep=finish_the_save))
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
