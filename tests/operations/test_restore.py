"""`inkwell restore` over live data, and with archives that must be refused."""

import hashlib
import io
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.operations.sites import command, earlier_release, files_under, idea
from tests.support.clients import Agent
from tests.support.memory import refused
from tests.support.service import PASSWORD, Connector, live_service


def back_up(folder):
    return command("backup", "--dest", folder.parent / "backups", data_path=folder)["path"]


@pytest.fixture
def live(site, tmp_path):
    live = site(tmp_path / "data")
    live.red, live.blue = live.add_team("red", "Red before"), live.add_team("blue", "Blue before")
    live.archive = back_up(live.folder)
    live.restore = lambda *arguments: command("restore", live.archive, *arguments, data_path=live.folder)
    for key in (live.red, live.blue):
        live.memory(key).remember(idea("After"))
    return live


def test_existing_data_is_replaced_only_when_told(live):
    before = files_under(live.folder)
    for arguments in ([], ["--team", "red"]):
        assert "--replace" in live.restore(*arguments)["error"]
    assert "Its teams are: blue, red" in live.restore("--team", "green", "--replace")["error"]
    assert live.restore("--check")["teams"] == ["blue", "red"]
    assert files_under(live.folder) == before and not [*live.folder.glob(".restore*")]


def test_restoring_one_team_keeps_its_replaced_files_and_leaves_the_others_alone(live):
    red, blue = (files_under(live.folder / "teams" / name) for name in ("red", "blue"))
    reply = live.restore("--team", "red", "--replace")
    assert live.titles(live.red) == ["Red before"]
    assert files_under(Path(reply["replaced_files"], "teams/red")) == red
    assert files_under(live.folder / "teams/blue") == blue


def test_a_team_made_since_the_backup_stays(live):
    green = live.add_team("green", "New")
    live.restore("--replace")
    assert [live.titles(key) for key in (live.red, live.blue, green)] == [
        ["Red before"],
        ["Blue before"],
        ["New"],
    ]


def test_beside_a_running_server_nothing_that_was_ended_works_again(tmp_path):
    data = tmp_path / "data"
    with live_service(data) as service:
        (team, key), (closed, closed_key) = service.team(), service.team()
        admin, agent = service.admin, Agent(service.url, key)
        kept = agent.call("remember", **idea("Kept"))["id"]
        leaked, rotated = (admin.create_key(team, name)["api_key"] for name in ("leaked", "rotated"))
        leaver, browser = service.person(team, "writer"), service.visitor(key)
        token = Connector(service.url).connect(browser, team)["access_token"]
        archive = back_up(data)

        agent.call("forget", entry_id=kept)
        admin.revoke_key(team, "leaked")
        successor = admin.rotate_key(team, "rotated", "0s")["api_key"]
        admin.revoke_grant(team, admin.list_grants(team)["grants"][0]["id"])
        admin.remove_person(leaver.name)
        admin.revoke_team(closed)
        command("restore", archive, "--replace", data_path=data)

        assert agent.call("recall", entry_id=kept)["title"] == "Kept"
        assert agent.call("remember", **idea("Goes on"))["action"] == "created"
        assert service.works(successor) and browser.is_logged_in
        assert not any(map(service.works, (leaked, rotated, token, closed_key)))
        assert service.visitor().log_in(name=leaver.name, password=PASSWORD).status_code == 401
        assert ("command line", "team.restored", team) in service.actions()


def test_a_deleted_team_returns_without_what_was_ended_before_its_deletion(tmp_path):
    data = tmp_path / "data"
    with live_service(data) as service:
        admin, (team, key) = service.admin, service.team()
        Agent(service.url, key).call("remember", **idea("Kept"))
        leaked = admin.create_key(team, "leaked")["api_key"]
        owner, leaver = service.person(team, "owner"), service.person(team, "writer")
        archive = back_up(data)
        admin.revoke_key(team, "leaked")
        admin.remove_member(team, leaver.name)
        admin.delete_team(team, team)

        command("restore", archive, data_path=data)
        assert Agent(service.url, key).call("search", query="kept")["count"] == 1
        assert not service.works(leaked)
        assert [member["name"] for member in admin.list_members(team)["members"]] == [owner.name]


def test_a_team_that_was_closed_and_then_deleted_returns_closed(live):
    live.admin.revoke_team("red")
    live.admin.suspend_team("blue")
    for name in ("red", "blue"):
        live.admin.delete_team(name, name)
    live.restore()
    with refused("forbidden", "suspended"):
        live.works(live.blue)
    live.admin.resume_team("red")
    assert not live.works(live.red)


def test_a_new_team_of_the_same_name_never_gets_the_old_ones_entries(live):
    live.admin.delete_team("red", "red")
    newcomer = live.add_team("red", "The newcomer's")
    assert live.restore("--team", "red", "--replace")["displaced_teams"] == ["red"]
    assert not live.works(newcomer) and live.titles(live.red) == ["Red before"]


def test_a_team_gets_neither_the_name_nor_the_folder_of_another_whose_keys_work(site, tmp_path):
    archive = back_up(earlier_release(tmp_path / "old", ("acme", "shared")))
    other = site(tmp_path / "other")
    by_name, by_folder = other.add_team("acme"), other.add_team("shared")
    reply = command("restore", archive, "--replace", data_path=other.folder)
    assert reply["displaced_teams"] == ["acme", "shared"]
    assert not other.works(by_name) and not other.works(by_folder)
    assert other.titles("acme-key") == ["Kept by acme"]


