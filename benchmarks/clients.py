"""Bare MCP clients. They do as little as possible, so that a timing is the server's."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

INKWELL = [sys.executable, "-m", "inkwell"]
_PROTOCOL = "2025-11-25"
_IDLE_SECONDS, _IDLE_CORES, _MOST_IDLE_LOOKS = 0.5, 0.15, 240


class CallFailed(Exception):
    pass


def environment(model: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("INKWELL_")}
    return inherited | {"INKWELL_EMBEDDING_MODEL": model}


class Process:
    """Its measures need Linux."""

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def peak_megabytes(self) -> int:
        return self._kilobytes("VmHWM") // 1024

    def own_megabytes(self) -> float:
        """Without mapped files, such as the model's, whose pages the system takes back at will."""
        return self._kilobytes("RssAnon") / 1024

    def peak_megabytes_of_helpers(self) -> int:
        return self._sum_of_children(lambda child: child.peak_megabytes() + child.peak_megabytes_of_helpers())

    def private_megabytes(self) -> int:
        """What no other process shares, with that of its helpers."""
        own = sum(self._kilobytes(name, "smaps_rollup") for name in ("Private_Clean", "Private_Dirty"))
        return own // 1024 + self._sum_of_children(Process.private_megabytes)

    def cpu_seconds(self) -> float:
        return sum(map(int, self._statistics()[11:13])) / os.sysconf("SC_CLK_TCK")

    def cpu_seconds_with_helpers(self) -> float:
        with_ended_ones = sum(map(int, self._statistics()[11:15])) / os.sysconf("SC_CLK_TCK")
        return with_ended_ones + self._sum_of_children(Process.cpu_seconds_with_helpers)

    def wait_until_idle(self) -> None:
        for _ in range(_MOST_IDLE_LOOKS):
            before = self.cpu_seconds_with_helpers()
            time.sleep(_IDLE_SECONDS)
            if self.cpu_seconds_with_helpers() - before < _IDLE_SECONDS * _IDLE_CORES:
                return
        print("The server does not come to rest, and is measured as it is.", file=sys.stderr)

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def _sum_of_children(self, measure: Callable[["Process"], float]) -> float:
        total = 0
        for other in map(Process, map(int, filter(str.isdigit, os.listdir("/proc")))):
            with suppress(OSError):  # it has ended meanwhile
                if int(other._statistics()[1]) == self.pid:
                    total += measure(other)
        return total

    def _statistics(self) -> list[str]:
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()

    def _kilobytes(self, name: str, file: str = "status") -> int:
        if not (found := re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{self.pid}/{file}").read_text())):
            raise ProcessLookupError(f"Process {self.pid} has ended.")
        return int(found[1])


@contextmanager
def _running(command: list[str], **options) -> Iterator[subprocess.Popen]:
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stderr=log, **options) as popen:
        try:
            yield popen
        except Exception as error:
            log.seek(0)
            error.add_note(f"The server's log ends: {log.read()[-2000:].decode(errors='replace')}")
            raise
        finally:
            popen.terminate()


class StdioClient(Process):
    def __init__(self, popen: subprocess.Popen) -> None:
        super().__init__(popen.pid)
        self.popen, self._requests = popen, 0
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": client})
        self.tell({"method": "notifications/initialized"})

    def call(self, tool: str, **arguments) -> dict:
        return _outcome(self.ask("tools/call", {"name": tool, "arguments": arguments}))

    def ask(self, method: str, params: dict) -> dict:
        self._requests += 1
        self.tell({"id": self._requests, "method": method, "params": params})
        for line in self.popen.stdout:
            message = json.loads(line)
            if "method" not in message:
                return message
        raise RuntimeError(f"The server ended during {method}.")

    def tell(self, message: dict) -> None:
        self.popen.stdin.write(json.dumps(message | {"jsonrpc": "2.0"}).encode() + b"\n")
        self.popen.stdin.flush()


