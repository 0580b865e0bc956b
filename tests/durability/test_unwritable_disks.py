"""A real disk that is full or read-only, and folders that may not be written."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing

import pytest

from inkwell.backup.making import make_backup
from inkwell.settings import Settings
from inkwell.store.reserve import Reserve
from inkwell.teams.instance import Instance
from tests.support.clients import Agent
from tests.support.memory import refused
from tests.support.operations import Admin
from tests.support.programs import require
from tests.support.servers import INKWELL, run_cli, server_thread
from tests.support.service import PASSWORD, http_client, live_service


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def mount(self, *options):
        return subprocess.run([require("mount"), *options, self.folder], capture_output=True).returncode == 0

    def fill(self):
        with pytest.raises(OSError, match="space"), (self.folder / "ballast").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(256 * 1024))

    def empty(self):
        (self.folder / "ballast").unlink()

    def holds(self, word):
        return any(word in path.read_bytes() for path in self.folder.rglob("*") if path.is_file())


@pytest.fixture
def disk(tmp_path):
    disk = Disk(tmp_path / "disk")
    disk.folder.mkdir()
    # Skipped in CI too: a container may not mount, or may mount with no limit on the size.
    if sys.platform != "linux" or not disk.mount("-t", "tmpfs", "-o", "size=12m", "tmpfs"):
        pytest.skip("mounting a small disk needs root on Linux")
    try:
        if shutil.disk_usage(disk.folder).total > 12 * 1024**2 or not disk.mount("-o", "remount,rw"):
            pytest.skip("this system's tmpfs cannot be limited or remounted")
        yield disk
    finally:
        subprocess.run(["umount", "--lazy", disk.folder], check=True)


@pytest.fixture(autouse=True)
def spares(tmp_path, monkeypatch):
    """Lists the folders of temporary indexes."""
    place = tmp_path / "tmp"
    place.mkdir()
    monkeypatch.setenv("TMPDIR", str(place))
    monkeypatch.setattr(tempfile, "tempdir", str(place))
    monkeypatch.setattr("inkwell.memory.index_places._PLENTY_BYTES", 0)
    return lambda: list(place.glob("inkwell-*"))


def idea(title):
    return {"title": title, "content": f"{title}.", "entry_type": "idea"}


def found(agent, query):
    return [hit["id"] for hit in agent.call("search", query=query)["results"]]


def is_refused(reply, cause):
    return reply.get("code") == "storage_error" and cause in reply["error"]


@pytest.fixture
def team(disk):
    """A stopped server's team: its name, its key, its one entry and the name of its owner."""
    with live_service(disk.folder) as service:
        name, key = service.team()
        entry_id = Agent(service.url, key).call("remember", **idea("Walrus"))["id"]
        return name, key, entry_id, service.person(name, "owner").name


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(disk, open_memory):
    memory = open_memory(disk.folder)
    entry_id = memory.add("Walrus")
    before = memory.files()
    disk.fill()
    with refused("storage_error", "space"):
        memory.supersede(entry_id, "Narwhal")
    assert (memory.files(), memory.found("walrus")) == (before, [entry_id])
    disk.empty()
    assert memory.found("narwhal") == []
    assert {memory.supersede(entry_id, "Narwhal")} == memory.ids()


def test_a_server_starts_on_a_full_disk_and_lets_people_in_and_out(disk, team):
    name, key, entry_id, owner = team
    disk.fill()
    with live_service(disk.folder) as service:
        agent, visitor = Agent(service.url, key), service.visitor()
        assert http_client(service.url).get("/readyz").status_code == 200
        assert found(agent, "walrus") == [entry_id]
        assert is_refused(agent.call("remember", **idea("Narwhal")), "space")
        assert visitor.log_in(name=owner, password=PASSWORD).status_code == 303 and visitor.is_logged_in
        assert service.api.get("/teams").json()["teams"][0]["name"] == name
        for number in range(40):  # more than its WAL would have room for
            disk.fill()
            service.instance.logins.start(service.instance.logins.by_key(key, "here"), f"10.0.0.{number}")
        disk.fill()
        service.admin.revoke_key(name, "default")
        assert not service.works(key)
    disk.fill()
    with live_service(disk.folder) as service:
        assert not service.works(key)


