"""One model's vectors for a pack's entries, sorted into clusters so that a search need not compare them all."""

import math
import sqlite3
from collections.abc import Iterator

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.vectors import Vectors, dots, inverse_lengths, quantize, unit
from inkwell.index.numbers import Ints, Mask, Scores, highest, locate, spans
from inkwell.index.packs.file import Array, PackFile, PackWriter
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.matrix import LEAST_DISTANCE, centre_from, centre_sample
from inkwell.index.search.sources import MOST_EMBEDDED

_AT_A_TIME = 8192
_TRAINED_ON, _ROUNDS = 24, 4  # passages a cluster
_WORTH_PICKING = 3  # picking a vector out costs as much as comparing this many in a row
_MOST_PASSAGES = 8
_NEARLY_ALL = 0.9
_OUTSIDE = -2.0  # less than any cosine


def write_vectors(db: sqlite3.Connection, writer: PackWriter, corpus: Corpus, model: str) -> Iterator[float]:
    """Yields the share that is done."""
    vectors, firsts, counts = _read(db, corpus, model)
    sample = unit(vectors[centre_sample(corpus, firsts, counts)].astype(np.float32))
    centre = sample.sum(axis=0) / (len(sample) + 1)
    stored = spans(firsts, counts)  # each entry's passages; entries of the same text share theirs
    writer.facts |= {"sampled": len(sample), "embedded": int(np.count_nonzero(counts))}
    writer.add("sample total", sample.sum(axis=0))
    writer.add("centre", centre)
    writer.add("embedded", counts > 0)
    writer.add("passage ends", np.concatenate([[0], np.cumsum(counts)]))

    centroids = _centroids(vectors, stored, centre)
    clusters = np.zeros(len(stored), np.int64)
    scales = np.zeros((len(stored), 2), np.float32)
    for start in range(0, len(stored), _AT_A_TIME):
        yield start / len(stored)
        some = slice(start, start + _AT_A_TIME)
        whole = vectors[stored[some]].astype(np.float32)
        lengths = inverse_lengths(whole)
        centred = whole * lengths[:, None] - centre
        clusters[some] = (centred @ centroids.T).argmax(axis=1)
        distances = np.maximum(np.sqrt(np.einsum("ij,ij->i", centred, centred)), LEAST_DISTANCE)
        scales[some] = np.column_stack([lengths / distances, 1 / distances])
    order = np.argsort(clusters, kind="stable")
    writer.add("centroids", centroids)
    writer.add("cluster ends", clusters[order].searchsorted(np.arange(len(centroids) + 1)))
    writer.add("owners", np.repeat(np.arange(corpus.size, dtype=np.uint32), counts)[order])
    writer.add("places", np.argsort(order).astype(np.uint32))
    writer.add("scales", scales[order])
    for start in range(0, len(order) + 1, _AT_A_TIME):
        writer.add("vectors", vectors[stored[order[start : start + _AT_A_TIME]]])


def _read(db: sqlite3.Connection, corpus: Corpus, model: str) -> tuple[Array, Ints, Ints]:
    """All the model's vectors, and for each entry where its own begin and how many they are."""
    blob, digests, ends = bytearray(), [], [0]
    for digest, passages in db.execute(
        "SELECT digest, passages FROM search_vectors WHERE +model = ?", (model,)
    ):
        blob += passages
        digests.append(digest)
        ends.append(len(blob))
    order = np.argsort(digests)
    places, present = locate(np.array(digests, np.int64)[order], corpus.digests.copy())
    if not present.any():
        return np.zeros((0, 1), np.int8), places, np.zeros_like(places)
    starts, sizes = np.array(ends)[order[places]], np.diff(ends)[order[places]] * present
    one = present.argmax()
    width = sizes[one] // min(corpus.passage_counts[one], MOST_EMBEDDED)
    return np.frombuffer(blob, np.int8).reshape(-1, width), starts // width, sizes // width


def _centroids(vectors: Array, stored: Ints, centre: Vectors) -> Vectors:
    """A few rounds of k-means on a sample. They only decide where to look first."""
    count = math.isqrt(len(stored))
    sample = np.random.default_rng(0).permutation(stored)[: count * _TRAINED_ON]
    points = unit(unit(vectors[sample].astype(np.float32)) - centre)
    centroids = points[:count].copy()
    for _ in range(_ROUNDS if count else 0):
        nearest = (points @ centroids.T).argmax(axis=1)
        order = np.argsort(nearest)
        taken, firsts = np.unique(nearest[order], return_index=True)
        centroids[taken] = unit(np.add.reduceat(points[order], firsts))
    return centroids


