"""Real servers on loopback: as a process, or on a thread when a test has to reach inside."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from inkwell.app import create_app
from inkwell.cli.listening import http_server, listen, url_of
from inkwell.settings import Settings

ADMIN_KEY = "test-admin-key-0123456789-abcdefghij"
INKWELL = [sys.executable, "-m", "inkwell"]


def environment(**settings):
    """This process's variables without Inkwell's own, plus these settings. There is no model by default."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("INKWELL_")}
    settings = {"embedding_model": "none", **settings}
    return inherited | {f"INKWELL_{name.upper()}": str(value) for name, value in settings.items()}


def run_cli(*arguments, stdin="", command=INKWELL, **settings):
    return subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin,
        env=environment(**settings),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def cli_json(*arguments, **options):
    done = run_cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first truthy result. The limit is generous: it catches never, not slow."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return result


def accepts_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class ServerProcess:
    url: str
    process: subprocess.Popen
    log_path: Path

    @property
    def log(self):
        return self.log_path.read_text()


def _allows_workers(settings):
    return settings["transport"] == "streamable-http" and not settings.get("enable_dashboard")


@contextmanager
def server_process(data_path, *arguments, command=INKWELL, cwd=None, **settings):
    """`inkwell ARGUMENTS` on a free port. With `multi_tenant=True` its admin key is ADMIN_KEY."""
    port = settings.pop("port", None) or free_port()
    url = f"http://127.0.0.1:{port}"
    defaults = {"transport": "streamable-http", "port": port, "data_path": data_path}
    if settings.get("multi_tenant"):
        defaults |= {"public_url": url, "admin_api_key": ADMIN_KEY}
    if "INKWELL_TEST_WORKERS" in os.environ and _allows_workers(defaults | settings):
        defaults["workers"] = os.environ["INKWELL_TEST_WORKERS"]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*command, *map(str, arguments)],
            env=environment(**defaults | settings),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        server = ServerProcess(url, process, Path(log.name))
        try:
            eventually(lambda: process.poll() is not None or accepts_connections(port), 90)
            with suppress(httpx.TransportError):  # the port opens before the app is ready
                httpx.get(f"{url}/healthz", timeout=90)
            assert process.poll() is None, server.log
            yield server
        finally:
            process.terminate()
            try:
                process.wait(40)
            except subprocess.TimeoutExpired:
                process.kill()
                raise


@dataclass
class ServerThread:
    url: str
    app: Any  # in multi-tenant mode, `app.state.host` is the Instance
    settings: Settings


@contextmanager
def server_thread(data_path, **settings):
    with listen("127.0.0.1", 0) as listener:
        url = url_of(listener)
        defaults = {
            "transport": "streamable-http",
            "embedding_model": "none",
            "port": listener.getsockname()[1],
        }
        if settings.get("multi_tenant"):
            defaults |= {"public_url": url, "admin_api_key": ADMIN_KEY}
        settings = Settings(data_path=data_path, **defaults | settings)
        app = create_app(settings)
        server = http_server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            assert server.started
            yield ServerThread(url, app, settings)
        finally:
            server.should_exit = True
            thread.join(40)
