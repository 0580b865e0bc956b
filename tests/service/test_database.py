"""admin.db: its migrations, and the earlier release's file."""

import hashlib
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Base
from inkwell.settings import Settings
from tests.support.clients import Agent
from tests.support.memory import refused
from tests.support.servers import INKWELL, environment
from tests.support.service import live_service

KEYS = {"acme": "an-earlier-key-with-no-prefix", "gone": "a-revoked-earlier-key"}


@pytest.fixture
def earlier(tmp_path):
    """A data folder as the earlier release left it."""
    rows = [
        ("acme", "acme", KEYS["acme"], "2025-03-01T10:00:00.5+02:00", None),
        ("gone", "gone", KEYS["gone"], "2025-03-02T10:00:00+00:00", "last week"),
    ]
    with closing(sqlite3.connect(tmp_path / "admin.db")) as db, db:
        db.execute(
            "CREATE TABLE teams (name TEXT PRIMARY KEY, folder TEXT NOT NULL UNIQUE, "
            "key_hash TEXT NOT NULL UNIQUE, created_at TEXT NOT NULL, revoked_at TEXT)"
        )
        for name, folder, key, *times in rows:
            key_hash = hashlib.sha256(key.encode()).hexdigest()
            db.execute("INSERT INTO teams VALUES (?, ?, ?, ?, ?)", (name, folder, key_hash, *times))
    entries = tmp_path / "teams" / "acme" / "entries"
    entries.mkdir(parents=True)
    (entries / "note.md").write_text("# Deploys freeze on Fridays\n")
    return tmp_path


def change(folder, statement):
    with closing(sqlite3.connect(folder / "admin.db")) as db, db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("start", ["empty", "earlier"])
def test_the_migrations_arrive_at_the_models(start, tmp_path, request):
    folder = request.getfixturevalue("earlier") if start == "earlier" else tmp_path / "new"
    with closing(AdminDatabase(Settings(data_path=folder))) as database, database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_earlier_keys_keep_working_and_revoked_ones_stay_revoked(earlier):
    with live_service(earlier) as service:
        assert Agent(service.url, KEYS["acme"]).call("search", query="deploys")["count"] == 1
        acme, gone = service.api.get("/teams").json()["teams"]
        assert (acme["created_at"], acme["revoked_at"]) == ("2025-03-01T08:00:00.500000+00:00", None)
        assert gone["status"] == "revoked" and not service.works(KEYS["gone"])
        service.admin.resume_team("gone")
        assert not service.works(KEYS["gone"])
        assert (
            Agent(service.url, service.admin.create_key("gone", "new")["api_key"]).call("list")["total"] == 0
        )
    shutil.rmtree(earlier / "teams" / "acme")
    with live_service(earlier) as service:
        assert "folder is missing" in Agent(service.url, KEYS["acme"]).call("list")["error"]


def test_processes_that_start_together_migrate_once(earlier):
    start = {"env": environment(data_path=earlier), "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    racers = [subprocess.Popen([*INKWELL, "add-team", f"t{number}"], **start) for number in range(3)]
    outputs = [racer.communicate(timeout=120)[0] for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0, 0], outputs
    names = [name for (name,) in change(earlier, "SELECT name FROM teams ORDER BY name")]
    assert names == ["acme", "gone", "t0", "t1", "t2"]


def test_a_migration_that_fails_leaves_the_earlier_file_as_it_was(earlier):
    change(earlier, "CREATE TABLE usage_misses (in_the_way)")
    before = change(earlier, "SELECT * FROM teams")
    with refused("unavailable", "already exists"):
        AdminDatabase(Settings(data_path=earlier))
    assert change(earlier, "SELECT * FROM teams") == before


def test_a_folder_that_leads_out_of_teams_is_neither_served_nor_deleted(earlier):
    change(earlier, "UPDATE teams SET folder = '..' WHERE name = 'acme'")
    with live_service(earlier) as service:
        assert service.mcp(KEYS["acme"]).json()["code"] == "configuration_error"
        assert service.api.delete("/teams/acme?confirm=acme").json()["code"] == "configuration_error"
    assert (earlier / "teams" / "acme" / "entries" / "note.md").exists()


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    AdminDatabase(Settings(data_path=tmp_path)).close()
    change(tmp_path, "UPDATE alembic_version SET version_num = '9999'")
    with refused("configuration_error", "newer Inkwell"):
        AdminDatabase(Settings(data_path=tmp_path))


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / "admin.db").write_bytes(b"not a database" * 100)
    with refused("unavailable", r"admin\.db.*not a database.*backup"):
        AdminDatabase(Settings(data_path=tmp_path))
    assert (tmp_path / "admin.db").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize(
    "url", ["hunter2", "mysql://me:hunter2@db/x", "sqlite://", "postgresql://me:hunter2@db:x/y"]
)
def test_a_bad_database_url_is_refused_without_repeating_it(url, tmp_path):
    with refused("configuration_error", "INKWELL_DATABASE_URL") as caught:
        AdminDatabase(Settings(data_path=tmp_path, database_url=url))
    assert "hunter2" not in caught.value.message


def test_only_its_owner_can_open_a_new_data_folder_or_its_database(tmp_path):
    with live_service(tmp_path / "new"):
        for path in (tmp_path / "new", *(tmp_path / "new").glob("admin.db*")):
            assert path.stat().st_mode & 0o077 == 0


def test_an_earlier_database_is_closed_to_others_before_it_holds_passwords(earlier):
    (earlier / "admin.db").chmod(0o664)
    with closing(AdminDatabase(Settings(data_path=earlier))):
        assert {path.stat().st_mode & 0o777 for path in earlier.glob("admin.db*")} == {0o660}
