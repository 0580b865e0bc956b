"""What the model makes of a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.aside import Aside
from inkwell.index.models.vectors import Vectors
from inkwell.index.numbers import Mask, Scores
from inkwell.index.search.matrix import VectorView
from inkwell.index.search.pool import Pool
from inkwell.index.search.prose import without_targets
from inkwell.index.search.query import Query
from inkwell.index.search.snapshot import Snapshot

_WORDS_COMPARED = 6000  # characters of an entry


class Asked:
    """The query's vector, which the model works out while the caller sees to the words."""

    def __init__(self, models: Iterable[Embedder], text: str, aside: Aside) -> None:
        # Memories differ in their model only while they change over to another.
        trusts = {model: model.familiarity(text) for model in models}
        self._begun = {
            model: (cache(aside.begin(model, partial(model.ask, text))), trust)
            for model, trust in trusts.items()
            if trust
        }

    def of(self, model: Embedder | None) -> tuple[Vectors, float] | None:
        """With the trust that the model deserves in this language, if it deserves any."""
        if model not in self._begun:
            return None
        vector, trust = self._begun[model]
        return vector(), trust


@dataclass(frozen=True, slots=True)
class Meaning:
    """How near the query is, where 0 is an unrelated text and 1 a typical answer."""

    of_entries: Scores
    trust: float  # 0 in a language that the model does not know, which leaves the ranking to the words
    of_memory: float = 0.0  # of the subject that all entries share
    _vectors: VectorView | None = None
    _of_passages: Vectors | None = None
    _allowance: Scores | None = None  # by slot

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot], asked: Asked) -> list["Meaning"]:
        """One for each memory. All take their cosines from the centre of the largest, so that they compare."""
        embedded = (snapshot for snapshot in snapshots if snapshot.vectors)
        largest = max(
            embedded, key=lambda one: (one.whole or one).current_count, default=snapshots[0]
        ).vectors
        return [
            cls._of(view.centred_as(largest), *probe)
            if (view := snapshot.vectors) and largest and (probe := asked.of(view.embedder))
            else cls(np.zeros(snapshot.corpus.size), 0.0)
            for snapshot in snapshots
        ]

    @classmethod
    def _of(cls, vectors: VectorView, asked: Vectors, trust: float) -> "Meaning":
        scale = trust / vectors.embedder.calibration.related
        near, shared = vectors.cosines(asked) * scale, vectors.shared_cosine(asked) * scale
        return cls(np.maximum(vectors.best(near), 0), trust, shared, vectors, near)

    def allowing_for(self, named: Scores) -> "Meaning":
        """`named` is the share of the query that each entry has only through a hub's title, which its vectors lack."""
        allowance = self.trust * named
        return replace(self, of_entries=self.of_entries + allowance, _allowance=allowance)

    def in_pool(self, pool: Pool) -> Scores:
        """For each passage. One that awaits its vector must not sink below those that have theirs."""
        if not self._vectors or self._of_passages is None:
            return np.zeros(len(pool.owners))
        places = self._vectors.places(pool.slots[pool.owners], pool.numbers)
        near = np.maximum(self._of_passages[places], 0).astype(np.float64)
        if (waiting := places < 0).any() and not waiting.all():
            near[waiting] = np.quantile(near[~waiting], 0.9)
        return near if self._allowance is None else near + self._allowance[pool.slots[pool.owners]]

    def of_other(self, text: str, slot: int) -> float:
        """How near another text, such as a part of the query, is to one entry."""
        if not self._vectors:
            return 0.0
        embedder = self._vectors.embedder
        cosine = self._vectors.cosine(embedder.ask(text), slot)
        return max(0.0, self.trust * cosine / embedder.calibration.related)

    def in_other_words(self, query: Query, texts: list[str], holds: Mask) -> Scores:
        """The share of the query that each text has in the same words or, by a static model, in near ones."""
        lexicon = self._vectors and self._vectors.embedder.lexicon
        words = [term.word.lower() for term in query.terms]
        if lexicon and any(words):
            openings = [without_targets(text[:_WORDS_COMPARED]) for text in texts]
            holds = np.maximum(lexicon.closeness(words, openings), holds)
        shares: Scores = (np.array([term.share for term in query.terms])[:, None] * holds).sum(axis=0)
        return self.trust * shares
