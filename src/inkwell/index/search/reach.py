"""What a search may find: the entries that pass its filters, and old versions that lead to those."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkwell.index.numbers import Mask, Scores
from inkwell.index.scope import Selection
from inkwell.index.search.corpus import Corpus

OLD_LOOKED_AT, _MOST_LEADS = 40, 5
PROMISING = 0.5  # of the best prospect among the allowed entries


@dataclass(frozen=True, slots=True)
class Reach:
    selection: Selection = Selection()  # noqa: RUF009
    successors: Callable[[Iterable[int]], dict[int, int]] | None = None  # the last row for each old one
    first: Sequence[int] = ()  # rows that the query names outright
    # An entry is found by its hub's title. The index lacks that where another memory holds the hub.
    in_hubs_titled: Callable[[str], Sequence[int]] | None = None  # by a term of the title

    def mask(self, corpus: Corpus) -> Mask:
        mask, without = corpus.mask(self.selection.rows), self.selection.without
        return mask & ~corpus.mask(without) if without is not None and len(without) else mask

    def leads(self, corpus: Corpus, prospects: Scores, allowed: Mask) -> dict[int, int]:
        """For the slots of a few allowed entries, that of the old version which looks most like an answer."""
        if not self.successors or corpus.current_count == corpus.size:
            return {}
        least = PROMISING * prospects.max(where=allowed, initial=0)
        old = corpus.best(prospects, ~corpus.current & (prospects >= least), OLD_LOOKED_AT)
        last_rows = self.successors(corpus.rows[old].tolist()) if len(old) else {}
        slots, _ = corpus.locate(
            np.array([last_rows.get(row, 0) for row in corpus.rows[old].tolist()], np.int64)
        )
        leads: dict[int, int] = {}
        for slot, last in zip(old.tolist(), slots.tolist(), strict=True):
            if corpus.rows[slot] in last_rows and allowed[last] and len(leads) < _MOST_LEADS:
                leads.setdefault(last, slot)
        return leads
