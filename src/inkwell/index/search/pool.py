"""The entries that get a closer look, as arrays over their passages."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inkwell.index.numbers import Ints, Scores


@dataclass(frozen=True, slots=True)
class Pool:
    slots: Ints
    firsts: Ints  # where each entry's passages begin in the arrays below
    owners: Ints  # each passage's entry, as its place in `slots`
    numbers: Ints  # within its entry
    ends: Ints  # in terms

    @classmethod
    def of(cls, slots: Ints, passage_ends: list[Ints]) -> Self:
        counts = np.array([len(ends) for ends in passage_ends])
        firsts, owners = counts.cumsum() - counts, np.repeat(np.arange(len(slots)), counts)
        return cls(
            slots, firsts, owners, np.arange(len(owners)) - firsts[owners], np.concatenate(passage_ends)
        )

    def best(self, of_passages: Scores) -> Scores:
        """For each entry, that of its best passage."""
        return np.maximum.reduceat(of_passages, self.firsts)
