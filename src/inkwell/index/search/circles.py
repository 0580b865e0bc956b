"""An entry's circle: the current entries that could be about the same thing, and the nearest of them.

Those are the entries that share a hub with it, and those in no hub. One in no hub has all for its circle.
"""

from collections.abc import Iterable
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from inkwell.index.models.vectors import Vectors
from inkwell.index.numbers import Ints, Mask
from inkwell.index.search.matrix import VectorView
from inkwell.index.search.sources import short_hash

NEAREST = 8
_BITS_OF_A_HUB = 5
_OUTSIDE = -2.0  # less than any cosine
CENTRE_SAMPLE = 64
_CENTRE_PRIOR = 10  # the memory's centre counts as this many of a hub's entries


def hub_bits(titles: Iterable[str]) -> int:
    """Any number of hubs in one integer. Seldom, two of these seem to share a hub that they do not."""
    bits = 0
    for title in titles:
        bits |= _bits_of(title)
    return bits


@lru_cache(maxsize=32_768)
def _bits_of(title: str) -> int:
    return sum(1 << bit for bit in Random(short_hash(title)).sample(range(63), _BITS_OF_A_HUB))


class Nearest(NamedTuple):
    slots: list[int]  # the nearest first
    cosines: list[float]


def in_circle(hubs: Ints, of_hubs: Ints) -> Mask:
    """A row for each of `of_hubs`."""
    of_hubs = of_hubs[:, None]
    meet: Mask = shares_a_hub(hubs, of_hubs) | (hubs == 0) | (of_hubs == 0)
    return meet


def shares_a_hub(hubs: Ints, of_hubs: Ints | int) -> Mask:
    shares: Mask = np.bitwise_count((hubs & of_hubs).view(np.uint64)) >= _BITS_OF_A_HUB
    return shares


def nearest_to_entries(
    view: VectorView, compared: Mask, slots: Ints, centres: dict[int, Vectors]
) -> list[Nearest]:
    """All at once, since a search asks for each of its hits, and NumPy's calls cost more than their work.

    `centres` holds those that are known for this view, by hubs, and gains the others.
    """
    return _nearest(view, compared, view.openings(slots), view.corpus.hubs[slots], slots, centres)


def nearest_to_draft(view: VectorView, compared: Mask, vector: Vectors, hubs: int) -> Nearest:
    return _nearest(view, compared, vector[None], np.array([hubs]), None, {})[0]


def _nearest(
    view: VectorView,
    compared: Mask,
    probes: Vectors,
    hubs: Ints,
    stored: Ints | None,
    known: dict[int, Vectors],
) -> list[Nearest]:
    corpus = view.corpus
    groups, group_of = np.unique(hubs, return_inverse=True)
    members = in_circle(corpus.hubs, groups) & (compared & (view.texts >= 0))
    slots = np.flatnonzero(members.any(axis=0))
    drafts, their_hubs = probes if stored is None else probes[:0], corpus.hubs[slots]
    for group in groups.tolist():
        if group not in known:
            known[group] = _centre(view, slots[their_hubs == group], drafts)
    centres = np.array([known[group] for group in groups.tolist()])
    cosines = view.cosines_from(centres, group_of, probes, slots)
    if len(groups) > 1:
        cosines[~members[:, slots][group_of]] = _OUTSIDE
    if stored is not None:
        cosines[np.arange(len(stored)), slots.searchsorted(stored)] = _OUTSIDE
    least = np.partition(cosines, -NEAREST, axis=1)[:, -NEAREST, None] if len(slots) > NEAREST else _OUTSIDE
    owners, places = np.divmod(np.flatnonzero((cosines >= least) & (cosines > _OUTSIDE)), max(len(slots), 1))
    slots, near = slots[places], cosines[owners, places]
    order = np.lexsort((corpus.id_order[slots], -near, owners))
    found = [Nearest([], []) for _ in probes]
    for owner, slot, cosine in zip(*(each[order].tolist() for each in (owners, slots, near)), strict=True):
        if len(found[owner].slots) < NEAREST:
            found[owner].slots.append(slot)
            found[owner].cosines.append(cosine)
    return found


def _centre(view: VectorView, own: Ints, drafts: Vectors) -> Vectors:
    """What a project's entries have in common, which says nothing of their subjects. A draft counts as stored."""
    if len(own) > CENTRE_SAMPLE:  # digests are as good as random, and the same in any rebuild
        own = own[np.argpartition(view.corpus.digests[own], CENTRE_SAMPLE)[:CENTRE_SAMPLE]]
    total = sum(drafts, view.total(own) + _CENTRE_PRIOR * view.centre)
    centre: Vectors = total / (len(own) + len(drafts) + _CENTRE_PRIOR)
    return centre
