"""One team's searches while another's entries are embedded."""

import os
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.clients import HttpClient, team_server
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import Memory, add_team, fill, run_command
from benchmarks.scoring import milliseconds, p95
from benchmarks.speed import time_searches, wait_for_model

_BYSTANDER_ENTRIES = 5000
_PAUSE_SECONDS = 0.02  # without one, bulk work that gives way to searches would never run
_SEARCHES_A_LOOK, _MOST_SEARCHES = 25, 1000


def measure(memory: Memory) -> Measured:
    """In a folder of its own, since it needs an index without vectors."""
    with TemporaryDirectory(dir=memory.data.parent) as name:
        data, keys = Path(name), {}
        for team, size, model in (
            ("busy", memory.size, "none"),
            ("bystander", min(memory.size, _BYSTANDER_ENTRIES), memory.model),
        ):
            folder, keys[team] = add_team(data, team)
            fill(memory.sets, size, folder)
            run_command(data, "rebuild", "--team", team, model=model)
        os.sync()
        with team_server(data, memory.model) as server:
            busy, bystander = server.client(keys["busy"]), server.client(keys["bystander"])
            wait_for_model(bystander, memory.model)
            time_searches(bystander, memory.queries)
            server.wait_until_idle()
            searches = _searches(bystander, memory.queries)
            idle, during = list(islice(searches, len(memory.queries))), []
            started = time.perf_counter()
            # The first of these opens the busy team's memory, which sets the embedding off.
            while "degraded" in busy.call("search", query="ready") and len(during) < _MOST_SEARCHES:
                during += islice(searches, _SEARCHES_A_LOOK)
            seconds = time.perf_counter() - started
    for name, timings in (("idle", idle), ("during bulk embedding", during)):
        yield f"another team's search p50 ms, {name}", median(timings)
        yield f"another team's search p95 ms, {name}", p95(timings)
    yield "searches during bulk embedding", len(during)
    yield "bulk embedding watched for s", seconds


def _searches(client: HttpClient, queries: list[str]) -> Iterator[float]:
    for query in cycle(queries):
        time.sleep(_PAUSE_SECONDS)
        yield milliseconds(client.call, "search", query=query)
