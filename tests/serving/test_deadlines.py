"""A request has to arrive in time; its answer may take as long as it needs."""

import json
import select
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from inkwell.cli import deadlines, listening
from tests.support.servers import eventually, server_thread

PATIENCE = 0.5
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


def head(length, path="/mcp"):
    fields = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {length}"
    return f"POST {path} HTTP/1.1\r\n{fields}\r\n\r\n".encode()


def remember(content):
    arguments = {"title": "Fact", "content": content, "entry_type": "idea"}
    params = {"name": "remember", "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(deadlines, "PATIENCE_SECONDS", PATIENCE)


def connect(server):
    return socket.create_connection(("127.0.0.1", server.settings.port), timeout=30)


def is_quiet(connection, seconds):
    return not select.select([connection], [], [], seconds)[0]


def until_closed(server, opening, drip=b""):
    """All that the server says before it hangs up."""
    said = b""
    with connect(server) as connection, suppress(ConnectionError):
        connection.sendall(opening)
        for _ in range(300):
            if is_quiet(connection, 0.05):
                connection.sendall(drip)
            elif more := connection.recv(65536):
                said += more
            else:
                return said
        pytest.fail(f"still open after {opening[:60]}")
    return said


def test_a_request_that_stalls_or_drips_is_closed(tmp_path):
    cases = {
        "nothing": (b"", b""),
        "half the headers": (HEALTH[:30], b""),
        "dripped headers": (HEALTH[:-2] + b"X-Slow: ", b"a"),
        "half a body": (head(400_000) + b" " * 200_000, b""),
        "a dripped body": (head(1000), b" "),
        "half a second request": (HEALTH + HEALTH[:30], b"a"),
        "blank lines after an answer": (HEALTH, b"\r\n"),
        "the body of a refused request": (head(5, "/nowhere"), b"\n"),
    }
    with server_thread(tmp_path) as server, ThreadPoolExecutor(len(cases)) as pool:
        said = dict(
            zip(cases, pool.map(lambda case: until_closed(server, *case), cases.values()), strict=True)
        )
    assert said["nothing"] == b""
    assert said["half the headers"].startswith(b"HTTP/1.1 408")
    assert said["half a body"].startswith(b"HTTP/1.1 408")


def test_a_steady_upload_and_a_slow_answer_are_not_cut(tmp_path):
    body = remember("walrus " * 2000)
    with server_thread(tmp_path) as server, connect(server) as connection:
        access = server.app.state.host.access
        with (
            server.app.state.host.memories.lease(access.team_id, access.folder) as memory,
            memory.upkeep.frozen(),
        ):
            connection.sendall(head(len(body)))
            for start in range(0, len(body), 1000):
                assert is_quiet(connection, PATIENCE / 10)
                connection.sendall(body[start : start + 1000])
            connection.sendall(b"\r\n")
            assert is_quiet(connection, PATIENCE * 2)
        assert connection.recv(65536).startswith(b"HTTP/1.1 200")


def test_an_event_stream_is_not_cut(tmp_path):
    with server_thread(tmp_path, transport="sse") as server, connect(server) as connection:
        connection.sendall(b"GET /sse HTTP/1.1\r\nHost: localhost\r\n\r\n")
        said = b""
        while b"session_id" not in said:
            said += connection.recv(65536) or pytest.fail("closed")
        assert is_quiet(connection, PATIENCE * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_a_client_that_never_reads_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(listening, "UNREAD_SECONDS", PATIENCE)
    monkeypatch.setattr(deadlines, "PATIENCE_SECONDS", 600)
    with server_thread(tmp_path, enable_dashboard=True) as server, socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", server.settings.port))
        connection.sendall(HEALTH.replace(b"/healthz", b"/api/openapi.json") * 3)

        def is_reset():
            time.sleep(PATIENCE)  # each packet restarts the timer after which the kernel begins to count
            try:
                connection.send(b"\r\n")
            except ConnectionError:
                return True

        eventually(is_reset)
