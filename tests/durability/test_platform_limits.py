"""What differs on a Mac and with an old SQLite. docs/install.md says how to run the suite on a real old one."""

import errno
import fcntl
import os
import re
import sqlite3
import sys
from pathlib import Path

import pytest

import inkwell
from inkwell.accounts.database import AdminDatabase
from inkwell.index.database import Database
from inkwell.index.sqlite import require_capable_sqlite
from inkwell.settings import Settings
from inkwell.store.durable import write_file
from inkwell.teams.single_user import SingleUser
from tests.support.memory import refused

SOURCE = Path(inkwell.__file__).parent
F_FULLFSYNC = 51


@pytest.fixture
def mac(monkeypatch):
    """Lists the syncs that are asked for. A full one fails with the error that this is called with."""

    def pretend(failure=None):
        asked = []

        def full_sync(descriptor, command):
            asked.append(command)
            if failure:
                raise OSError(failure, os.strerror(failure))

        monkeypatch.setattr(sys, "platform", "darwin")
        monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
        monkeypatch.setattr(fcntl, "fcntl", full_sync)
        monkeypatch.setattr(os, "fsync", lambda _: asked.append("fsync"))
        return asked

    return pretend


@pytest.mark.parametrize(
    ("failure", "each"), [(None, [F_FULLFSYNC]), (errno.ENOTSUP, [F_FULLFSYNC, "fsync"])]
)
def test_a_mac_syncs_a_file_and_its_folder_past_the_drives_cache_where_it_can(mac, tmp_path, failure, each):
    asked = mac(failure)
    write_file(tmp_path / "note.md", b"Walrus")
    assert asked == each * 2


def test_a_full_sync_that_fails_is_not_papered_over(mac, tmp_path):
    mac(errno.EIO)
    with refused("storage_error", "Input/output error"):
        write_file(tmp_path / "note.md", b"Walrus")


def test_nothing_else_calls_fsync():
    callers = {path.name for path in SOURCE.rglob("*.py") if "os.fsync(" in path.read_text()}
    assert callers == {
        "durable.py",
        "conversion.py",
        "file.py",
    }  # the others write a model's cache and a pack


def test_the_index_uses_no_sql_that_came_after_the_oldest_sqlite():
    newer = r"\bRETURNING\b|\bMATERIALIZED\b|\bSTRICT\b|\bNULLS (FIRST|LAST)|->>|\b(iif|unixepoch)\(|sqlite_schema"
    assert [
        path.name for path in (SOURCE / "index").rglob("*.py") if re.search(newer, path.read_text())
    ] == []


@pytest.mark.parametrize("opened", [SingleUser, AdminDatabase])
def test_a_sqlite_that_is_too_old_is_refused_with_the_version_needed(opened, tmp_path, monkeypatch):
    require_capable_sqlite.cache_clear()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with refused("configuration_error", r"too old.*3\.26 or later"):
        opened(Settings(data_path=tmp_path))


@pytest.mark.parametrize(
    "sql", ["SELECT 1 FROM t SOMEDAY 2", "SELECT someday()", "CREATE VIRTUAL TABLE u USING fts9"]
)
def test_sql_that_this_sqlite_does_not_know_is_not_blamed_on_the_index(sql, tmp_path):
    with refused("configuration_error", "SQLite"):
        Database.create(tmp_path / "index.db", 1, ["CREATE TABLE t (a)", sql])