@pytest.mark.parametrize("notes", [0, 120], ids=["a small index", "an index larger than the reserve"])
def test_a_purge_on_a_full_disk_leaves_no_trace(disk, team, notes, spares):
    name, key, entry_id, _ = team
    for number in range(notes):
        words = random.Random(number).randbytes(2000).hex(" ", 4)
        (disk.folder / "teams" / name / "entries" / f"{number}.md").write_text(f"# Note {number}\n{words}")
    with live_service(disk.folder) as service:
        assert Agent(service.url, key).call("list")["total"] == notes + 1
    disk.fill()
    with live_service(disk.folder) as service:
        agent = Agent(service.url, key)
        assert agent.call("forget", entry_id=entry_id, purge=True).get("purged")
        assert (agent.call("list")["total"], bool(spares())) == (notes, bool(notes))
        disk.empty()
        assert "id" in agent.call("remember", **idea("Narwhal"))
        assert not spares()
    assert not disk.holds(b"alrus")


@pytest.mark.parametrize("lacking", ["the reserve", "the index"])
def test_reads_go_on_where_a_full_disk_has_no_reserve_or_no_index(disk, team, lacking, spares):
    name, key, entry_id, _ = team
    if lacking == "the reserve":
        (disk.folder / ".reserve").unlink()
    else:
        shutil.rmtree(disk.folder / "teams" / name / "index")
    disk.fill()
    with live_service(disk.folder) as service:
        agent = Agent(service.url, key)
        assert found(agent, "walrus") == [entry_id]
        assert is_refused(agent.call("remember", **idea("Narwhal")), "space")
        if lacking == "the reserve":
            assert is_refused(service.api.post("/teams", json={"name": "new"}).json(), "space")
        disk.empty()
        assert "id" in agent.call("remember", **idea("Narwhal"))
        assert service.api.post("/teams", json={"name": "new"}).is_success and not spares()


def test_teams_are_served_from_a_read_only_disk(disk, team, spares):
    name, key, entry_id, _ = team
    assert disk.mount("-o", "remount,ro")
    with live_service(disk.folder) as service:
        agent = Agent(service.url, key)
        assert http_client(service.url).get("/readyz").status_code == 200
        assert found(agent, "walrus") == [entry_id]
        assert [spare.stat().st_mode & 0o777 for spare in spares()] == [0o700]
        assert service.api.get("/teams").json()["teams"][0]["name"] == name
        assert is_refused(agent.call("remember", **idea("Narwhal")), "read-only")
        assert is_refused(agent.call("forget", entry_id=entry_id, purge=True), "read-only")
        assert is_refused(service.api.post("/teams", json={"name": "new"}).json(), "read-only")
        assert disk.mount("-o", "remount,rw")
        with closing(Instance(service.settings)) as other:
            Admin(other).revoke_key(name, "default")
        assert not service.works(key)
    assert not spares()


@pytest.mark.parametrize(
    "trouble", [Disk.fill, lambda disk: disk.mount("-o", "remount,ro")], ids=["full", "ro"]
)
def test_such_a_disk_can_be_backed_up(disk, team, trouble, tmp_path):
    trouble(disk)
    made = make_backup(Settings(data_path=disk.folder), tmp_path / "backups")
    assert (made["teams"], made["warnings"]) == ([team[0]], [])


@pytest.mark.parametrize("side_files", [("-wal", "-shm"), ("-wal",)])
def test_a_read_only_snapshot_of_a_running_server_has_its_last_commits(disk, tmp_path, side_files, spares):
    with live_service(tmp_path / "live") as service:
        _, key = service.team()
        subprocess.run(["cp", "-a", f"{tmp_path}/live/teams", disk.folder], check=True)
        for suffix in ("", *side_files):
            subprocess.run(["cp", f"{tmp_path}/live/admin.db{suffix}", disk.folder], check=True)
    assert disk.mount("-o", "remount,ro")
    with live_service(disk.folder) as service:
        assert Agent(service.url, key).call("list")["total"] == 0
    assert not spares()


