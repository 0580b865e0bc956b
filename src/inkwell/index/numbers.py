"""Arrays of rows and slots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

_BLOCK = 64


def integers(listed: str | None) -> Ints:
    """Parses a `group_concat`, which is several times faster than fetching as many rows."""
    return np.fromstring(listed or "", np.int64, sep=",")


def locate(ascending: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """The place of each wanted number, and whether it is there at all."""
    if not len(ascending):
        return np.zeros_like(wanted), np.zeros(len(wanted), bool)
    places = np.minimum(ascending.searchsorted(wanted), len(ascending) - 1)
    return places, ascending[places] == wanted


def highest(scores: NDArray[np.floating[Any]], count: int, above: float = 0) -> Ints:
    """The places of the highest scores, in no order."""
    least = above
    if (blocks := len(scores) // _BLOCK) > count:
        # That many blocks reach this, which rules out nearly all the scores in one pass.
        peaks = scores[: blocks * _BLOCK].reshape(_BLOCK, blocks).max(axis=0)
        least = np.partition(peaks, -count)[-count]
    places = np.flatnonzero(scores >= least if least > above else scores > above)
    return places[np.argpartition(scores[places], -count)[-count:]] if len(places) > count else places


def distinct(arrays: Sequence[Ints]) -> Ints:
    """Ascending. For a few hundred numbers, `np.unique` takes several times as long."""
    numbers = np.sort(np.concatenate(arrays))
    return numbers[np.concatenate(([True], numbers[1:] != numbers[:-1]))] if len(numbers) else numbers


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The numbers of these ranges, one range after another."""
    ends = np.cumsum(lengths)
    numbers: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return numbers
