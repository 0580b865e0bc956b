"""Downloading a model, from a hub of the test's own."""

import hashlib
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

from benchmarks.clients import INKWELL, stdio_server
from tests.support.models import DEFAULT_MODEL
from tests.support.servers import eventually, run_cli

NAME, WEIGHTS, MEBIBYTE = "acme/model", "model.safetensors", 1 << 20


class Hub(ThreadingHTTPServer):
    """Serves one model of 21 MB under any name."""

    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0} | {f"w{n}": n for n in range(1, 5200)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        StaticModel(np.random.default_rng(0).random((5200, 1024), np.float32), tokenizer).save_pretrained(
            folder
        )
        self.files = {path.name: path.read_bytes() for path in folder.iterdir()}
        self.requests, self.starts = [], []
        self.stalls_after, self.damages = None, False
        self.over = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, dict(self.headers)))
        data = self.server.files.get(self.path.split("/", 5)[-1])
        start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        self.send_response(404 if data is None else 206 if start else 200)
        self.send_header("Content-Length", str(len(data or b"") - start))
        self.send_header(
            "X-Repo-Commit", found[0] if (found := re.search("[0-9a-f]{40}", self.path)) else "a" * 40
        )
        if data is not None:
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        return data or b"", start

    def do_GET(self):
        (data, start), hub = self.do_HEAD(), self.server
        if self.path.endswith(WEIGHTS):
            hub.starts.append(start)
            data = data[:-4] + b"oops" if hub.damages else data
            if hub.stalls_after and start + hub.stalls_after < len(data):
                self.wfile.write(data[start : start + hub.stalls_after])
                hub.over.wait(60)
                return
        self.wfile.write(data[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub(tmp_path / "published") as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        for name in (
            "HF_HUB_CACHE",
            "HF_HUB_OFFLINE",
            "HF_HUB_DISABLE_TELEMETRY",
            "HF_TOKEN",
            "DO_NOT_TRACK",
        ):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        yield hub
        hub.over.set()
        hub.shutdown()


@contextmanager
def session(tmp_path):
    command = [*INKWELL, "--data-path", str(tmp_path / "data"), "--embedding-model", NAME]
    with stdio_server(command, dict(os.environ)) as server:
        yield server


def search(tmp_path, model=NAME):
    return run_cli("search", "w1", "--json", data_path=tmp_path / "data", embedding_model=model)


def test_meaning_arrives_even_if_every_session_is_short(hub, tmp_path):
    (tmp_path / "data" / "entries").mkdir(parents=True)
    (tmp_path / "data" / "entries" / "note.md").write_text("# Walrus\n")
    hub.stalls_after = 8 * MEBIBYTE
    for shown in ("8 of 21 MB", "16 of 21 MB"):
        with session(tmp_path) as server:
            eventually(lambda shown=shown: shown in server.call("search", query="walrus")["degraded"])
            assert server.call("search", query="walrus")["count"] == 1
    with session(tmp_path) as server:
        eventually(lambda: "degraded" not in server.call("search", query="walrus"))
    assert hub.starts == [0, 8 * MEBIBYTE, 16 * MEBIBYTE]
    assert not [*tmp_path.glob("home/**/*.partial"), *tmp_path.glob("home/**/*.incomplete")]

    hub.requests.clear()
    assert "degraded" not in search(tmp_path).stdout
    assert hub.requests == []


def test_a_damaged_download_is_dropped_and_the_next_shows_its_progress(hub, tmp_path):
    (tmp_path / "data").mkdir()
    hub.damages = True
    assert "download was damaged" in search(tmp_path).stderr
    hub.damages = False
    done = search(tmp_path)
    assert "degraded" not in done.stdout and f"Downloading {NAME}: 21 of 21 MB" in done.stderr
    assert hub.starts == [0, 0]


def test_the_default_is_pinned_and_the_hub_is_told_nothing_of_the_caller(hub, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "degraded" not in search(tmp_path, DEFAULT_MODEL).stdout
    for path, headers in hub.requests:
        assert re.match(f"/{DEFAULT_MODEL}/resolve/[0-9a-f]{{40}}/", path)
        assert not re.search("agent/|claude", " ".join(headers.values()), re.IGNORECASE)
