"""Callers that note each reply on a tape, and return its JSON as it came."""

import io
import json
import re
import shlex
import subprocess
import tarfile
import threading
from contextlib import contextmanager

from tests.support.clients import bearer
from tests.support.servers import INKWELL, environment
from tests.support.service import http_client

_HEADERS = (
    "content-type",
    "content-disposition",
    "www-authenticate",
    "retry-after",
    "x-next-cursor",
    "allow",
)
_PATIENCE_SECONDS = 120


@contextmanager
def stdio_server(data):
    """A process of its own, as an agent starts it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(INKWELL, env=environment(data_path=data), **pipes) as process:
        watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


def _spelt(arguments):
    return " ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in arguments.items()
    )


def _outline(response):
    headers = {name: response.headers[name] for name in _HEADERS if name in response.headers}
    if "allow" in headers:  # it comes from a set
        headers["allow"] = sorted(headers["allow"].split(", "))
    has_id = bool(re.fullmatch(r"[0-9a-f]{32}", response.headers.get("x-request-id", "")))
    return {"status": response.status_code, **headers, "x-request-id": has_id}


class Web:
    """`who` tells this caller's calls from the same calls by others."""

    def __init__(self, tape, url, key=None, who="", headers=None, http=None):
        self.tape, self.who = tape, who
        self.http = http or http_client(url)
        self._headers = bearer(key) | (headers or {})

    def __call__(self, request, body=None, /, **fields):
        """`request` is a method and a path. `body` is sent as it is, `fields` as JSON."""
        method, path = request.split(" ", 1)
        content = json.dumps(fields) if fields else body
        response = self.http.request(method, path, content=content, headers=self._headers)
        kind = response.headers.get("content-type", "")
        if "json" in kind and response.content:
            shown = {"json": response.json()}
        elif "gzip" in kind:
            with tarfile.open(fileobj=io.BytesIO(response.content)) as archive:
                shown = {"files": dict.fromkeys(sorted(archive.getnames()), True)}
        else:
            shown = {"lines": response.content.decode().splitlines(keepends=True)}
        self.tape.note(f"{self.who} {request} {_spelt(fields)} {body or ''}", _outline(response) | shown)
        return shown.get("json")


class _Mcp:
    def quietly(self, method):
        return self._exchange(method, {})[1]

    def request(self, method, /, **params):
        outline, message = self._exchange(method, params)
        shown = message
        # By name, so that a new tool or prompt counts as an added field.
        for kind in ("tools", "prompts"):
            if kind in message.get("result", {}):
                by_name = {item["name"]: item for item in message["result"][kind]}
                shown = message | {"result": message["result"] | {kind: by_name}}
        self.tape.note(f"{self.who} {method} {_spelt(params)}", outline | shown)
        return message

    def __call__(self, tool, /, **arguments):
        outline, message = self._exchange("tools/call", {"name": tool, "arguments": arguments})
        call = f"{self.who} {tool} {_spelt(arguments)}"
        if "result" not in message:
            return self.tape.note(call, outline | message)
        result = message["result"]
        (text,) = (part["text"] for part in result["content"])
        reply = json.loads(text)
        form = {
            "isError": result.get("isError", False),
            "structured": result.get("structuredContent") == reply,
            "compact": text == json.dumps(reply, ensure_ascii=False, separators=(",", ":")),
        }
        self.tape.note(call, {"form": outline | form, "json": reply})
        return reply

    def initialize(self):
        client = {"name": "recording", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)


class McpOverHttp(_Mcp):
    def __init__(self, tape, url, key=None, who="", headers=None):
        self.tape, self.who = tape, who
        plain = {"Accept": "application/json", "Content-Type": "application/json"}
        self._http = http_client(url, headers=plain | bearer(key) | (headers or {}))

    def _exchange(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = self._http.post("/mcp", content=json.dumps(message))
        return _outline(response), response.json()


class McpOverStdio(_Mcp):
    def __init__(self, tape, process):
        self.tape, self.who, self._process = tape, "", process
        self._count = 0

    def initialize(self):
        super().initialize()
        self._send(method="notifications/initialized")

    def _exchange(self, method, params):
        self._count += 1
        self._send(id=self._count, method=method, params=params)
        message = json.loads(self._process.stdout.readline())
        assert message.pop("id") == self._count
        return {}, message

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)


class Commands:
    """Runs in the tape's folder, on the data folder `data` there."""

    def __init__(self, tape, launcher, data, **settings):
        self.tape, self._launcher = tape, launcher
        self.data = tape.folder / data
        self._settings = {"data_path": self.data, **settings}

    def quietly(self, line, stdin="", **settings):
        return self._launcher.run(shlex.split(line), self.tape.folder, stdin, **self._settings | settings)

    def __call__(self, line, stdin="", varying=(), **settings):
        """`varying` names numbers in the reply that differ from run to run."""
        done = self.quietly(f"{line} --json", stdin, **settings)
        try:
            reply = json.loads(done.stdout)
            shown = {"json": reply | {name: type(reply[name]).__name__ for name in varying if name in reply}}
        except ValueError:
            reply, shown = None, {"stdout": done.stdout, "error": done.stderr.strip().rpartition("\n")[2]}
        self.tape.note(f"{_spelt(settings)} {line}", {"exit": done.returncode, **shown})
        return reply
