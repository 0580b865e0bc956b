"""A write that waits, for its body, a thread or the lock, is refused if its right ends meanwhile."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from inkwell.domain.principal import COMMAND_LINE
from inkwell.memory.live_index import LiveIndex
from inkwell.operations.dispatcher import Dispatcher
from tests.support.clients import Agent
from tests.support.servers import server_thread
from tests.support.service import Connector, Visitor, http_client

NOTE = {"title": "Late", "content": "Text.", "entry_type": "idea"}
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "remember", "arguments": NOTE}}


class Team:
    """A team with one entry, and an owner who can be removed."""

    def __init__(self, service):
        self.service, self.admin = service, service.admin
        self.name, self.key = service.team()
        service.person(self.name, "owner")
        self.person = service.person(self.name, "owner")
        self.csrf_token = self.person.csrf_token
        self.entry_id = Agent(service.url, self.key).call("remember", **NOTE | {"title": "Early"})["id"]
        self.folder = service.instance.access_as(COMMAND_LINE, self.name).folder

    def files(self):
        return {path: path.read_bytes() for kind in ("md", "json") for path in self.folder.rglob(f"*.{kind}")}

    def write_by(self, entrance):
        """A function that sends it, and tells whether it was refused."""
        url, http, csrf = self.service.url, self.person.http, {"X-CSRF-Token": self.csrf_token}
        if entrance in ("key", "grant"):
            grant = entrance == "grant" and Connector(url).connect(self.person, self.name)["access_token"]
            return lambda: (
                Agent(url, grant or self.key).call("remember", **NOTE | {"force": True}).get("code")
            )
        if entrance == "login":
            return lambda: http.delete(f"/api/entries/{self.entry_id}", headers=csrf).json().get("code")
        form = {"csrf_token": self.csrf_token, "schema": '{"types": {"idea": {}}}'}
        return lambda: "done" not in location(http.post(f"/admin/teams/{self.name}/schema/save", data=form))

    def end(self, how):
        admin, name, person = self.admin, self.name, self.person
        {
            "revoke key": lambda: admin.revoke_key(name, "default"),
            "revoke grant": lambda: admin.revoke_grant(name, admin.list_grants(name)["grants"][0]["id"]),
            "demote": lambda: admin.set_role(name, person.id, "reader"),
            "remove": lambda: admin.remove_member(name, person.id),
            "log out": lambda: person.post("/logout"),
            "suspend": lambda: admin.suspend_team(name),
            "delete": lambda: admin.delete_team(name, name),
        }[how]()


def location(response):
    return response.headers.get("location", "")


@contextmanager
def held_at(kind, method, write):
    """Stops the write where it would wait. When the block ends it goes on, and must be refused."""
    arrived, released, real = threading.Event(), threading.Event(), getattr(kind, method)

    def waiting(*arguments):
        if not arrived.is_set() and "AnyIO" in threading.current_thread().name:
            arrived.set()
            released.wait(60)
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr(kind, method, waiting)
        refusal = pool.submit(write)
        try:
            assert arrived.wait(30)
            yield
        finally:
            released.set()
        assert refusal.result(30) in (True, "unauthorized", "forbidden", "not_found")


@pytest.mark.parametrize(
    ("entrance", "how"),
    [
        ("key", "revoke key"),
        ("key", "suspend"),
        ("grant", "revoke grant"),
        ("grant", "demote"),
        ("login", "log out"),
        ("login", "remove"),
        ("login", "suspend"),
        ("console", "demote"),
    ],
)
def test_a_write_that_waits_for_the_lock(service, entrance, how):
    team = Team(service)
    before = team.files()
    with held_at(LiveIndex, "exclusive", team.write_by(entrance)):
        team.end(how)
    assert team.files() == before


def test_a_write_that_waits_for_a_thread_does_not_bring_a_deleted_team_back(service):
    team = Team(service)
    with held_at(Dispatcher, "run", team.write_by("key")):
        team.end("delete")
    assert not team.folder.exists()


@pytest.mark.parametrize("how", ["log out", "demote"])
def test_a_change_in_the_console_that_waits_for_a_thread(service, how):
    team = Team(service)
    form = {"csrf_token": team.csrf_token, "name": "late", "role": "writer"}
    path = f"/admin/teams/{team.name}/keys"
    with held_at(Dispatcher, "run", lambda: team.person.http.post(path, data=form).status_code != 200):
        team.end(how)
    assert [key["name"] for key in service.admin.list_keys(team.name)["keys"]] == ["default"]


def test_a_single_users_write_that_waits_past_the_logout(tmp_path):
    with server_thread(tmp_path, api_key="plum-kettle-orbit-7", enable_dashboard=True) as server:
        visitor = Visitor(server.url)
        visitor.log_in(api_key="plum-kettle-orbit-7")
        http = http_client(
            server.url, cookies=visitor.http.cookies, headers={"X-CSRF-Token": visitor.csrf_token}
        )
        with held_at(LiveIndex, "exclusive", lambda: http.post("/api/entries", json=NOTE).json().get("code")):
            visitor.post("/logout")
    assert list(tmp_path.rglob("*.md")) == []


@pytest.mark.parametrize(("path", "message"), [("/mcp", CALL), ("/api/entries", NOTE)])
def test_a_write_whose_body_arrives_after_its_key_was_revoked(service, path, message):
    team, body = Team(service), json.dumps(message).encode()
    before = team.files()
    with socket.create_connection(("127.0.0.1", service.settings.port), timeout=30) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {team.key}\r\nExpect: 100-continue\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        )
        assert connection.recv(65536).startswith(b"HTTP/1.1 100")
        team.end("revoke key")
        connection.sendall(body)
        assert connection.recv(65536).startswith(b"HTTP/1.1 401")
    assert team.files() == before
