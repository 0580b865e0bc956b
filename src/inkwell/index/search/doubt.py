"""What tells a caller that the memory may lack the answer."""

import re
from collections.abc import Callable, Container, Iterator

from inkwell.index.numbers import Mask
from inkwell.index.search.analysis import is_unspaced, spelled_words, terms
from inkwell.index.search.meaning import Meaning
from inkwell.index.search.query import Query, Term
from inkwell.index.search.ranking import Weights

_RIVALS = 3
_CHANCE = 0.3  # how near in meaning the nearest of some unrelated entries comes
_LEAST_BY_WORDS, _LEAST_BY_MEANING = 0.16, 0.4
_UNEXPLAINED = 0.15  # the share of a query that even a hit with no lead may leave so
_TERSE, _UNEXPLAINED_IF_TERSE = 4, 0.25  # in a query of a few words, each was chosen
_MOST_UNMATCHED = 20
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")


def is_convincing(slot: int, merits: list[float], query: Query, meaning: Meaning, weights: Weights) -> bool:
    """Whether the first hit, in this slot, is likely to answer. `merits` are its own and then the next hits'."""
    best = merits[0]
    by_meaning = weights.meaning * meaning.trust
    # In a small memory any hit stands out, so it has to stand out from what chance would give, too.
    rivals = [*merits[1:], *[best / 3] * _RIVALS][:_RIVALS]
    lead = best - max(sum(rivals) / _RIVALS, _CHANCE * by_meaning)
    # A subject that the memory lacks gets many middling matches.
    if best + 2 * lead < _LEAST_BY_WORDS + _LEAST_BY_MEANING * by_meaning:
        return False
    # A question near a stored subject finds that subject, and the rest of it goes unexplained.
    content = [term for term in query.terms if term.telling]
    rest = _lacking_in(slot, content)
    unexplained, allowance = sum(term.share for term in rest), _UNEXPLAINED + lead / best
    if len(content) <= _TERSE:
        allowance = min(allowance, _UNEXPLAINED_IF_TERSE)
    if allowance < unexplained:  # otherwise there is no need to run the model again
        words = " ".join(term.word or term.stem for term in rest)
        unexplained *= 1 - min(1, meaning.of_other(words, slot))
    return bool(unexplained <= allowance)


def _lacking_in(slot: int, wanted: list[Term]) -> list[Term]:
    """The terms that an entry has in no form. An identifier is there if its parts are."""
    lacking = {term.stem for term in wanted if not any(slot in form.postings.slots for form in term.forms)}
    return [
        term
        for term in wanted
        if term.stem in lacking and not ((parts := terms(term.word)[1:]) and lacking.isdisjoint(parts))
    ]


def lacking_terms(query: Query, allowed: Mask, known: Container[str]) -> set[str]:
    """The content terms that no allowed entry holds. One that was corrected is among them."""
    return {
        term.stem
        for term in query.terms
        if term.telling
        and term.stem not in known
        and not any(
            _inflects(term.stem, form.postings.term, form.corrected) and allowed[form.postings.slots].any()
            for form in term.forms
        )
    }


def unmatched(text: str, lacking: set[str]) -> list[str]:
    """The words, as typed, behind the terms that are lacking."""
    words: list[str] = []
    for word in spelled_words(text) if lacking else ():
        whole, *parts = terms(word) or [""]
        if is_unspaced(word):
            words += _uncovered(word, lambda pair: pair not in lacking)
        elif whole in lacking and not (_HYPHENATED.fullmatch(word) and lacking.isdisjoint(parts)):
            words.append(word)
    return list({word.casefold(): word for word in words}.values())[:_MOST_UNMATCHED]


def _inflects(stem: str, other: str, corrected: bool) -> bool:
    return not corrected and (stem.startswith(other) or other.startswith(stem))


def _uncovered(run: str, held: Callable[[str], bool]) -> Iterator[str]:
    """In a script without spaces: the stretches of which no two neighbouring characters are held."""
    left = list(run)
    for at in range(max(1, len(run) - 1)):
        if held(run[at : at + 2]):
            left[at : at + 2] = " " * len(run[at : at + 2])
    return (stretch for stretch in "".join(left).split() if len(stretch) > 1 or stretch == run)
