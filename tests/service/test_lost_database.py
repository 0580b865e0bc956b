"""admin.db is removed, replaced or cut short: under a running server, or between two starts."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Team
from inkwell.backup.making import make_backup
from inkwell.settings import Settings
from inkwell.teams.single_user import SingleUser
from tests.support.clients import Agent, add_team, bearer
from tests.support.memory import refused
from tests.support.operations import Tools
from tests.support.servers import ADMIN_KEY, run_cli, server_process
from tests.support.service import http_client, live_service

WALRUS = {"title": "Walrus", "content": "Walrus.", "entry_type": "idea"}


def remove(folder, pattern="admin.db*"):
    for path in folder.glob(pattern):
        path.unlink()


def replace(folder):
    AdminDatabase(Settings(data_path=folder / "other")).close()
    (folder / "other" / "admin.db").replace(folder / "admin.db")


def readiness(server):
    return http_client(server.url).get("/readyz").status_code


def team_names(path):
    with closing(sqlite3.connect(path)) as db:
        return [name for (name,) in db.execute("SELECT name FROM teams")]


LOSSES = {
    "all removed": remove,
    "the main file removed": lambda folder: remove(folder, "admin.db"),
    "the WAL removed": lambda folder: remove(folder, "admin.db-wal"),
    "the shared memory removed": lambda folder: remove(folder, "admin.db-shm"),
    "emptied": lambda folder: os.truncate(folder / "admin.db", 0),
    "replaced": replace,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_running_server_that_loses_it_is_not_ready_and_acknowledges_nothing(loss, tmp_path, caplog):
    with live_service(tmp_path) as service:
        _, key = service.team()
        LOSSES[loss](tmp_path)
        assert readiness(service) == service.mcp(key).status_code == 503
        assert service.api.post("/teams", json={"name": "late"}).status_code == 503
        assert not (tmp_path / "teams" / "late").exists()
    (line,) = [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]
    assert "admin.db" in line and "removed or replaced" in line and "inkwell restore" in line


@pytest.mark.parametrize(("name", "share"), [("admin.db", 0.5), ("admin.db-wal", 0), ("admin.db-wal", 0.5)])
def test_a_running_server_notices_that_a_file_is_cut_short(name, share, tmp_path, caplog):
    AdminDatabase(Settings(data_path=tmp_path)).close()  # moves the tables into the main file
    with live_service(tmp_path) as service:
        service.team()
        os.truncate(tmp_path / name, int((tmp_path / name).stat().st_size * share))
        assert readiness(service) == service.api.post("/teams", json={"name": "late"}).status_code == 503
    assert "cut short" in caplog.text


def test_an_operators_vacuum_is_no_loss(tmp_path):
    def run(sql):
        script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])"
        command = [sys.executable, "-c", script, tmp_path / "admin.db"]
        subprocess.run([*command, f"{sql}; PRAGMA wal_checkpoint(TRUNCATE)"], check=True)

    with live_service(tmp_path) as service:
        _, key = service.team()
        for sql in ("CREATE TABLE big AS SELECT zeroblob(1000000)", "DROP TABLE big; VACUUM"):
            run(sql)
            assert readiness(service) == 200 and service.works(key)


def test_a_write_during_which_it_is_lost_is_not_acknowledged(tmp_path):
    database = AdminDatabase(Settings(data_path=tmp_path))
    with closing(database), refused("unavailable", "removed or replaced"), database.writing() as session:
        session.add(Team(name="late", folder="late"))
        remove(tmp_path)


def test_a_file_that_is_moved_away_gets_its_last_writes_and_its_successor_does_not(tmp_path):
    with live_service(tmp_path) as service:
        name, _ = service.team()
        (tmp_path / "admin.db").rename(tmp_path / "old.db")
        replace(tmp_path)
        assert readiness(service) == 503
    assert (team_names(tmp_path / "old.db"), team_names(tmp_path / "admin.db")) == ([name], [])


@pytest.fixture
def lost(tmp_path):
    """A data folder with two teams' entries and no admin.db; the first team's key; and a backup."""
    folder = tmp_path / "data"
    with live_service(folder) as service:
        keys = [service.admin.create_team(name)["api_key"] for name in ("default", "red")]
        for key in keys:
            Agent(service.url, key).call("remember", **WALRUS)
        archive = make_backup(service.settings, tmp_path / "backups")["path"]
    remove(folder)
    return folder, keys[0], archive


def test_a_start_without_it_is_not_ready_until_a_backup_is_restored(lost):
    folder, key, archive = lost
    with server_process(folder, "up", admin_api_key=ADMIN_KEY) as server:
        assert readiness(server) == Agent(server.url, key).post("tools/list").status_code == 503
        assert all(word in server.log for word in ("admin.db", "restore", "add-team", "default, red"))
        assert run_cli("restore", archive, "--replace", data_path=folder).returncode == 0
        assert readiness(server) == 200
        assert Agent(server.url, key).call("search", query="walrus")["count"] == 1


def test_adopting_a_folder_is_a_way_out_and_a_new_team_is_not(lost, caplog):
    folder, _, _ = lost
    (folder / "admin.db").touch()
    with live_service(folder) as service:
        assert "add-team FOLDER" in service.api.post("/teams", json={"name": "new"}).json()["error"]
    with live_service(folder) as service:
        assert readiness(service) == 503
        key = service.admin.create_team("red")["api_key"]
        assert (readiness(service), Agent(service.url, key).call("list")["total"]) == (200, 1)
    with live_service(folder) as service:
        assert "No team has these folders in teams/: default." in caplog.text


def test_folders_with_no_entries_of_a_team_do_not_count(lost):
    folder, _, _ = lost
    (folder / "teams" / "red" / "entries").rename(folder / "entries")  # a single user's
    shutil.rmtree(folder / "teams" / "default" / "entries")
    with live_service(folder) as service:
        assert readiness(service) == 200


def test_a_single_users_usage_starts_afresh(tmp_path):
    with closing(SingleUser(Settings(data_path=tmp_path, embedding_model="none"))) as user:
        user.usage.store()
        remove(tmp_path)
        Tools(user, user.access).search({"query": "walrus"})
        user.usage.store()
        assert (tmp_path / "admin.db").exists() and "walrus" in str(user.usage.report("local"))


def test_a_server_outlives_its_shared_memory_being_cut_short(tmp_path):
    with server_process(tmp_path / "data", multi_tenant=True) as server:
        api = http_client(f"{server.url}/admin/api", headers=bearer(ADMIN_KEY))
        for number, length in enumerate([0, 200, 4096, 20_000]):
            key = add_team(server.url, f"team-{number}", ADMIN_KEY)
            os.truncate(tmp_path / "data" / "admin.db-shm", length)
            assert Agent(server.url, key).call("list")["total"] == 0
            assert len(api.get("/teams").json()["teams"]) == number + 1
        os.truncate(tmp_path / "data" / "admin.db-shm", 0)
        assert run_cli("revoke-team", "team-3", data_path=tmp_path / "data").returncode == 0
        assert Agent(server.url, key).post("tools/list").status_code == 401
        assert len(make_backup(Settings(data_path=tmp_path / "data"), tmp_path / "backups")["teams"]) == 4
        os.truncate(tmp_path / "data" / "admin.db-shm", 0)
    assert server.process.returncode != -signal.SIGBUS


def test_commits_reach_past_a_macs_drive_cache(tmp_path):
    with closing(AdminDatabase(Settings(data_path=tmp_path))) as database, database.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
