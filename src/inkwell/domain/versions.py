"""Version chains, derived from what the files say about each other."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from inkwell.domain.entry import Entry
from inkwell.domain.times import iso

# Instants as microseconds, so that "always" and "never" compare like any other.
ALWAYS = -(2**62)
NEVER = 2**62
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

Succession = tuple[str, str]  # (older id, newer id)
_Times = tuple[int, int]  # (valid, recorded)


def micros(instant: datetime | None, absent: int = ALWAYS) -> int:
    return absent if instant is None else (instant - _EPOCH) // _MICROSECOND


def iso_of(microseconds: int) -> str | None:
    return iso(_EPOCH + timedelta(microseconds=microseconds)) if ALWAYS < microseconds < NEVER else None


def start_times(entry: Entry) -> _Times:
    """An entry with only `recorded_at` counts as true from then."""
    return micros(entry.valid_at or entry.recorded_at), micros(entry.known_since)


def successions(entry: Entry) -> list[Succession]:
    """Either file's word is enough to retire the older version."""
    if not (entry.supersedes or entry.superseded_by or entry.version_chain or entry.version_links):
        return []
    pairs = [(entry.supersedes, entry.id), (entry.id, entry.superseded_by), *noted_successions(entry)]
    return [(older, newer) for older, newer in dict.fromkeys(pairs) if older and newer and older != newer]


def noted_successions(entry: Entry) -> list[Succession]:
    """Those that it keeps for versions that have no file."""
    links = (link.partition(">") for link in entry.version_links)
    return [*pairwise(entry.version_chain), *((older, newer) for older, _, newer in links)]


def lineage(entry_id: str, pairs: Collection[Succession]) -> set[str]:
    """The entry with all that came before it and after it, but not what was merged into it from the side."""
    found = {entry_id}
    for steps in (pairs, [(newer, older) for older, newer in pairs]):
        onward: dict[str, set[str]] = defaultdict(set)
        for start, end in steps:
            onward[start].add(end)
        seen, frontier = {entry_id}, {entry_id}
        while frontier := {end for start in frontier for end in onward[start]} - seen:
            seen |= frontier
        found |= seen
    return found


@dataclass(frozen=True, slots=True)
class Chain:
    """It includes ids that have no file, so that forgetting one version neither splits it nor revives another.

    A verdict joins two chains, so a version may have several predecessors.
    """

    ids: tuple[str, ...]  # oldest first
    ends: Mapping[str, _Times]  # when each version stopped being true, and when that was recorded
    tangled: bool  # a fork or a loop, which only hands make

    @property
    def head(self) -> str:
        return self.ids[-1]


def derive_chains(pairs: Collection[Succession], entries: Mapping[str, Entry]) -> Iterator[Chain]:
    newer: dict[str, set[str]] = defaultdict(set)
    older: dict[str, set[str]] = defaultdict(set)
    for old, new in pairs:
        newer[old].add(new)
        older[new].add(old)
    unseen = set(newer) | set(older)
    while unseen:
        members, frontier = set(), {unseen.pop()}
        while frontier:
            members |= frontier
            frontier = {other for id_ in frontier for other in newer[id_] | older[id_]} - members
        unseen -= members
        yield _chain(members, newer, older, entries)


def _chain(
    members: set[str],
    newer: Mapping[str, set[str]],
    older: Mapping[str, set[str]],
    entries: Mapping[str, Entry],
) -> Chain:
    def recency(id_: str) -> tuple[bool, int, str]:
        return id_ in entries, start_times(entries[id_])[1] if id_ in entries else ALWAYS, id_

    order: list[str] = []
    waiting = {id_: len(older[id_]) for id_ in members}
    ready = sorted(recency(id_) for id_ in members if not waiting[id_])
    while ready:
        order.append(heapq.heappop(ready)[2])
        for successor in newer[order[-1]]:
            waiting[successor] -= 1
            if not waiting[successor]:
                heapq.heappush(ready, recency(successor))
    looped = sorted(members.difference(order), key=recency)
    tips = [id_ for id_ in members if not newer[id_]]
    head = max(tips or looped, key=recency)
    order = [id_ for id_ in order + looped if id_ != head] + [head]

    # A version ends when the first of the later ones starts. A branch that lost ends at the head.
    ends: dict[str, _Times] = {head: (NEVER, NEVER)}
    for id_ in reversed(order[:-1]):
        later = [successor for successor in newer[id_] if successor in ends] or [head]
        ends[id_] = _end_of(entries.get(id_), later, ends, entries)
    # Superseded at a time that no file tells: no time query may take it for true.
    ends |= {id_: (ALWAYS, ALWAYS) for id_ in order[:-1] if ends[id_] == (NEVER, NEVER)}
    return Chain(tuple(order), ends, tangled=len(tips) > 1 or bool(looped))


def _end_of(
    entry: Entry | None, later: list[str], ends: Mapping[str, _Times], entries: Mapping[str, Entry]
) -> _Times:
    # A verdict ends only the version that it names, even where the winner is older than that one.
    times = [ends[id_] for id_ in later if not (id_ in entries and entries[id_].judged_as)]
    times += [start_times(entries[id_]) for id_ in later if id_ in entries]
    if entry and entry.superseded_by not in entries and entry.successor_valid_at:
        noted = micros(entry.successor_valid_at), micros(entry.successor_recorded_at)
        times = [noted] if later == [entry.superseded_by] else [*times, noted]
    # Until the verdict, the memory held both.
    judged = micros(entry.judged_at) if entry else ALWAYS
    return min(valid for valid, _ in times), max(judged, min(recorded for _, recorded in times))