class PackedVectors:
    def __init__(self, file: PackFile, embedder: Embedder) -> None:
        self.embedded: Mask = file["embedded"]
        self.centre = centre_from(file["sample total"], file.facts["sampled"], embedder)
        # The coarse cosines are taken from this one, which was worked out without the model at hand.
        self.rough_centre: Vectors = file["centre"]
        self._file, self._vectors, self._owners = file, file["vectors"], file["owners"]
        self._scales = file["scales"]

    def of(self, slots: Ints, *, openings_only: bool) -> tuple[Array, Ints]:
        """These entries' passages, and how many each has."""
        places, counts = self._places(slots, 1 if openings_only else MOST_EMBEDDED)
        return self._vectors.take(places, axis=0), counts

    def best(self, vector: Vectors, slots: Ints) -> Scores:
        """The cosine of each entry's best passage, or 0."""
        places, counts = self._places(slots, MOST_EMBEDDED)
        best, probe = np.zeros(len(slots)), quantize(vector - self.rough_centre)
        if len(places):
            cosines = self._cosines_of(probe, places)
            best[counts > 0] = np.maximum.reduceat(cosines, (np.cumsum(counts) - counts)[counts > 0])
        return np.maximum(best, 0)

    def nearest(self, vector: Vectors, among: Mask, count: int, compared: int) -> Ints:
        """The entry of each of the nearest passages. If there are more than `compared`, about that many are."""
        probe, size = quantize(vector - self.rough_centre), int(np.count_nonzero(among))
        share = size / len(among)
        # Some more, as the passages of a long entry are alike.
        count *= min(round(len(self._vectors) / len(among)) or 1, _MOST_PASSAGES)
        if share >= 1 / _WORTH_PICKING:
            places = self._nearest_in_a_row(probe, among, count, compared / share)
        else:
            if size <= compared:
                places, _ = self._places(np.flatnonzero(among), MOST_EMBEDDED)
            else:
                places = spans(*self._nearest_clusters(probe, compared / share))
                places = places[among.take(self._owners.take(places))]
            places = places[highest(self._cosines_of(probe, places), count, _OUTSIDE)]
        return self._owners[places].astype(np.int64)

    def _nearest_in_a_row(self, probe: Array, among: Mask, count: int, passages: float) -> Ints:
        starts, lengths = self._nearest_clusters(probe, passages)
        stretches = list(map(slice, starts.tolist(), (starts + lengths).tolist()))
        products = np.concatenate([dots(probe, self._vectors[stretch]) for stretch in stretches])
        cosines = self._cosines(
            probe, products, np.concatenate([self._scales[stretch] for stretch in stretches])
        )
        ends, best = np.cumsum(lengths), highest(cosines, count, _OUTSIDE)
        places: Ints = best + (starts + lengths - ends)[ends.searchsorted(best, "right")]
        # Mostly the nearest of all are allowed, which saves asking about the others.
        if (allowed := among[self._owners[places]]).sum() >= _NEARLY_ALL * len(places):
            return places[allowed]
        places = spans(starts, lengths)
        cosines[~among.take(self._owners.take(places))] = _OUTSIDE
        return places[highest(cosines, count, _OUTSIDE)]

    def _nearest_clusters(self, probe: Array, passages: float) -> tuple[Ints, Ints]:
        """Where they begin, and how long they are. Together they hold at least that many."""
        ends = self._file["cluster ends"]
        if passages >= len(self._vectors):
            return ends[:1], ends[-1:]
        order = np.argsort(-(self._file["centroids"] @ probe.astype(np.float32)))
        lengths = np.diff(ends)
        chosen = np.sort(order[: np.cumsum(lengths[order]).searchsorted(passages) + 1])
        return ends[chosen], lengths[chosen]

    def _places(self, slots: Ints, most: int) -> tuple[Array, Ints]:
        ends = self._file["passage ends"]
        counts = np.minimum(ends[slots + 1] - ends[slots], most)
        return self._file["places"].take(spans(ends[slots], counts)), counts

    def _cosines_of(self, probe: Array, places: Array) -> Vectors:
        products = dots(probe, self._vectors.take(places, axis=0))
        return self._cosines(probe, products, self._scales.take(places, axis=0))

    def _cosines(self, probe: Array, products: Vectors, scales: Vectors) -> Vectors:
        whole = probe.astype(np.float32)
        cosines: Vectors = products * scales[:, 0] - (self.rough_centre @ whole) * scales[:, 1]
        cosines *= inverse_lengths(whole)
        return cosines
