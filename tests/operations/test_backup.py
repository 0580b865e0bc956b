"""`inkwell backup`, proved by restoring."""

import hashlib
import json
import os
import shutil
import sqlite3
import tarfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from inkwell.backup import memory_copy
from inkwell.backup.memory_copy import MemoryCopy
from inkwell.store import coordinator
from tests.operations.sites import command, earlier_release, files_under, idea
from tests.support.clients import Agent
from tests.support.servers import cli_json, eventually
from tests.support.service import PASSWORD, live_service


def test_a_backup_restored_into_an_empty_folder_serves_the_old_credentials(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    with live_service(old) as service:
        team, key = service.team()
        agent = Agent(service.url, key)
        entry_id = agent.call("remember", **idea("Deploys freeze on Fridays"))["id"]
        agent.call("remember", entry_id=entry_id, title="Deploys freeze on Fridays", content="From noon.")
        revoked = service.admin.create_key(team, "laptop")["api_key"]
        service.admin.revoke_key(team, "laptop")
        owner = service.person(team, "owner")
        archive = cli_json("backup", "--dest", tmp_path / "backups", data_path=old)["path"]

    assert cli_json("restore", archive, data_path=new)["restored"] == [{"name": team, "entry_files": 1}]
    assert files_under(new) == files_under(old) and any("history" in name for name in files_under(new))
    with live_service(new) as service:
        assert [hit["id"] for hit in Agent(service.url, key).call("search", query="deploy")["results"]] == [
            entry_id
        ]
        assert not service.works(revoked)
        assert service.visitor().log_in(name=owner.name, password=PASSWORD).status_code == 303
        assert not service.visitor(cookies=owner.http.cookies).is_logged_in
        assert ("command line", "key.revoked", "laptop") in service.actions()


def test_an_archive_is_private_has_checksums_and_leaves_out_indexes(site, tmp_path):
    site(tmp_path / "data").add_team("red", "One")
    (tmp_path / "data" / "admin-key").write_text("secret")
    (tmp_path / "data/teams/red/entries/.inkwell-tmp-1").write_text("half a write")
    archive = Path(command("backup", "--dest", tmp_path / "out", data_path=tmp_path / "data")["path"])

    assert list(archive.parent.iterdir()) == [archive] and archive.stat().st_mode & 0o077 == 0
    with tarfile.open(archive) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    listed = json.loads(members.pop("manifest.json"))["files"]
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    assert [Path(name).parent.as_posix() for name in listed] == [".", "teams/red/entries"]


def test_a_single_users_folder_comes_back_with_its_odd_files_and_their_times(memory, tmp_path):
    memory.forget(memory.add("Forgotten"))
    old = memory.write_file("notes/日本語 #1.md", "# Kept by hand")
    os.utime(old, (1_500_000_000, 1_500_000_000))
    memory.write_file(os.fsdecode(b"caf\xe9.md"), "# Not UTF-8", reconcile=False)
    memory.write_file("pictures/plan.png", b"\x89PNG\0")
    (memory.folder / "schema.json").write_text('{"types": {"idea": {}}}')
    (memory.folder / "imported.jsonl").write_text("{}\n")
    expected = files_under(memory.folder)
    (memory.entries / "link.md").symlink_to(tmp_path / "elsewhere.md")
    (tmp_path / "elsewhere.md").write_text("# Not ours")

    made = command("backup", "--dest", tmp_path / "out", data_path=memory.folder)
    assert made["warnings"] == ["Left out entries/link.md, which is not an ordinary file."]
    command("restore", made["path"], data_path=tmp_path / "new")
    assert files_under(tmp_path / "new") == expected
    assert (tmp_path / "new/entries/notes/日本語 #1.md").stat().st_mtime == 1_500_000_000
    assert command("search", "kept", data_path=tmp_path / "new")["count"] == 1


def test_backups_under_writes_hold_every_earlier_write_and_no_half_of_one(memory, open_memory, tmp_path):
    versions, stop = [memory.add("Version 0")], threading.Event()

    def write():
        while not stop.is_set():
            versions.append(memory.supersede(versions[-1], f"Version {len(versions)}"))

    writer = threading.Thread(target=write)
    writer.start()
    try:
        backups = []
        for _ in range(3):
            eventually(lambda: len(versions) > 5 + 5 * len(backups))
            backups.append(
                ({*versions}, command("backup", "--dest", tmp_path / "out", data_path=memory.folder))
            )
    finally:
        stop.set()
        writer.join()
    for number, (acknowledged, made) in enumerate(backups):
        command("restore", made["path"], data_path=tmp_path / str(number))
        restored = open_memory(tmp_path / str(number))
        assert acknowledged <= restored.ids(include_superseded=True)
        assert len(restored.ids()) == 1 and "broken_version_chain" not in restored.findings()


def test_writes_made_while_the_files_are_read_are_neither_held_up_nor_torn(memory, tmp_path, monkeypatch):
    first, doomed = memory.add("First"), memory.add("Doomed")
    read = MemoryCopy._read

    def read_then_write(*arguments):
        monkeypatch.undo()
        copy = read(*arguments)
        memory.supersede(first, "Second")
        memory.forget(doomed)
        return copy

    monkeypatch.setattr(MemoryCopy, "_read", read_then_write)
    archive = command("backup", "--dest", tmp_path / "out", data_path=memory.folder)["path"]
    command("restore", archive, data_path=tmp_path / "new")
    assert files_under(tmp_path / "new") == memory.files() and len(memory.files()) == 4


@pytest.mark.parametrize("writer", ["keeps the journal", "purges", "is of an earlier release"])
def test_a_large_backup_takes_in_late_writes_without_a_look_at_each_file(
    memory, tmp_path, monkeypatch, writer
):
    edited, doomed, untouched = map(memory.add, ("Edited", "Doomed", "Untouched"))
    memory.remember("Edited once", entry_id=edited)
    catch_up, copy, looked_at = MemoryCopy._catch_up, MemoryCopy._copy, []

    def catch_up_then_write(self, stage="", **options):
        changed = catch_up(self, stage, **options)
        if stage == "Looking for changes":
            memory.remember("Edited twice", entry_id=edited)
            memory.add("New")
            memory.forget(doomed, purge=writer == "purges")
            looked_at.clear()
        return changed

    monkeypatch.setattr(memory_copy, "_FEW_FILES", 0)
    monkeypatch.setattr(memory_copy, "_TICK_SECONDS", 0)
    monkeypatch.setattr(MemoryCopy, "_catch_up", catch_up_then_write)
    monkeypatch.setattr(MemoryCopy, "_copy", lambda *given: looked_at.append(given[1]) or copy(*given))
    if writer == "is of an earlier release":
        monkeypatch.setattr(coordinator, "note_in_journal", lambda *_: None)
    archive = command("backup", "--dest", tmp_path / "out", data_path=memory.folder)["path"]
    command("restore", archive, data_path=tmp_path / "new")
    assert files_under(tmp_path / "new") == memory.files() and len(memory.ids()) == 3
    assert (f"entries/{untouched}.md" in looked_at) == (writer != "keeps the journal")
    assert not (memory.folder / ".write.journal").exists()


def test_a_backup_of_one_team_holds_nothing_of_the_others(site, tmp_path):
    live = site(tmp_path / "data")
    red, _ = live.add_team("red", "Ours"), live.add_team("bluebird", "Theirs")
    archive = command("backup", "--dest", tmp_path, "--team", "red", data_path=live.folder)["path"]
    with tarfile.open(archive) as tar:
        assert b"bluebird" not in b"".join(tar.extractfile(member).read() for member in tar)
    command("restore", archive, data_path=tmp_path / "new")
    assert site(tmp_path / "new").titles(red) == ["Ours"]
    assert (
        command("backup", "--dest", tmp_path, "--team", "green", data_path=live.folder)["code"] == "not_found"
    )


def test_an_earlier_releases_folder_is_backed_up_without_being_migrated(site, tmp_path):
    data = earlier_release(tmp_path / "data", ("acme", "acme"))
    before = (data / "admin.db").read_bytes()
    archive = command("backup", "--dest", tmp_path / "out", data_path=data)["path"]
    assert (data / "admin.db").read_bytes() == before

    upgraded = site(data)
    upgraded.admin.revoke_key("acme", "default")
    assert command("restore", archive, "--replace", data_path=data)["displaced_teams"] == []
    assert not upgraded.works("acme-key")
    upgraded.admin.delete_team("acme", "acme")
    command("restore", archive, data_path=data)
    assert not upgraded.works("acme-key")
    command("restore", archive, data_path=tmp_path / "new")
    assert site(tmp_path / "new").titles("acme-key") == ["Kept by acme"]


def test_keep_removes_only_the_oldest_backups(memory, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    others = {"notes.txt", "inkwell-team-red-20200101T000000.000000Z.tar.gz"}
    for name in {*others, "inkwell-20200101T000000.000000Z.tar.gz"}:
        (out / name).touch()
    made = [command("backup", "--dest", out, "--keep", 2, data_path=memory.folder)["path"] for _ in range(3)]
    assert {path.name for path in out.iterdir()} == others | {Path(path).name for path in made[-2:]}


def test_a_team_whose_folder_is_missing_is_named_and_pushes_out_no_backup(site, tmp_path):
    site(tmp_path / "data").add_team("red", "One")
    arguments = ("backup", "--dest", tmp_path / "out", "--keep", 1)
    good = command(*arguments, data_path=tmp_path / "data")["path"]
    (tmp_path / "data/teams").rename(tmp_path / "unmounted")
    assert "teams/red/entries/ is missing" in command(*arguments, data_path=tmp_path / "data")["warnings"][0]
    assert Path(good).exists()


def test_a_backup_without_the_teams_accounts_says_so_and_pushes_out_no_backup(tmp_path):
    data = earlier_release(tmp_path / "data", ("acme", "acme"))
    arguments = ("backup", "--dest", tmp_path / "out", "--keep", 1)
    good = command(*arguments, data_path=data)["path"]
    (data / "admin.db").unlink()
    assert "no keys" in command(*arguments, data_path=data)["warnings"][0]
    assert Path(good).exists()


def test_a_team_that_never_stored_anything_does_not_keep_old_backups_for_ever(tmp_path):
    data = earlier_release(tmp_path / "data", ("acme", "acme"))
    shutil.rmtree(data / "teams")
    with live_service(data):
        made = [command("backup", "--dest", tmp_path / "out", "--keep", 1, data_path=data) for _ in range(2)]
    assert (made[1]["warnings"], made[1]["removed"]) == ([], [Path(made[0]["path"]).name])


def test_damage_deep_in_the_admin_database_fails_the_backup(tmp_path):
    data = tmp_path / "data"
    command("add-team", "red", data_path=data)
    with closing(sqlite3.connect(data / "admin.db")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'api_keys'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with (data / "admin.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "admin.db is damaged" in command("backup", "--dest", tmp_path / "out", data_path=data)["error"]


def test_a_name_that_changes_hands_during_a_backup_fails_it(site, tmp_path, monkeypatch):
    live, take = site(tmp_path / "data"), MemoryCopy.take
    live.add_team("red", "Ours")

    def hand_over_then_take(copy):
        live.admin.delete_team("red", "red")
        live.add_team("red", "The newcomer's")
        take(copy)

    monkeypatch.setattr(MemoryCopy, "take", hand_over_then_take)
    assert command("backup", "--dest", tmp_path / "out", data_path=live.folder)["code"] == "conflict"
    assert not [*(tmp_path / "out").iterdir()]


def test_what_a_killed_backup_left_is_removed_and_a_running_ones_files_are_not(memory, tmp_path):
    killed, running = (tmp_path / "out" / f".inkwell-backup-{name}" for name in ("killed_1", "running2"))
    for scratch in (killed, running):
        scratch.mkdir(0o700, parents=True)
        (scratch / "archive").write_text("half an archive")
        os.utime(scratch, (1_500_000_000, 1_500_000_000))
    os.utime(killed / "archive", (1_500_000_000, 1_500_000_000))
    command("backup", "--dest", tmp_path / "out", data_path=memory.folder)
    assert running.exists() and not killed.exists()


def test_a_backup_that_cannot_be_made_says_why_and_leaves_nothing(memory, tmp_path):
    assert (
        "holds no Inkwell data" in command("backup", "--dest", tmp_path, data_path=tmp_path / "typo")["error"]
    )
    inside = command("backup", "--dest", memory.entries / "backups", data_path=memory.folder)
    assert "--dest outside" in inside["error"]
    (tmp_path / "file").touch()
    assert command("backup", "--dest", tmp_path / "file", data_path=memory.folder)["code"] == "storage_error"
    (memory.folder / "admin.db").write_text("not a database" * 100)
    assert "not a database" in command("backup", "--dest", tmp_path / "out", data_path=memory.folder)["error"]
    assert not [*(tmp_path / "out").iterdir()] and not (tmp_path / "typo").exists()
