"""Searches a second over HTTP, with one worker and with two."""

import json
import re
import selectors
import socket
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle

from benchmarks.clients import CallFailed, headers_with, team_server
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import Memory
from benchmarks.speed import wait_for_model

_CONNECTIONS, _WARM_SECONDS, _LOAD_SECONDS, _TIMEOUT_SECONDS = 16, 2, 8, 600
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def measure(memory: Memory) -> Measured:
    for workers, name in ((1, "1 worker"), (2, "2 workers")):
        with team_server(memory.data, memory.model, workers) as server:
            wait_for_model(server.client(memory.key), memory.model)
            requests = [_request(server.port, memory.key, query) for query in memory.queries]
            _press(server.port, requests, _WARM_SECONDS)  # so that every worker has the memory open
            server.wait_until_idle()
            started, own, served = time.perf_counter(), time.process_time(), server.cpu_seconds_with_helpers()
            replies = _press(server.port, requests, _LOAD_SECONDS)
            seconds = time.perf_counter() - started
            yield f"HTTP searches/s, {name}", replies.total() / seconds
            yield f"cores of the server, {name}", (server.cpu_seconds_with_helpers() - served) / seconds
            yield f"cores of the client, {name}", (time.process_time() - own) / seconds
            yield f"degraded replies, {name}", replies["degraded"]


def _request(port: int, key: str, query: str) -> bytes:
    params = {"name": "search", "arguments": {"query": query}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = headers_with(key) | {"Host": f"127.0.0.1:{port}", "Content-Length": len(body)}
    lines = ["POST /mcp HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    return "\r\n".join(lines).encode()


def _press(port: int, requests: list[bytes], seconds: float) -> Counter[str]:
    """One thread that parses no JSON, so as to leave the cores to the server."""
    replies, unsent, end = Counter(), cycle(requests), time.perf_counter() + seconds
    with selectors.DefaultSelector() as selector, ExitStack() as connections:
        for _ in range(_CONNECTIONS):
            connection = connections.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, bytearray())
            connection.sendall(next(unsent))
        while selector.get_map():
            if not (ready := selector.select(_TIMEOUT_SECONDS)):
                raise TimeoutError("The server answers no more.")
            for (connection, _, _, received), _ in ready:
                if not (more := connection.recv(65536)):
                    raise ConnectionError("The server closed a connection.")
                received += more
                head, gap, body = received.partition(b"\r\n\r\n")
                if not gap or len(body) < int(_LENGTH.search(head)[1]):
                    continue
                if b'"structuredContent"' not in body:
                    raise CallFailed(received[:600].decode(errors="replace"))
                replies["degraded" if b'"degraded":' in body else "whole"] += 1
                received.clear()
                if time.perf_counter() < end:
                    connection.sendall(next(unsent))
                else:
                    selector.unregister(connection)
    return replies
