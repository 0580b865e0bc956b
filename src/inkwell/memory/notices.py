"""What a reader of an entry should be told beside it: that it is disputed, overtaken or half merged."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import starmap

from typing_extensions import TypedDict

from inkwell.index.catalog import Catalog, Summary
from inkwell.index.hubs import chains
from inkwell.index.scope import CURRENT, Scope
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Dated, dated
from inkwell.memory.subjects import Pair, age, latest_first, overtaking
from inkwell.store.decode import printable_path
from inkwell.store.frontmatter import MERGE_CONFLICT

_MOST_DISPUTES = 5


class Notices(TypedDict, total=False):
    newer: list[Dated]
    disputed_by: list[Dated]
    merge_conflict: str


def notices(reading: Reading, entries: Collection[Summary], scope: Scope = CURRENT) -> dict[str, Notices]:
    """For each of the entries. Of `scope` only the times count: nothing from after them is named."""
    catalog, then = reading.catalog, Scope(as_of=scope.as_of, known_at=scope.known_at)
    found: dict[str, Notices] = {entry.id: {} for entry in entries}
    for id_, later in overtaking(reading, entries, then).items():
        found[id_]["newer"] = list(map(dated, later))
    for id_, file in catalog.served_with(MERGE_CONFLICT, found).items():
        found[id_]["merge_conflict"] = f"{printable_path(file.path)}, line {file.line}: {MERGE_CONFLICT}"
    rivals: dict[str, list[tuple[Summary, str]]] = defaultdict(list)
    linked = catalog.disputes(found)
    for one, other in _open(catalog, linked, then):
        rivals[one.id].append((other, ""))
        rivals[other.id].append((one, ""))
    for id_, rival, space in _across_spaces(reading, entries, linked, then):
        rivals[id_].append((rival, space))
    for id_ in found.keys() & rivals.keys():
        once = {rival.id: (rival, space) for rival, space in rivals[id_]}
        latest = sorted(once.values(), key=lambda one: (-one[0].valid_from, one[0].id))
        found[id_]["disputed_by"] = list(starmap(dated, latest[:_MOST_DISPUTES]))
    return found


def _across_spaces(
    reading: Reading, entries: Collection[Summary], linked: set[tuple[str, str]], scope: Scope
) -> Iterator[tuple[str, Summary, str]]:
    """An entry's id, one in another space that it disputes or is disputed by, and that space's name."""
    if not reading.space.others:
        return
    holding = {entry.id for entry in entries if entry.holds}
    foreigners = found_elsewhere(reading, (target for source, target in linked if source in holding))
    for source, target in linked:
        if source in holding and (foreign := foreigners.get(target)) and foreign.head.holds:
            yield source, foreign.head, foreign.space
    versions = holding.union(*chains(reading.catalog, list(holding)).values())
    for space, disputes in reading.space.ask_others(_leading_out, versions, scope):
        for rival, target in disputes:
            if (head := reading.catalog.head(target)) in holding:
                yield head, rival, space.name


def _leading_out(reading: Reading, ids: set[str], scope: Scope) -> list[tuple[Summary, str]]:
    """Entries that dispute one of these which their own space lacks, with its id."""
    linked = {(source, target) for source, target in reading.catalog.disputes(ids) if target in ids}
    own = reading.catalog.summaries(target for _, target in linked) if linked else {}
    linked = {(source, target) for source, target in linked if target not in own}
    sources = reading.catalog.summaries((source for source, _ in linked), scope) if linked else {}
    return [(sources[source], target) for source, target in linked if source in sources]


def open_disputes(catalog: Catalog) -> list[Pair]:
    """Each pair once, the older entry first; the pair with the latest entry first."""
    return _open(catalog, catalog.disputes(), CURRENT)


def _open(catalog: Catalog, linked: set[tuple[str, str]], scope: Scope) -> list[Pair]:
    pairs = {frozenset(pair) for pair in linked}
    if not pairs:
        return []
    ids = set[str]().union(*pairs)
    holding = catalog.summaries(ids, scope)
    ordered = (
        sorted(map(holding.__getitem__, pair), key=lambda entry: (age(entry), entry.id))
        for pair in pairs - catalog.both_hold(ids)
        if pair <= holding.keys()
    )
    return latest_first((older, newer) for older, newer in ordered)