def test_a_team_moves_to_another_instance_with_the_schema_it_followed(live, site, tmp_path):
    (live.folder / "schema.json").write_text('{"types": {"idea": {}, "recipe": {}}}')
    other = site(tmp_path / "other")
    other.add_team("green")
    command("restore", back_up(live.folder), "--team", "red", data_path=other.folder)
    assert other.memory(live.red).remember(idea("Soup", entry_type="recipe"))["action"] == "created"
    assert not other.works(live.blue) and not (other.folder / "schema.json").exists()


def test_a_folder_that_no_team_owns_is_backed_up_too(live, site, tmp_path):
    shutil.copytree(live.folder / "teams/red/entries", live.folder / "teams/orphan/entries")
    command("restore", back_up(live.folder), data_path=tmp_path / "new")
    new = site(tmp_path / "new")
    assert new.titles(new.add_team("orphan")) == ["After", "Red before"]


def test_a_team_folder_that_leads_out_is_not_written_through(live, tmp_path):
    (live.folder / "teams/red").rename(tmp_path / "outside")
    (live.folder / "teams/red").symlink_to(tmp_path / "outside")
    before = files_under(tmp_path)
    assert "leads out of the data folder" in live.restore("--replace")["error"]
    assert files_under(tmp_path) == before


def test_a_rename_that_fails_leaves_the_team_as_it_was(live, monkeypatch):
    before, rename = files_under(live.folder), Path.rename

    def refuse_the_restored_files(path, target):
        if ".restore-" in str(path):
            raise OSError(16, "Device or resource busy")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse_the_restored_files)
    assert "left as they were" in live.restore("--replace")["error"]
    assert files_under(live.folder) == before and live.titles(live.blue) == ["After", "Blue before"]


def test_a_damaged_admin_database_gets_a_remedy_that_works(live, site, tmp_path):
    broken = tmp_path / "broken"
    shutil.copytree(live.folder / "teams", broken / "teams")
    (broken / "admin.db").write_text("not a database" * 100)
    assert "move admin.db* away" in command("restore", live.archive, "--replace", data_path=broken)["error"]
    (broken / "admin.db").unlink()
    command("restore", live.archive, "--replace", data_path=broken)
    assert site(broken).titles(live.red) == ["Red before"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write in another user's folder")
def test_root_leaves_no_files_that_would_shut_the_servers_user_out(site, tmp_path):
    folder = tmp_path / "data"
    site(folder).add_team("unused")
    os.chown(folder, 10001, 10001)
    before = set(folder.rglob("*"))
    assert "as that user" in command("restore", back_up(folder), "--replace", data_path=folder)["error"]
    assert set(folder.rglob("*")) == before

    alone = tmp_path / "alone"
    command("remember", "Mine", "Text.", "--type", "idea", data_path=alone)
    os.chown(alone, 10001, 10001)
    before = set(alone.rglob("*"))
    back_up(alone)
    assert set(alone.rglob("*")) == before


def archive_of(files, *, listed=None, link=None, **fields):
    listed = files if listed is None else listed
    manifest = {
        "format": 1,
        "inkwell": "1.0",
        "created_at": "2026-01-01T00:00:00+00:00",
        "single_user": True,
        "bytes": sum(map(len, listed.values())),
        "files": {name: hashlib.sha256(data).hexdigest() for name, data in listed.items()},
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        if link:
            header = tarfile.TarInfo("entries/link")
            header.type, header.linkname = link, "../../outside"
            tar.addfile(header)
        for name, data in {"manifest.json": json.dumps(manifest | fields).encode(), **files}.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return packed.getvalue()


NOTE = {"entries/note.md": b"# A note"}
UNUSABLE = {
    "not an archive": (b"hello", "not a .tar.gz"),
    "empty": (b"", "not a .tar.gz"),
    "cut short": (archive_of(NOTE)[:-4], "cut short"),
    "a changed file": (archive_of({"entries/note.md": b"# B note"}, listed=NOTE), "does not match"),
    "a missing file": (archive_of({}, listed=NOTE), "is missing"),
    "an extra file": (archive_of(NOTE, listed={}), "does not match"),
    "a path upwards": (archive_of({"entries/../../outside.md": b"x"}), "no backup has"),
    "an absolute path": (archive_of({"/entries/note.md": b"x"}), "no backup has"),
    "a stray file": (archive_of({"admin-key": b"x"}), "no backup has"),
    "a symlink": (archive_of(NOTE, link=tarfile.SYMTYPE), "no backup has"),
    "a hard link": (archive_of(NOTE, link=tarfile.LNKTYPE), "no backup has"),
    "a team upwards": (archive_of(NOTE, teams=["../outside"]), "not valid"),
    "a broken manifest": (archive_of({"manifest.json": b"[]"}), "not valid"),
    "a newer format": (archive_of(NOTE, format=2), "newer Inkwell"),
}


@pytest.mark.parametrize("fault", UNUSABLE)
def test_an_unusable_archive_is_refused_before_anything_is_written(fault, tmp_path):
    data, complaint = UNUSABLE[fault]
    (tmp_path / "backup.tar.gz").write_bytes(data)
    assert (
        complaint in command("restore", tmp_path / "backup.tar.gz", data_path=tmp_path / "a/b/data")["error"]
    )
    assert [path.name for path in tmp_path.iterdir()] == ["backup.tar.gz"]


def test_the_first_format_stays_restorable(tmp_path):
    (tmp_path / "backup.tar.gz").write_bytes(archive_of(NOTE))
    command("restore", tmp_path / "backup.tar.gz", data_path=tmp_path / "data")
    assert files_under(tmp_path / "data") == NOTE
