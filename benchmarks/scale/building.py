"""Building the index, and how searches and writes fare meanwhile."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.clients import CallFailed, SharedClient, StdioClient, inkwell_on_stdio
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import Memory

# A probe waits twenty times as long as its last call took, so that it costs the build little.
_PAUSE_FACTOR, _LONGEST_PAUSE = 20, 10
_SEARCH_PAUSE, _WRITE_PAUSE, _SAMPLE_PAUSE = 0.5, 2, 0.5


class _Probe(NamedTuple):
    seconds: float
    ended: float
    reply: dict | None  # None if it was refused


def from_nothing(memory: Memory) -> Measured:
    shutil.rmtree(memory.folder / "index", ignore_errors=True)
    started = time.perf_counter()
    with inkwell_on_stdio(memory.folder, memory.model) as server:
        yield from _build(memory, server, "index from nothing", started)
    yield "files on disk MB", _disk_megabytes(memory.folder / "entries")
    yield "index on disk MB", _disk_megabytes(memory.folder / "index")


def again(memory: Memory) -> Measured:
    with memory.served() as server:
        yield from _build(memory, server, "rebuild", time.perf_counter())


def _build(memory: Memory, server: StdioClient, name: str, started: float) -> Measured:
    client, queries, numbers = SharedClient(server), cycle(memory.queries), count()

    def rebuild() -> float:
        assert client.call("rebuild")["entries_indexed"] >= memory.size
        return time.perf_counter()

    def search() -> dict:
        return client.call("search", query=next(queries))

    def write() -> dict:
        title = f"Written during a build, number {next(numbers)}"
        return client.call("remember", title=title, content="A probe.", entry_type="idea", force=True)

    with ThreadPoolExecutor(3) as threads:
        build = threads.submit(rebuild)
        probing = [
            threads.submit(list, _probes(call, pause, build))
            for call, pause in ((search, _SEARCH_PAUSE), (write, _WRITE_PAUSE))
        ]
        helpers = 0
        while wait([build], _SAMPLE_PAUSE).not_done:
            helpers = max(helpers, server.peak_megabytes_of_helpers())
    searches, writes = (probes.result() for probes in probing)
    yield f"{name} s", build.result() - started
    yield f"{name}, peak MB", server.peak_megabytes()
    yield f"{name}, peak MB of helpers", helpers
    if hits := [probe.ended for probe in searches if probe.reply and probe.reply["count"]]:
        yield f"{name}, first hit s", hits[0] - started
    for tool, probes in (("search", searches), ("remember", writes)):
        if answered := [1000 * probe.seconds for probe in probes if probe.reply]:
            yield f"{name}, {tool} p50 ms", median(answered)
            yield f"{name}, slowest {tool} ms", max(answered)
        yield f"{name}, {tool} calls answered", len(answered)
        yield f"{name}, {tool} calls refused", len(probes) - len(answered)
    for probe in writes:
        if probe.reply:
            client.call("forget", entry_id=probe.reply["id"])


def _probes(call: Callable[[], dict], shortest_pause: float, build: Future) -> Iterator[_Probe]:
    pause = shortest_pause
    while wait([build], pause).not_done:
        began = time.perf_counter()
        try:
            reply = call()
        except CallFailed:
            reply = None
        ended = time.perf_counter()
        yield _Probe(ended - began, ended, reply)
        pause = min(max(shortest_pause, _PAUSE_FACTOR * (ended - began)), _LONGEST_PAUSE)


def _disk_megabytes(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])