@pytest.mark.parametrize("admin_db", ["none", "not migrated"])
def test_a_single_user_is_served_from_a_read_only_disk(disk, admin_db, spares):
    (disk.folder / "entries").mkdir()
    (disk.folder / "entries" / "note.md").write_text("# Walrus\n")
    if admin_db != "none":
        with closing(sqlite3.connect(disk.folder / "admin.db")) as db:
            db.execute("CREATE TABLE other (a)")
    assert disk.mount("-o", "remount,ro")
    with server_thread(disk.folder, enable_dashboard=True) as server:
        agent = Agent(server.url)
        assert len(found(agent, "walrus")) == 1
        assert is_refused(agent.call("remember", **idea("Narwhal")), "read-only")
        assert server.app.state.host.usage.report("local")
    assert not spares()


def without_roots(*capabilities):
    """What goes before a command, for file modes to bind it."""
    dropped = ",".join(f"-{name}" for name in capabilities)
    return [require("setpriv"), f"--bounding-set={dropped}"] if os.geteuid() == 0 else []


@pytest.mark.parametrize("closed", [".", "index", "index/inkwell.db"])
def test_a_command_without_permission_reads_and_is_told_why_it_cannot_write(closed, memory, spares):
    memory.add("Walrus")
    memory.close()
    (memory.entries / "by-hand.md").write_text("# Walrus tusks\n")
    (memory.folder / closed).chmod(0o500)
    without_override = without_roots("dac_override")
    if subprocess.run([*without_override, "test", "!", "-w", memory.folder / closed]).returncode:
        pytest.skip("this root cannot give up its right to write everywhere")
    options = {"command": [*without_override, *INKWELL], "data_path": memory.folder}
    assert "Walrus tusks" in run_cli("search", "walrus", **options).stdout
    assert "writable for the server's user" in run_cli("forget", "0" * 32, **options).stderr
    assert not spares()


@pytest.mark.parametrize("has_an_index", [True, False])
def test_entries_that_may_be_listed_but_not_entered_are_no_empty_memory(has_an_index, memory, spares):
    memory.add("Walrus")
    memory.close()
    if not has_an_index:
        shutil.rmtree(memory.folder / "index")
    without_override = without_roots("dac_override", "dac_read_search")
    memory.entries.chmod(0o600)
    try:
        if subprocess.run([*without_override, "test", "!", "-x", memory.entries]).returncode:
            pytest.skip("this root cannot give up its right to read everywhere")
        done = run_cli("search", "walrus", command=[*without_override, *INKWELL], data_path=memory.folder)
    finally:
        memory.entries.chmod(0o700)
    assert done.returncode and "Could not list the entries/ folder" in done.stderr


def test_a_temporary_index_that_a_cleaner_removed_comes_back_closed_to_others(open_memory, tmp_path, spares):
    (tmp_path / "data" / "entries").mkdir(parents=True)
    (tmp_path / "data" / "entries" / "note.md").write_text("# Walrus\n")
    (tmp_path / "data" / "index").touch()  # so that not even root can make the index there
    memory = open_memory(tmp_path / "data")
    assert memory.found("walrus")
    shutil.rmtree(*spares())
    assert memory.found("walrus")
    assert [spare.stat().st_mode & 0o777 for spare in spares()] == [0o700]
    memory.close()
    assert not spares()


def test_a_link_in_the_reserves_place_is_not_followed(tmp_path, monkeypatch):
    (own := tmp_path / "own.txt").write_text("Walrus")
    (tmp_path / ".reserve").symlink_to(own)
    Reserve(tmp_path).fill()
    monkeypatch.setattr("inkwell.store.reserve.is_full", lambda _: True)
    with Reserve(tmp_path).lent(urgent=True):
        assert own.read_bytes() == b"Walrus"


def test_the_reserve_takes_space_on_a_disk_that_compresses(tmp_path):
    Reserve(tmp_path).fill()
    assert len(zlib.compress((tmp_path / ".reserve").read_bytes(), 1)) >= 8 * 1024**2
