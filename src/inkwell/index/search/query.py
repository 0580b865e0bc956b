"""A query's terms, weighed against the memories that are searched as if they were one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from inkwell.index.search.analysis import is_unspaced, spellings
from inkwell.index.search.function_words import DEGREES, FUNCTION_WORDS
from inkwell.index.search.postings import Postings, rarity
from inkwell.index.search.snapshot import Snapshot, Words

_FUNCTION_WORD = 0.3
_CORRECTED = 0.8
_RELATIVE = 0.5
_MOST_RELATIVES = 4
_MOST_TERMS = 96


@dataclass(frozen=True, slots=True)
class Form:
    """One way for an entry to have a term, and its worth as a share of the whole query."""

    postings: Postings
    worth: float
    corrected: bool = False


@dataclass(frozen=True, slots=True)
class Term:
    word: str  # as typed; empty for a piece of a script without spaces
    stem: str
    share: float  # of the query's weight
    forms: list[Form]  # the term or its correction, then its relatives
    telling: bool = True  # not a function word


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[Term]
    pairs: list[tuple[int, int]]  # terms that follow each other


class Choice(NamedTuple):
    """A `Form` without its postings."""

    term: str
    worth: float
    corrected: bool = False


class Sought(NamedTuple):
    """A `Term` without its postings."""

    word: str
    stem: str
    share: float
    choices: list[Choice]
    telling: bool = True


@dataclass(frozen=True, slots=True)
class Plan:
    """What is the same for all memories, so that their scores compare."""

    terms: list[Sought]
    pairs: list[tuple[int, int]]

    def query(self, snapshot: Snapshot) -> Query:
        def forms(choices: list[Choice]) -> list[Form]:
            return [Form(snapshot.postings(term), worth, corrected) for term, worth, corrected in choices]

        terms = [Term(one.word, one.stem, one.share, forms(one.choices), one.telling) for one in self.terms]
        return Query(terms, self.pairs)


class _Word(NamedTuple):
    """A term in all the memories."""

    term: str
    is_held: bool
    current_count: int
    rarity: float


def parse(memories: Sequence[Words], text: str) -> Plan:
    sequence = spellings(text)
    words = dict(reversed(sequence))
    found = {term: _word(memories, term) for term in dict(sequence)}
    if len(found) > _MOST_TERMS:
        rarest = sorted(found, key=lambda term: found[term].current_count or math.inf)[:_MOST_TERMS]
        found = {term: found[term] for term in rarest}
    degrees = {right for (left, _), (right, _) in pairwise(sequence) if left == "how"} & DEGREES
    telling = found.keys() - FUNCTION_WORDS - degrees
    weighed = [_weigh(memories, word, term in telling) for term, word in found.items()]
    total = sum(weight for weight, _ in weighed)
    terms = [
        Sought(
            "" if is_unspaced(term) else words[term],
            term,
            weight / total,
            [Choice(form, worth / total, corrected) for form, worth, corrected in choices],
            term in telling,
        )
        for term, (weight, choices) in zip(found, weighed, strict=True)
    ]
    numbers = {term: number for number, term in enumerate(found)}
    pairs = {
        (numbers[left], numbers[right])
        for (left, _), (right, _) in pairwise(sequence)
        if left in numbers and right in numbers
    }
    return Plan(terms, sorted(pairs))


def plan_exactly(memory: Words, terms: Iterable[str]) -> Plan:
    """These terms and no other forms of them."""
    found = [_word([memory], term) for term in dict.fromkeys(terms)]
    total = sum(word.rarity for word in found)
    shares = [(word.term, word.rarity / total) for word in found]
    return Plan([Sought("", term, share, [Choice(term, share)]) for term, share in shares], [])


def exactly(snapshot: Snapshot, terms: Iterable[str]) -> Query:
    return plan_exactly(snapshot.whole or snapshot, terms).query(snapshot)


def _word(memories: Sequence[Words], term: str) -> _Word:
    tallies = [memory.tally(term) for memory in memories]
    count = sum(tally.current_count for tally in tallies)
    size = sum(memory.current_count for memory in memories)
    return _Word(term, any(tally.is_held for tally in tallies), count, rarity(count, size))


def _weigh(memories: Sequence[Words], word: _Word, telling: bool) -> tuple[float, list[Choice]]:
    if not telling:
        weight = word.rarity * _FUNCTION_WORD
        return weight, [Choice(word.term, weight)]
    vocabularies = [vocabulary for memory in memories for vocabulary in memory.vocabularies()]
    main = Choice(word.term, word.rarity)
    if not word.is_held:
        near = {pair for vocabulary in vocabularies for pair in vocabulary.respellings(word.term)}
        if known := [
            (slips, other) for slips, term in near if (other := _word(memories, term)).current_count
        ]:
            _, word = min(known, key=lambda one: (one[0], -one[1].current_count, one[1].term))
            main = Choice(word.term, word.rarity * _CORRECTED, corrected=True)
    closest = sorted({pair for vocabulary in vocabularies for pair in vocabulary.relatives(word.term)})
    relatives = (other for _, term in closest if (other := _word(memories, term)).is_held)
    choices = [
        Choice(other.term, min(other.rarity, word.rarity) * _RELATIVE, main.corrected)
        for other in islice(relatives, _MOST_RELATIVES)
    ]
    return word.rarity, [main, *choices]
