"""Which entries a briefing is about, the most deserving first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import zip_longest

from inkwell.domain.schema import Schema
from inkwell.domain.text import fold
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.scope import Scope
from inkwell.memory.reading import Reading
from inkwell.memory.space import Circle

_SECTIONS = 3
_MOST = 110  # more lines than fit
# A scope with more entries is searched only for the memory's most read.
_WHOLE_UP_TO, _MOST_READ = 500, 5000


@dataclass(frozen=True, slots=True)
class Choice:
    entries: list[Summary]
    total: int


def choose(
    readings: Sequence[Reading], project: tuple[str, ...], recalls: Mapping[str, Mapping[str, float]]
) -> tuple[tuple[Choice, ...], dict[str, Reading]]:
    """The pinned entries, the preferences and the rest, of this project and of none; and where each entry is.

    `project` has the ids of its hubs, the leading one first. No entry is chosen twice. The person, the team and
    the shared teams take turns, so that many shared teams get no more room than one.
    """
    by_space = [(one, _in_space(one, project, recalls.get(one.space.name, {}))) for one in readings]
    held: dict[str, tuple[Reading, Summary]] = {}
    joined = []
    for section in range(_SECTIONS):
        queues: dict[Circle, list[list[str]]] = {circle: [] for circle in Circle}
        total = 0
        for reading, choices in by_space:
            # Spaces that imported one archive have the same ids.
            new = [entry for entry in choices[section].entries if entry.id not in held]
            held |= {entry.id: (reading, entry) for entry in new}
            queues[reading.space.circle].append([entry.id for entry in new])
            total += choices[section].total - len(choices[section].entries) + len(new)
        joined.append(Choice([held[id_][1] for id_ in _in_turns(map(_in_turns, queues.values()))], total))
    return tuple(joined), {id_: reading for id_, (reading, _) in held.items()}


def _in_space(reading: Reading, project: tuple[str, ...], recalls: Mapping[str, float]) -> tuple[Choice, ...]:
    catalog, schema, lead = reading.catalog, reading.schema, project[:1]
    own = [Scope(hubs=lead, not_ids=lead, foreign_chains=(project,))] if project else []
    loose = Scope(in_no_hub=True, not_ids=lead)
    habits = preference_types(schema)

    pinned = [replace(scope, pinned=True) for scope in (*own, loose)]
    preferences = [replace(scope, pinned=False, type=name) for scope in (*own, loose) for name in habits]
    rest = [replace(scope, pinned=False, not_types=habits) for scope in own]
    rest.append(replace(loose, pinned=False, not_types=(*habits, *schema.hub_types)))

    by_head: dict[str, float] = defaultdict(float)
    heads = catalog.heads() if recalls else {}
    for id_, count in recalls.items():  # a fact keeps its readers when it is superseded
        by_head[heads.get(id_, id_)] += count
    read = {id_: count for id_, count in by_head.items() if count >= 1}
    return _of(catalog, pinned, read), _of(catalog, preferences, read), _of(catalog, rest, read)


def preference_types(schema: Schema) -> tuple[str, ...]:
    """In a custom schema, what belongs to no project and is none holds everywhere too."""
    return tuple(
        name
        for name, rule in schema.types.items()
        if name.lower() == "preference" or (rule.membership == "none" and not rule.membership_target)
    )


def _of(catalog: Catalog, scopes: Sequence[Scope], recalls: Mapping[str, float]) -> Choice:
    """The most recalled and each scope's latest take turns, so that none crowds out another."""
    latest, read, total = [], [], 0
    for scope in scopes:
        entries = catalog.latest(scope, _WHOLE_UP_TO + 1)
        latest.append([entry.id for entry in entries[:_MOST]])
        if len(entries) > _WHOLE_UP_TO:
            total += catalog.count(scope)
            found = catalog.summaries(nlargest(_MOST_READ, recalls, key=recalls.__getitem__), scope).values()
            entries = sorted(found, key=lambda entry: (-entry.known_from, fold(entry.title), entry.id))
        else:
            total += len(entries)
        read += [entry.id for entry in entries if entry.id in recalls]
    chosen = _in_turns([nlargest(_MOST, read, key=recalls.__getitem__), *latest])
    summaries = catalog.summaries(chosen)
    return Choice([summaries[id_] for id_ in chosen], total)


def _in_turns(queues: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(id_ for turn in zip_longest(*queues) for id_ in turn if id_))[:_MOST]
