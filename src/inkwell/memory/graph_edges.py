"""The edges among the entries in view, as arrays: half a million entries take a few megabytes."""

from array import array
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from inkwell.index import survey
from inkwell.index.activity import Progress
from inkwell.index.numbers import Ints, Mask
from inkwell.memory.reading import Reading

MEMBERSHIP = "part_of"


@dataclass(frozen=True, slots=True)
class Edges:
    """An end is a node's place among the rows in view."""

    sources: Ints
    targets: Ints
    kinds: Ints
    names: list[tuple[str, str]]  # each kind's type and edge, sorted

    def __getitem__(self, which: Mask | Ints) -> "Edges":
        return replace(
            self, sources=self.sources[which], targets=self.targets[which], kinds=self.kinds[which]
        )

    @property
    def are_memberships(self) -> Mask:
        return np.array([edge == MEMBERSHIP for _, edge in self.names])[self.kinds]

    def among(self, nodes: Mask) -> "Edges":
        return self[nodes[self.sources] & nodes[self.targets]]


def edges_among(reading: Reading, rows: Ints, added: Collection[int], progress: Progress) -> Edges:
    """Each once, sorted. An edge to a version that is out of view leads to the version that is in it.

    `added` are the rows that are in view although the filters leave them out.
    """
    catalog, pace, schema = reading.catalog, reading.index.pace, reading.schema
    places = np.full(catalog.last_row() + 1, -1, np.int64)
    places[rows] = np.arange(len(rows))
    place_of, kinds = places.data, {(MEMBERSHIP, MEMBERSHIP): 0}

    @cache
    def stand_in(head: str) -> int:
        versions = [
            (current, row in added, order, place_of[row])
            for order, (row, current) in enumerate(survey.versions_of(catalog, head))
            if place_of[row] >= 0
        ]
        return max(versions)[-1] if versions else -1

    def in_view(row: int | None, head: str | None) -> int:
        place = place_of[row] if row else -1
        return stand_in(head) if place < 0 and head else place

    @cache
    def kind_of(link_type: str, edge: str) -> int:
        return kinds.setdefault((link_type, schema.edge(edge)), len(kinds))

    source_rows, targets, numbers = array("q"), array("q"), array("q")
    for members, row, head in pace.bulk(survey.memberships(catalog)):
        if (target := in_view(row, head)) >= 0:
            source_rows.frombytes(members.tobytes())
            targets.extend(array("q", [target]) * len(members))
    numbers.frombytes(bytes(numbers.itemsize * len(targets)))

    is_most = 2 * len(rows) > catalog.size().entries
    done, total = 0, survey.link_count(catalog) if is_most else 0
    for batch in pace.bulk(survey.links_of(catalog, None if is_most else rows)):
        for source, link_type, edge, row, head in batch:
            source_rows.append(source)
            targets.append(in_view(row, head))
            numbers.append(kind_of(link_type, edge))
        if is_most:
            progress("Reading links", done := done + len(batch), total)

    names = sorted(kinds)
    sorted_number = np.argsort([kinds[name] for name in names])
    edges = Edges(places[np.asarray(source_rows)], np.asarray(targets), sorted_number[numbers], names)
    edges = edges[(edges.sources >= 0) & (edges.targets >= 0) & (edges.sources != edges.targets)]
    order, starts = runs(edges.sources, edges.targets, edges.kinds)
    return edges[order[starts]]


def runs(*columns: Ints) -> tuple[Ints, Ints]:
    """The stable order by these columns, and where in it each run of equal values starts."""
    order = np.lexsort(columns[::-1])
    is_new = np.arange(len(order)) == 0
    for column in columns:
        is_new[1:] |= np.diff(column[order]) != 0
    return order, np.flatnonzero(is_new)
