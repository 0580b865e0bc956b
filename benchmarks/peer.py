"""Inkwell beside mcp-memory-service: the same entries and calls, in one run."""

import os
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.clients import CallFailed, StdioClient, inkwell_on_stdio, stdio_server
from benchmarks.labelled import Fact, Sets, lay_out
from benchmarks.scoring import milliseconds
from benchmarks.speed import time_searches, time_writes, wait_for_model
from inkwell.index.models.files import local_files
from inkwell.index.models.hub import download

MINILM = "Xenova/all-MiniLM-L6-v2"
_PEER = "mcp-memory-service, MiniLM"
_ROUNDS = 3
_MODEL_FOLDER = ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"


def measure(sets: Sets, models: dict[str, str], command: str, filled_home: Path) -> list[dict]:
    haystack, new_facts = sets.facts("haystack"), sets.facts("team")
    queries = [question.query for question in sets.questions("team")]
    timings = defaultdict(list)
    with TemporaryDirectory() as base:
        lay_out(haystack, Path(base))
        for model in models.values():
            with inkwell_on_stdio(Path(base), model) as server:
                server.call("rebuild")
        # In turns, so that a slow minute of the machine falls on all alike.
        for _ in range(_ROUNDS):
            with _copy_of(filled_home) as home:
                timings[_PEER].append(_time_peer(command, home, queries, new_facts))
            for label, model in models.items():
                with _copy_of(Path(base)) as copy, inkwell_on_stdio(copy, model) as server:
                    wait_for_model(server, model)
                    server.wait_until_idle()
                    ours = median(time_searches(server, queries)), median(time_writes(server, new_facts))
                timings[f"Inkwell, {label}"].append(ours)
    medians = {system: list(map(median, zip(*rounds, strict=True))) for system, rounds in timings.items()}
    return [_row(system, *own, *medians[_PEER]) for system, own in medians.items()]


@contextmanager
def _copy_of(folder: Path) -> Iterator[Path]:
    with TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        os.sync()
        yield Path(copy)


def _time_peer(command: str, home: Path, queries: list[str], new_facts: list[Fact]) -> tuple[float, float]:
    with _peer(command, home) as peer:
        peer.call("memory_search", query="ready")
        search = median(milliseconds(peer.call, "memory_search", query=query) for query in queries)
        writes = []
        for fact in new_facts:
            with suppress(CallFailed):  # it refuses what it takes for a duplicate
                writes.append(milliseconds(_store, peer, fact))
    return search, median(writes)


def fill(command: str, home: Path, facts: list[Fact]) -> None:
    """This takes minutes, so the home folder is kept for the next run."""
    if (home / "filled").exists():
        return
    files = local_files(MINILM) or download(MINILM, lambda *_: None)
    (home / _MODEL_FOLDER).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(files.weights, home / _MODEL_FOLDER / "model.onnx")
    shutil.copyfile(files.tokenizer, home / _MODEL_FOLDER / "tokenizer.json")
    refused = 0
    with _peer(command, home) as peer:
        for fact in facts:
            try:
                _store(peer, fact, conversation_id=fact.key)  # which turns off its check for near duplicates
            except CallFailed:
                refused += 1
    if refused > len(facts) // 50:
        raise RuntimeError(
            f"The peer refused {refused} entries, so its memory would be smaller than Inkwell's."
        )
    (home / "filled").write_text(f"{len(facts) - refused} entries\n")


def _peer(command: str, home: Path):
    variables = {
        "HOME": str(home),
        "PATH": "/usr/bin:/bin",
        "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
        "MCP_MEMORY_USE_ONNX": "1",
        "DO_NOT_TRACK": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_OFFLINE": "1",
    }
    return stdio_server(shlex.split(command), variables)


def _store(peer: StdioClient, fact: Fact, **options: str) -> None:
    peer.call(
        "memory_store", content=f"{fact.title}\n{fact.content}", metadata={"tags": fact.tags}, **options
    )


def _row(system: str, search: float, write: float, peer_search: float, peer_write: float) -> dict:
    return {
        "system": system,
        "search p50 ms": search,
        "write p50 ms": write,
        "search, times faster": peer_search / search,
        "write, times faster": peer_write / write,
    }