class SharedClient:
    """Takes a stdio client over for good, for calls from several threads at once."""

    def __init__(self, client: StdioClient) -> None:
        self._client, self._sending = client, threading.Lock()
        self._numbers, self._replies, self._has_ended = count(), {}, False
        threading.Thread(target=self._receive, daemon=True).start()

    def call(self, tool: str, **arguments) -> dict:
        with self._sending:
            if self._has_ended:
                raise RuntimeError(f"The server ended before {tool}.")
            id_ = f"shared-{next(self._numbers)}"
            reply = self._replies[id_] = Future()
            self._client.tell(
                {"id": id_, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            )
        return _outcome(reply.result())

    def _receive(self) -> None:
        with suppress(ValueError):  # the pipe is closed
            for message in map(json.loads, self._client.popen.stdout):
                if "method" not in message:
                    self._replies.pop(message["id"]).set_result(message)
        with self._sending:
            self._has_ended = True
            for reply in self._replies.values():
                reply.set_exception(RuntimeError("The server ended during a call."))


@contextmanager
def stdio_server(command: list[str], variables: dict[str, str]) -> Iterator[StdioClient]:
    with _running(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as popen:
        yield StdioClient(popen)


def inkwell_on_stdio(base: Path, model: str, **variables: str):
    return stdio_server([*INKWELL, "--data-path", str(base)], environment(model) | variables)


def headers_with(key: str) -> dict[str, str]:
    return {
        "Authorization": f"Bearer {key}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": _PROTOCOL,
    }


class HttpClient:
    """One kept-alive connection to loopback."""

    def __init__(self, port: int, key: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self.key = key

    def call(self, tool: str, **arguments) -> dict:
        params = {"name": tool, "arguments": arguments}
        return _outcome(
            self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        )

    def get(self, path: str) -> dict:
        return self.post(path, None, "GET")

    def post(self, path: str, body: dict | None, method: str = "POST") -> dict:
        data = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, data, headers_with(self.key))
        response = self._connection.getresponse()
        text = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {text[:300]!r}")
        return json.loads(text)


class TeamServer(Process):
    def __init__(self, popen: subprocess.Popen, data: Path, port: int, admin_key: str) -> None:
        super().__init__(popen.pid)
        self.popen = popen
        self._data, self.port, self._admin_key = data, port, admin_key

    def add_team(self, name: str) -> tuple[Path, str]:
        """Its folder and key."""
        team = self.client(self._admin_key).post("/admin/api/teams", {"name": name})
        return self._data / "teams" / team["folder"], team["api_key"]

    def share(self, team: str, reader: str) -> None:
        self.client(self._admin_key).post(f"/admin/api/teams/{team}/readers/{reader}", {}, "PUT")

    def add_member(self, team: str, name: str) -> tuple[Path, str]:
        """The folder of their own space, and their key."""
        admin = self.client(self._admin_key)
        person = admin.post("/admin/api/people", {"name": name})
        admin.post(f"/admin/api/teams/{team}/members/{name}", {"role": "writer"}, "PUT")
        key = admin.post(f"/admin/api/teams/{team}/keys", {"person": name})["api_key"]
        return self._data / "people" / person["id"], key

    def client(self, key: str) -> HttpClient:
        return HttpClient(self.port, key)


@contextmanager
def team_server(data: Path, model: str, workers: int = 1) -> Iterator[TeamServer]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    admin_key = os.urandom(24).hex()
    command = [*INKWELL, "--data-path", str(data), "--multi-tenant", "--transport", "streamable-http"]
    command += ["--port", str(port), "--public-url", f"http://127.0.0.1:{port}"]
    command += ["--workers", str(workers)] if workers > 1 else []
    with _running(command, env=environment(model) | {"INKWELL_ADMIN_API_KEY": admin_key}) as popen:
        while not _listens(port):
            if popen.poll() is not None:
                raise RuntimeError("The server did not start.")
            time.sleep(0.05)
        yield TeamServer(popen, data, port, admin_key)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _outcome(message: dict) -> dict:
    """A failed call must never be timed as a fast one."""
    if "error" in message or message["result"].get("isError"):
        raise CallFailed(json.dumps(message)[:400])
    result = message["result"]
    return result.get("structuredContent") or {"text": result["content"][0]["text"]}
