"""Two instances on one folder, with an index each and no watcher: the feed alone keeps them in step."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from inkwell.accounts.models import Base
from inkwell.memory import indexer, writing
from inkwell.memory.indexer import Indexer
from inkwell.replication import change_feed
from inkwell.teams.sweeper import sweep
from tests.operations.sites import command, idea
from tests.support.memory import refused
from tests.support.servers import eventually


class Pair:
    def __init__(self, postgres, site, folder):
        self._site, self._folder = site, folder
        self.url = postgres.new_database()
        self.sql = lambda statement: postgres.sql(self.url, statement)
        self.a, self.b = self.open("a"), self.open("b")
        self.key = self.a.add_team("red", "First")
        self.on_a, self.on_b = self.a.memory(self.key), self.b.memory(self.key)
        assert self.titles_on_b() == ["First"]

    def open(self, name):
        return self._site(self._folder / "data", database_url=self.url, index_path=self._folder / name)

    def command(self, *arguments):
        return command(
            *arguments, data_path=self.a.folder, database_url=self.url, index_path=self._folder / "cli"
        )

    def titles_on_b(self):
        return self.b.titles(self.key)

    def bytes_of_index(self, name):
        return b"".join(path.read_bytes() for path in (self._folder / name).rglob("*") if path.is_file())


@pytest.fixture
def pair(postgres, site, tmp_path):
    return Pair(postgres, site, tmp_path)


@pytest.fixture
def held_write(pair, monkeypatch):
    """A write on A that has committed its feed row, and waits before it touches a file."""
    announced, go_on, changing = threading.Event(), threading.Event(), writing.changing

    def wait_then_change(*arguments, **options):
        monkeypatch.undo()
        announced.set()
        go_on.wait(60)
        return changing(*arguments, **options)

    monkeypatch.setattr(writing, "changing", wait_then_change)
    with ThreadPoolExecutor() as pool:
        write = pool.submit(pair.on_a.remember, idea("Held"))
        assert announced.wait(60)
        try:
            yield write, go_on, pool
        finally:
            go_on.set()


def test_the_migrations_arrive_at_the_models_on_postgresql(pair):
    with pair.a.instance.database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_reader_that_sees_a_feed_row_waits_for_its_file(pair, held_write):
    _, go_on, pool = held_write
    assert pair.a.titles(pair.key) == ["First"], "the writer's own replica need not wait"
    reads = [pool.submit(pair.titles_on_b), pool.submit(pair.open("fresh").titles, pair.key)]
    eventually(lambda: pair.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == [(2,)])
    go_on.set()
    assert [read.result() for read in reads] == [["First", "Held"]] * 2


def test_a_writer_that_loses_its_connection_still_holds_the_others_off(pair, held_write):
    write, go_on, pool = held_write
    holders = "FROM pg_locks WHERE locktype = 'advisory' AND classid <> 6909547"  # not admin.db's own
    assert pair.sql(f"SELECT pg_terminate_backend(pid, 30000) {holders}") == [(True,)]
    second = pool.submit(pair.on_b.remember, idea("Held", force=False))
    eventually(lambda: pair.sql(f"SELECT 1 {holders}") or second.done())
    go_on.set()
    assert second.result()["id"] == write.result()["id"]
    assert pair.a.titles(pair.key) == ["First", "Held"]


def test_a_write_that_died_before_its_index_reaches_both(pair, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(writing, "index_paths", die)
        pair.on_a.remember(idea("Orphan"))
    assert pair.titles_on_b() == pair.a.titles(pair.key) == ["First", "Orphan"]


def test_a_replica_further_behind_than_the_feed_goes_misses_nothing(pair, monkeypatch):
    monkeypatch.setattr(change_feed, "KEPT_CHANGES", 2)
    monkeypatch.setattr(change_feed, "_PRUNE_EVERY", 1)
    for number in range(5):
        pair.on_a.remember(idea(f"Later {number}"))
    assert pair.sql("SELECT count(*) FROM changes") == [(2,)]
    assert len(pair.titles_on_b()) == 6


def test_a_large_replica_that_starts_catches_up_without_the_lock_and_misses_nothing(pair, monkeypatch):
    monkeypatch.setattr(indexer, "LARGE", 0)
    pair.b.instance.memories.close()
    pair.on_a.remember(idea("Meanwhile"))
    go_on, complete = threading.Event(), Indexer.complete
    monkeypatch.setattr(Indexer, "complete", lambda *given: (go_on.wait(60), complete(*given))[1])
    pair.b = pair.open("b")
    pair.b.instance.memories.start()
    on_b = pair.b.memory(pair.key)
    assert "being checked" in on_b.search({"query": "first"})["degraded"]
    pair.on_a.remember(idea("Later"))
    assert "Later" in pair.titles_on_b()
    go_on.set()
    assert on_b.remember(idea("Meanwhile", force=False))["action"] == "updated"
    assert pair.titles_on_b() == ["First", "Later", "Meanwhile"]


def test_a_database_that_was_rolled_back_hides_no_write(pair):
    pair.on_a.remember(idea("Second"))
    assert len(pair.titles_on_b()) == 2
    pair.sql("DELETE FROM changes WHERE number = 2")
    pair.on_a.remember(idea("Third"))
    assert pair.titles_on_b() == ["First", "Second", "Third"]


@pytest.mark.parametrize("restarted", [False, True])
def test_a_purge_scrubs_the_other_replicas_index(pair, restarted):
    entry_id = pair.on_a.remember(idea("Zanzibarquux"))["id"]
    pair.titles_on_b()
    pair.on_a.forget({"entry_id": entry_id})
    pair.titles_on_b()
    assert b"anzibarquux" in pair.bytes_of_index("b")
    if restarted:
        pair.b.instance.memories.close()
        pair.b = pair.open("b")
    pair.on_a.forget({"entry_id": entry_id, "purge": True})
    assert pair.titles_on_b() == ["First"]
    assert b"anzibarquux" not in pair.bytes_of_index("b")


def test_a_purge_leaves_no_file_name_in_the_feed(pair):
    (pair.a.folder / "teams/red/entries/Zanzibarquux.md").write_text("# By hand")
    pair.on_a.rebuild({})
    entry_id = pair.on_a.search({"query": "hand"})["results"][0]["id"]
    pair.on_a.remember(idea("Changed", entry_id=entry_id))
    assert pair.titles_on_b() == ["Changed", "First"]
    assert "anzibarquux" in str(pair.sql("SELECT * FROM changes"))
    pair.on_a.forget({"entry_id": entry_id, "purge": True})
    assert "anzibarquux" not in str(pair.sql("SELECT * FROM changes"))
    assert pair.titles_on_b() == ["First"]


def test_a_deleted_teams_index_leaves_the_other_replica(pair):
    blue = pair.a.add_team("blue", "Stays")
    pair.b.titles(blue)
    pair.a.admin.delete_team("red", "red")
    assert pair.sql("SELECT count(DISTINCT team_id) FROM changes") == [(1,)]
    assert b"First" in pair.bytes_of_index("b")
    sweep(pair.b.instance.database, pair.b.instance.memories)
    assert b"First" not in pair.bytes_of_index("b") and b"Stays" in pair.bytes_of_index("b")
    with refused("not_found"):
        pair.on_b.remember(idea("Too late"))


def test_commands_write_through_the_feed(pair, tmp_path):
    archive = pair.command("backup", "--dest", tmp_path / "out")["path"]
    pair.command("remember", "Typed", "At a shell.", "--type", "idea", "--team", "red")
    assert pair.titles_on_b() == ["First", "Typed"]
    pair.command("restore", archive, "--replace")
    assert pair.titles_on_b() == ["First"]


def test_a_backup_of_postgresql_restores_on_either_engine(pair, postgres, site, tmp_path):
    archive = pair.command("backup", "--dest", tmp_path / "out")["path"]
    for name, settings in {"sqlite": {}, "postgresql": {"database_url": postgres.new_database()}}.items():
        command("restore", archive, data_path=tmp_path / name, **settings)
        assert site(tmp_path / name, **settings).titles(pair.key) == ["First"]


def test_copy_database_moves_every_row_once(postgres, site, tmp_path):
    old, url = site(tmp_path), postgres.new_database()
    key = old.add_team("red", "First")
    revoked = old.admin.create_key("red", "laptop")["api_key"]
    old.admin.revoke_key("red", "laptop")
    old.admin.invite_member("red", "ada")
    events = old.admin.list_events()["events"]

    assert command("copy-database", "--to", url, data_path=tmp_path)["rows"]["api_keys"] == 2
    new = site(tmp_path, database_url=url)
    assert new.admin.list_events()["events"] == events
    assert new.admin.list_members("red") == old.admin.list_members("red")
    assert new.titles(key) == ["First"] and not new.works(revoked)
    assert new.works(new.add_team("blue"))
    assert command("copy-database", data_path=tmp_path, database_url=url)["code"] == "conflict"
    assert "--to" in command("copy-database", data_path=tmp_path)["error"]


def test_a_command_that_lacks_the_database_url_does_not_fall_back_on_a_stale_admin_db(postgres, tmp_path):
    data = tmp_path / "data"
    command("add-team", "red", data_path=data)
    command("copy-database", "--to", postgres.new_database(), data_path=data)
    for arguments in (["revoke-team", "red"], ["backup", "--dest", tmp_path / "out"]):
        assert "Set INKWELL_DATABASE_URL" in command(*arguments, data_path=data)["error"]
    (data / "postgresql.txt").unlink()
    assert command("list-teams", data_path=data)["count"] == 1
