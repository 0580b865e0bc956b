"""Ranking: rank fusion picks a pool, scores order it, and its head gets a closer look."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkwell.index.models.lexicon import Lexicon
from inkwell.index.search.corpus import Corpus, Ints, Mask, Scores
from inkwell.index.search.keywords import bm25, exact, proximity
from inkwell.index.search.matrix import VectorView
from inkwell.index.search.prose import searchable
from inkwell.index.search.query import Query, parse
from inkwell.index.search.records import Hit
from inkwell.index.search.snapshot import Snapshot, Text
from inkwell.index.search.snippets import Snippets

_POOL = 150
_CLOSER_LOOK = 20
_RRF_K = 60
_WORDS_COMPARED = 6000  # characters of an entry
_LEAST_MEANING = 0.15  # below this, an entry that shares no word with the query is noise
_LEAST_TRUST = 0.25
_UNTRUSTED_ALLOWANCE = 0.25  # scores run lower in a language that the model does not know
_TYPICAL = 0.5
_FIELD = slice(2, 10)  # the hits that the first has to stand out from; the second may be half the answer


@dataclass(frozen=True, slots=True)
class _Weights:
    meaning: float
    bm25: float = 0.17
    exact: float = 0.17
    window: float = 0.17
    phrase: float = 0.17
    synonyms: float = 0.0
    convincing: float = 0.57


_WITH_ENCODER = _Weights(meaning=0.38)
_WITH_STATIC_MODEL = _Weights(meaning=0.18, bm25=0.14, window=0.11, synonyms=0.28)
_WITHOUT_MODEL = _Weights(meaning=0, bm25=0.35, exact=0.25, window=0.25, phrase=0.25, convincing=0.37)


class _Meaning:
    """How near each entry is to the query, on the model's own scale."""

    def __init__(self, vectors: VectorView, query: str) -> None:
        self._vectors = vectors
        self._vector = vectors.embedder.ask(query)
        self.trust = _LEAST_TRUST + (1 - _LEAST_TRUST) * vectors.embedder.familiarity(query)
        self.nearness = vectors.embedder.scale(vectors.cosines(self._vector))

    def scores(self, pool: Ints) -> Scores:
        # An entry that resembles the whole memory is near most queries, which says little: IDF for vectors.
        scores = self.nearness[pool] - _TYPICAL * self._vectors.typicality(pool)
        # An entry that awaits its vectors must not sink below those that have theirs.
        waiting = ~self._vectors.embedded(pool)
        if waiting.any():
            scores[waiting] = np.quantile(scores[~waiting], 0.9) if not waiting.all() else 0
        return scores * self.trust

    def focus(self, slot: int) -> float:
        return self._vectors.best_passage(slot, self._vector)


def rank(snapshot: Snapshot, text: str, rows: Sequence[int] | None, limit: int) -> tuple[list[Hit], bool]:
    """The best entries, and whether the first is likely to be an answer."""
    corpus, query = snapshot.corpus, parse(snapshot, text)
    keywords, labels = bm25(corpus, query), exact(corpus, query)
    channels, weights, meaning, lexicon = [keywords, labels], _WITHOUT_MODEL, None, None
    if snapshot.vectors:
        meaning, lexicon = _Meaning(snapshot.vectors, text), snapshot.vectors.embedder.lexicon
        weights = _WITH_STATIC_MODEL if lexicon else _WITH_ENCODER
        channels.append(meaning.nearness - _LEAST_MEANING)

    pool = _fuse(corpus, channels, corpus.mask(rows), max(_POOL, limit))
    if not len(pool):
        return [], False
    scores = weights.bm25 * keywords[pool] + weights.exact * labels[pool]
    if meaning:
        scores += weights.meaning * meaning.scores(pool)
    # The closer look pays for keywords, so an entry that has them must get one.
    prospects = scores + (weights.window + weights.synonyms / 2) * np.minimum(keywords[pool], 1)
    order = np.lexsort((corpus.id_order[pool], -prospects))[: max(_CLOSER_LOOK, limit)]
    pool, scores = pool[order], scores[order]

    texts, head = snapshot.texts(pool), slice(_CLOSER_LOOK)
    close = proximity(corpus.rows[pool[head]], query)
    scores[head] += weights.window * close.window + weights.phrase * close.phrase
    if lexicon and query.terms:
        scores[head] += weights.synonyms * _synonyms(lexicon, query, texts[head], close.present)

    # The rest keep their places behind the head, so a higher limit only ever adds hits at the end.
    places = list(range(len(pool)))
    places[head] = sorted(places[head], key=lambda at: (-scores[at], texts[at].id))
    final = np.minimum.accumulate(scores[places]).tolist()
    snippets = Snippets(query)
    hits = [
        Hit(
            texts[at].row,
            round(max(score, 0.0), 3),
            snippets.of(texts[at].content, meaning.focus(pool[at]) if meaning else 0.0),
        )
        for at, score in zip(places[:limit], final, strict=False)
    ]
    return hits, _evidence(final, meaning) >= weights.convincing


def _evidence(scores: list[float], meaning: _Meaning | None) -> float:
    """An answer scores well and stands out; a subject that the memory lacks gets many middling matches."""
    best = scores[0]
    field = [*scores, *[min(scores[-1], best / 2)] * _FIELD.stop][_FIELD]
    out_of_reach = _UNTRUSTED_ALLOWANCE * (1 - meaning.trust) if meaning else 0
    return best + 2 * (best - sum(field) / len(field)) + out_of_reach


def _fuse(corpus: Corpus, channels: list[Scores], allowed: Mask, size: int) -> Ints:
    """Reciprocal rank fusion."""
    leaders = [corpus.best(channel, allowed, size) for channel in channels]
    slots, which = np.unique(np.concatenate(leaders), return_inverse=True)
    fused = np.bincount(which, np.concatenate([1 / (_RRF_K + 1 + np.arange(len(best))) for best in leaders]))
    return slots[np.lexsort((corpus.id_order[slots], -fused))[:size]]


def _synonyms(lexicon: Lexicon, query: Query, texts: list[Text], present: Mask) -> Scores:
    """The share of the query that each entry has in the same words or in near ones."""
    wording = [
        f"{text.hub_titles} {text.tags} {text.title} {searchable(text.content[:_WORDS_COMPARED])}"
        for text in texts
    ]
    words = [term.word for term in query.terms]
    matched = np.maximum(lexicon.closeness(words, wording), present) if any(words) else present
    shares: Scores = (np.array([term.share for term in query.terms])[:, None] * matched).sum(axis=0)
    return shares
