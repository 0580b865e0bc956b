"""The first two stages of a search, over plain arrays: retrieve the likely entries, then score their passages.

Each weight has its row in the ablation of docs/benchmarks.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.numbers import Ints, Mask, Scores
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.keywords import in_passages, proximity
from inkwell.index.search.meaning import Meaning
from inkwell.index.search.pool import Pool
from inkwell.index.search.query import Query

BY_BOTH, BY_WORDS = 30, 10  # entries of the pool
_LEAST_MEANING = 0.35  # below this, an entry that shares no word with the query is noise
_WORDS_IN_PASSAGE = 1.3  # beside its meaning, in choosing among an entry's passages
_CRUMB, _CRUMB_PENALTY = 12, 0.25  # terms; a status or a date looks like the title, and answers nothing


@dataclass(frozen=True, slots=True)
class Weights:
    meaning: float = 0.3
    words: float = 0.2
    window: float = 0.3
    phrase: float = 0.3
    date: float = 0.12
    synonyms: float = 0.0
    length: float = 0.08  # a power of the count of passages: the best of many is partly luck


_WITH_STATIC_MODEL = Weights(meaning=0.15, synonyms=0.15)


def weights_for(model: Embedder | None) -> Weights:
    return _WITH_STATIC_MODEL if model and model.lexicon else Weights()


@dataclass(frozen=True, slots=True)
class Retrieved:
    pool: Ints  # slots
    prospects: Scores  # of every entry; 0 where nothing speaks for it


@dataclass(frozen=True, slots=True)
class Scored:
    pool: Pool
    merits: Scores  # of the entries, by their text
    scores: Scores  # with their dates
    fit: Scores  # of the passages: 0 for an entry's best, and below 0 for its others


@dataclass(frozen=True, slots=True)
class Signals:
    """What is known of every entry of one memory."""

    corpus: Corpus
    allowed: Mask
    words: Scores
    meaning: Meaning
    timely: Scores


def retrieve(memories: Sequence[Signals], weights: Weights) -> list[Retrieved]:
    """The pool is as large as for one memory, whichever of them fill it."""
    likely = [
        (one.words > 0) | (one.meaning.of_entries > _LEAST_MEANING * one.meaning.trust) for one in memories
    ]
    any_likely = any(mask.any() for mask in likely)
    prospects = [
        _prospects(one, mask, any_likely, weights) for one, mask in zip(memories, likely, strict=True)
    ]
    # The words of a long entry, or of one that awaits its vectors, show their worth only at a closer look.
    by_both = _best(memories, prospects, BY_BOTH)
    by_words = _best(memories, [one.words for one in memories], BY_WORDS)
    return list(map(Retrieved, map(np.union1d, by_both, by_words), prospects))


def promise(words: Scores, meaning: Scores, timely: Scores, weights: Weights) -> Scores:
    """A guess at the score that a closer look would give."""
    total = weights.meaning * meaning + (weights.words + weights.window) * words**2
    return total + (weights.date * timely + weights.synonyms / 2 * np.minimum(words, 1))


def _prospects(signals: Signals, likely: Mask, any_likely: bool, weights: Weights) -> Scores:
    meaning = signals.meaning
    prospects = promise(signals.words, meaning.of_entries, signals.timely, weights)
    least = _LEAST_MEANING * meaning.trust
    if any_likely or meaning.of_memory <= least:  # where all are on the query's subject, none stands out
        return prospects * likely
    return prospects + weights.meaning * (meaning.of_memory - least)


def _best(memories: Sequence[Signals], scores: Sequence[Scores], count: int) -> list[Ints]:
    """Each memory's slots among the best of them all."""
    best = [one.corpus.best(own, one.allowed, count) for one, own in zip(memories, scores, strict=True)]
    values = [own[slots] for own, slots in zip(scores, best, strict=True)]
    least = np.sort(np.concatenate(values))[-count:].min(initial=np.inf)
    return [slots[own >= least] for slots, own in zip(best, values, strict=True)]


def score(
    corpus: Corpus,
    query: Query,
    meaning: Meaning,
    pool: Pool,
    timely: Scores,
    wordings: list[str],
    weights: Weights,
) -> Scored:
    """`wordings` are the entries' texts, which only the synonyms need."""
    near, words = meaning.in_pool(pool), in_passages(corpus, pool, query)
    close = proximity(corpus, pool.slots, query)
    # Squared, as to share a few of the words is chance, and to share most of them is not.
    merits = (
        weights.meaning * pool.best(near)
        + weights.words * pool.best(words.with_head) ** 2
        + weights.window * close.window**2
        + weights.phrase * close.phrase
    )
    if weights.synonyms:
        merits += weights.synonyms * meaning.in_other_words(query, wordings, close.present)
    merits /= corpus.passage_counts[pool.slots] ** weights.length
    fit = near + _WORDS_IN_PASSAGE * words.alone - _CRUMB_PENALTY * (words.lengths < _CRUMB)
    scores = merits + weights.date * timely[pool.slots]
    return Scored(pool, merits, scores, fit - pool.best(fit)[pool.owners])
