"""A query's terms, weighed against one memory."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

from inkwell.index.search.analysis import is_unspaced, spellings
from inkwell.index.search.function_words import DEGREES, FUNCTION_WORDS
from inkwell.index.search.postings import Postings
from inkwell.index.search.snapshot import Snapshot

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


def parse(snapshot: Snapshot, text: str) -> Query:
    sequence = spellings(text)
    words = dict(reversed(sequence))
    found = {term: snapshot.postings(term) for term in dict(sequence)}
    if len(found) > _MOST_TERMS:
        rarest = sorted(found, key=lambda term: found[term].current_count or math.inf)[:_MOST_TERMS]
        found = {term: found[term] for term in rarest}
    degrees = {right for (left, _), (right, _) in pairwise(sequence) if left == "how"} & DEGREES
    telling = found.keys() - FUNCTION_WORDS - degrees
    weighed = [_weigh(snapshot, postings, term in telling) for term, postings in found.items()]
    total = sum(weight for weight, _ in weighed)
    terms = [
        Term(
            "" if is_unspaced(term) else words[term],
            term,
            weight / total,
            [Form(form.postings, form.worth / total, form.corrected) for form in forms],
            term in telling,
        )
        for term, (weight, forms) in zip(found, weighed, strict=True)
    ]
    numbers = {term: number for number, term in enumerate(found)}
    pairs = {
        (numbers[left], numbers[right])
        for (left, _), (right, _) in pairwise(sequence)
        if left in numbers and right in numbers
    }
    return Query(terms, sorted(pairs))


def exactly(snapshot: Snapshot, terms: Iterable[str]) -> Query:
    """These terms and no other forms of them."""
    found = [snapshot.postings(term) for term in dict.fromkeys(terms)]
    total = sum(postings.rarity for postings in found)
    return Query(
        [Term("", each.term, each.rarity / total, [Form(each, each.rarity / total)]) for each in found], []
    )


def _weigh(snapshot: Snapshot, postings: Postings, telling: bool) -> tuple[float, list[Form]]:
    if not telling:
        weight = postings.rarity * _FUNCTION_WORD
        return weight, [Form(postings, weight)]
    vocabulary = snapshot.vocabulary()
    main = Form(postings, postings.rarity)
    if not len(postings.slots):
        near = [(slips, snapshot.postings(word)) for slips, word in vocabulary.respellings(postings.term)]
        if known := [(slips, other) for slips, other in near if other.current_count]:
            _, postings = min(known, key=lambda one: (one[0], -one[1].current_count, one[1].term))
            main = Form(postings, postings.rarity * _CORRECTED, corrected=True)
    relatives = (
        other for other in map(snapshot.postings, vocabulary.relatives(postings.term)) if len(other.slots)
    )
    forms = [
        Form(other, min(other.rarity, postings.rarity) * _RELATIVE, main.corrected)
        for other in islice(relatives, _MOST_RELATIVES)
    ]
    return postings.rarity, [main, *forms]
