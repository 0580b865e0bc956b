"""A restart, each tool's time and the memory in use, over stdio."""

import time
from collections import Counter
from itertools import cycle, product
from statistics import median

from benchmarks.clients import StdioClient, inkwell_on_stdio
from benchmarks.labelled import id_of
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import AUTHORS, Memory
from benchmarks.scoring import milliseconds, p95
from benchmarks.speed import as_idea, time_searches, wait_for_model

_RESTARTS, _LISTINGS, _RECALLS, _SEARCHES_A_FILTER = 3, 9, 40, 20
_SORTS = ("title", "changed", "valid_at")
_ONLY_FOR_LIST = ("author", "changed_since")


def measure(memory: Memory) -> Measured:
    restarts = []
    while True:
        started = time.perf_counter()
        with inkwell_on_stdio(memory.folder, memory.model) as server:
            assert server.call("search", query="crash when importing a module")["count"], "nothing is indexed"
            restarts.append(time.perf_counter() - started)
            if len(restarts) == _RESTARTS:
                yield "restart to first hit s", median(restarts)
                wait_for_model(server, memory.model)
                yield "restart until not degraded s", time.perf_counter() - started
                server.wait_until_idle()
                yield from _use(memory, server)
                return


def _use(memory: Memory, server: StdioClient) -> Measured:
    haystack = memory.sets.facts("haystack")[: memory.size]
    hubs = [id_of(fact.key) for fact in haystack if fact.type == "hub"]
    members = [id_of(fact.key) for fact in haystack if fact.part_of]
    (tag, _), *_, (rare_tag, _) = Counter(tag for fact in haystack for tag in fact.tags).most_common()
    kind = Counter(fact.type for fact in haystack).most_common(1)[0][0]
    filters = {
        "tag": {"tags": [tag]},
        "rare tag": {"tags": [rare_tag]},
        "type": {"entry_type": kind},
        "tag and type": {"tags": [tag], "entry_type": kind},
        "hub": {"part_of": hubs[:1]},
        "period": {"since": "2025-04-01", "until": "2025-06-30"},
        "as_of": {"as_of": "2025-06-30"},
        "known_at": {"known_at": "2025-06-30"},
        "include_superseded": {"include_superseded": True},
        "author": {"author": AUTHORS[0]},
        "changed_since": {"changed_since": "2025-10-01"},
    }
    for name in ("search", "repeated search"):
        yield from _searches(server, name, [{"query": query} for query in memory.queries])
    queries = cycle(memory.queries)
    filtered = [
        {"query": next(queries), **arguments}
        for name, arguments in filters.items()
        if name not in _ONLY_FOR_LIST
        for _ in range(_SEARCHES_A_FILTER)
    ]
    yield from _searches(server, "filtered search", filtered)
    for name, ids in (("recall", members), ("recall of a hub", hubs)):
        timings = [milliseconds(server.call, "recall", entry_id=id_) for id_ in ids[:_RECALLS]]
        yield f"{name} p50 ms", median(timings)
    for (name, arguments), sort in product({"nothing": {}, **filters}.items(), _SORTS):
        timings = [milliseconds(server.call, "list", sort=sort, **arguments) for _ in range(_LISTINGS)]
        yield f"list by {name}, sorted by {sort}, p50 ms", median(timings)
    with memory.served() as second:
        time_searches(second, memory.queries)
        yield "second process, private MB", second.private_megabytes()
    yield from _writes(memory, server, hubs[0])
    yield "serving, peak MB", server.peak_megabytes()
    yield "serving, MB without mapped files", round(server.own_megabytes())
    yield "serving, peak MB of helpers", server.peak_megabytes_of_helpers()


def _searches(server: StdioClient, name: str, calls: list[dict]) -> Measured:
    timed = [_timed(server, "search", arguments) for arguments in calls]
    timings = [took for took, _ in timed]
    yield f"{name} p50 ms", median(timings)
    yield f"{name} p95 ms", p95(timings)
    yield f"{name}, degraded replies", sum("degraded" in reply for _, reply in timed)


def _writes(memory: Memory, server: StdioClient, hub: str) -> Measured:
    """Each is followed by a search, which pays for whatever the write has put off. All are forgotten again."""
    drafts = [draft.fact for draft in memory.sets.drafts("team") if draft.label != "same"]
    timings, searches, written = {"remember": [], "remember in a hub": []}, [], []
    for fact, name, query in zip(drafts, cycle(timings), cycle(memory.queries), strict=False):
        hubs = [hub] if name == "remember in a hub" else []
        took, reply = _timed(server, "remember", as_idea(fact) | {"part_of": hubs, "force": True})
        timings[name].append(took)
        written.append(reply["id"])
        searches += time_searches(server, [query])
    for name, taken in timings.items():
        yield f"{name} p50 ms", median(taken)
        yield f"{name} p95 ms", p95(taken)
    yield "search after a write p50 ms", median(searches)
    yield "forget p50 ms", median(milliseconds(server.call, "forget", entry_id=id_) for id_ in written)


def _timed(server: StdioClient, tool: str, arguments: dict) -> tuple[float, dict]:
    started = time.perf_counter()
    reply = server.call(tool, **arguments)
    return 1000 * (time.perf_counter() - started), reply
