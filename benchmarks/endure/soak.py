"""A server under ever-new text. It holds a fixed number of entries, so memory that keeps rising is a leak."""

import random
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.clients import CallFailed, HttpClient, team_server
from benchmarks.endure import Failed
from benchmarks.endure.prose import prose

_PERIODS = 10
_CALLS_A_SECOND = 30
# Bounded caches fill and are emptied, so a level process still moves by this much.
_SLACK_MEGABYTES = 4


def run(model: str, seconds: float, entries: int) -> Iterator[dict]:
    with TemporaryDirectory() as data, team_server(Path(data), model) as server:
        _, key = server.add_team("soak")
        agent = _Agent(server.client(key), entries)
        levels, start = [], time.monotonic()
        for _ in range(_PERIODS):
            samples, began, busy = [], time.monotonic(), server.cpu_seconds()
            # By calls and not by the clock, so that a slow machine takes longer and reaches the same verdict.
            enough = agent.calls + seconds / _PERIODS * _CALLS_A_SECOND
            while agent.calls <= enough:
                round_began, calls = time.monotonic(), agent.calls
                agent.work()
                samples.append(server.own_megabytes())
                time.sleep(max(0, round_began + (agent.calls - calls) / _CALLS_A_SECOND - time.monotonic()))
            levels.append(median(samples))
            yield {
                "seconds": round(time.monotonic() - start),
                "calls": agent.calls,
                "entries": agent.call("list", limit=1)["total"],
                "own MB": levels[-1],
                "peak MB with mapped files": server.peak_megabytes(),
                "open files": server.open_files(),
                "% of a core": round(100 * (server.cpu_seconds() - busy) / (time.monotonic() - began)),
            }
    require_level(levels)


def require_level(megabytes: list[float]) -> None:
    """Caches may fill during the first half. The second half must stay at the highest level of the first."""
    half = len(megabytes) // 2
    rise = median(megabytes[-3:]) - max(megabytes[:half])
    if rise > _SLACK_MEGABYTES:
        raise Failed(f"Memory did not level off: it rose by {rise:.1f} MB in the second half of the soak.")


class _Agent:
    def __init__(self, client: HttpClient, entries: int) -> None:
        self._client = client
        self._chance = random.Random(0)
        self.calls = 0
        self._ids = deque(self._add() for _ in range(entries))
        self.call("rebuild")  # waits for the model

    def call(self, tool: str, **arguments) -> dict:
        self.calls += 1
        return self._client.call(tool, **arguments)

    def work(self) -> None:
        """One entry comes, one is rewritten and one goes, between searches and reads."""
        self._ids.append(self._add())
        self.call("search", query=prose(self._chance, 6))
        edited = self._chance.choice(self._ids)
        self.call("remember", entry_id=edited, **self._fields())
        self.call("search", query=self.call("recall", entry_id=edited)["title"])
        self.call("forget", entry_id=self._ids.popleft())
        with suppress(CallFailed):
            self.call("recall", entry_id=str(uuid4()))

    def _add(self) -> str:
        return self.call("remember", entry_type="idea", **self._fields())["id"]

    def _fields(self) -> dict:
        chance = self._chance
        return {"title": prose(chance, 5), "content": prose(chance, 80), "tags": [prose(chance, 1)]}
