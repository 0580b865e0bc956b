"""The dashboard of a single user: how it starts, and who gets in."""

import json
import re
import socket
import subprocess
import sys

import pytest

from inkwell.cli.listening import warn_if_open
from inkwell.settings import Settings
from tests.support.clients import Agent, bearer
from tests.support.servers import (
    INKWELL,
    cli_json,
    environment,
    eventually,
    free_port,
    run_cli,
    server_process,
    server_thread,
)
from tests.support.service import http_client

KEY = "a-single-users-key"
NOTE = {"title": "Walrus", "content": "It has tusks.", "entry_type": "idea"}


@pytest.fixture
def guarded(tmp_path):
    with server_thread(tmp_path, enable_dashboard=True, api_key=KEY) as server:
        yield http_client(server.url)


def test_the_key_guards_rest_and_the_pages(guarded):
    for headers in ({}, bearer("wrong")):
        assert guarded.get("/api/entries", headers=headers).status_code == 401
        assert guarded.get("/usage", headers=headers).headers["location"] == "/login?next=%2Fusage"
    assert guarded.post("/api/entries", json=NOTE, headers=bearer(KEY)).status_code == 200
    refused = guarded.post("/login", data={"api_key": "wrong"})
    assert (refused.status_code, dict(guarded.cookies)) == (401, {})
    assert "not this server" in refused.text


@pytest.mark.parametrize(("key", "warns"), [("hunter2", True), (KEY, False), ("", False)])
def test_a_key_that_is_easy_to_guess_logs_a_warning(caplog, key, warns):
    warn_if_open(Settings(api_key=key), "127.0.0.1")
    assert ("easy to guess" in caplog.text) == warns


@pytest.mark.parametrize("length", [31, 32])
def test_a_key_whose_holder_a_guesser_can_shut_out_logs_a_warning(caplog, length):
    warn_if_open(Settings(api_key="plum-kettle-orbit-7-walrus-ferry"[:length]), "127.0.0.1")
    assert ("INKWELL_TRUSTED_PROXIES" in caplog.text) == (length < 32)


def test_a_login_needs_its_csrf_token_and_ends_on_the_server(guarded):
    response = guarded.post("/login", data={"api_key": KEY, "next": "//far.example"})
    assert response.headers["location"] == "/"
    assert "HttpOnly" in response.headers["set-cookie"]
    cookie, token = (
        response.headers["set-cookie"].split(";")[0],
        guarded.get("/api/session").json()["csrf_token"],
    )
    assert guarded.post("/api/entries", json=NOTE).status_code == 403
    assert guarded.post("/api/entries", json=NOTE, headers={"X-CSRF-Token": token}).status_code == 200
    assert guarded.post("/logout").status_code == 403
    guarded.post("/logout", data={"csrf_token": token})
    assert guarded.get("/api/entries", headers={"Cookie": cookie}).status_code == 401


@pytest.mark.parametrize("limit", ["login_idle_hours", "login_max_hours"])
def test_a_login_expires(tmp_path, limit):
    with server_thread(tmp_path, enable_dashboard=True, api_key=KEY, **{limit: 1e-9}) as server:
        http = http_client(server.url)
        cookie = http.post("/login", data={"api_key": KEY}).headers["set-cookie"].split(";")[0]
        assert http.get("/api/entries", headers={"Cookie": cookie}).status_code == 401


@pytest.mark.parametrize("settings", [{}, {"enable_dashboard": True, "dashboard_host": "::1"}])
def test_the_mcp_port_has_no_dashboard_unless_asked(tmp_path, settings):
    with server_thread(tmp_path, **settings) as server:
        assert {http_client(server.url).get(path).status_code for path in ("/", "/api/entries")} == {404}


def test_the_command_serves_the_demo_and_refuses_other_sites(tmp_path):
    written = cli_json("demo", data_path=tmp_path)["entries"]
    port = free_port()
    with server_process(tmp_path, "dashboard", "--port", port, port=port) as server:
        http = http_client(server.url)
        assert http.get("/api/entries", headers={"Host": "far.example"}).status_code == 421
        assert (
            http.post("/api/entries", json=NOTE, headers={"Origin": "https://far.example"}).status_code == 403
        )
        assert http.get("/api/search?q=planted", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert http.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
        assert http.get("/api/entries?include_superseded=true").json()["total"] == written
        assert http.get("/api/analytics").json()["misses"]
    assert server.process.returncode == 0


def test_the_demo_does_not_mix_with_real_entries(tmp_path):
    note = tmp_path / "entries" / "mine.md"
    note.parent.mkdir()
    note.write_text("# Mine")
    done = run_cli("demo", data_path=tmp_path)
    assert (done.returncode, list(note.parent.iterdir())) == (1, [note])
    assert "not empty" in done.stderr


def test_beside_http_it_takes_the_first_free_port(tmp_path):
    with server_process(tmp_path, enable_dashboard=1) as server:
        url = eventually(lambda: re.search(r"dashboard is at (\S+)", server.log))[1]
        assert 8193 <= int(url.rpartition(":")[2]) < 8293
        entry_id = Agent(server.url).call("remember", **NOTE)["id"]
        assert http_client(url).get(f"/api/entries/{entry_id}").json()["title"] == "Walrus"


@pytest.mark.parametrize("port_is_free", [True, False])
def test_beside_stdio_it_ends_with_the_server_and_never_gets_in_its_way(tmp_path, port_is_free):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = free_port() if port_is_free else taken.getsockname()[1]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        settings = environment(data_path=tmp_path, enable_dashboard=1, dashboard_port=port)
        with subprocess.Popen(INKWELL, env=settings, text=True, **pipes) as process:
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == 1
            if port_is_free:
                assert http_client(f"http://127.0.0.1:{port}").post("/api/entries", json=NOTE).is_success
            rest_of_stdout, log = process.communicate(timeout=60)
    assert (process.returncode, rest_of_stdout) == (0, "")
    assert ("No dashboard" in log) != port_is_free


def test_a_server_without_the_dashboard_does_not_import_it():
    code = "import sys, inkwell.app, inkwell.cli.serve; print([name for name in sys.modules if 'dashboard' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
