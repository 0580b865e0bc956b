"""The baseline: a Markdown wiki that an agent searches with grep, against Inkwell's replies.

The agent greps once for each word of its question, opens the pages that the most rare words led to, ten at
most, and stops at the first that holds the fact. It is charged only for the file names and the pages.
"""

import math
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.labelled import Fact, Question, Sets, id_of
from benchmarks.quality import replies
from benchmarks.scoring import Answer, answerable, mrr

_LONGEST_LISTING = 200  # an agent drops a word that matches more pages than this, and is not charged


def measure(sets: Sets, names: list[str], models: dict[str, str]) -> Iterator[dict]:
    for name in names:
        facts = [fact for fact in sets.with_distractors(name) if not fact.superseded_by]
        sizes = {id_of(fact.key): len(_page(fact).encode()) for fact in facts}
        questions = sets.questions(name)
        with TemporaryDirectory() as wiki:
            for fact in facts:
                Path(wiki, f"{fact.key}.md").write_text(_page(fact), encoding="utf-8")
            pages_with: dict[str, list[str]] = {}
            searched = [_grep(wiki, question, pages_with, len(facts)) for question in questions]
        read = [
            listed + sum(sizes[id_] for id_ in one.ids[: one.rank]) for one, listed in searched if one.rank
        ]
        yield _row(name, "wiki and grep", [answer for answer, _ in searched], read)
        for label, model in models.items():
            found = replies(sets, name, model)
            answers = list(map(Answer.of, questions, found))
            # The agent recalls the entry unless the reply holds all of it.
            read = [
                one.size + sizes[one.ids[one.rank - 1]] * (not reply["results"][one.rank - 1].get("complete"))
                for one, reply in zip(answers, found, strict=True)
                if one.rank
            ]
            yield _row(name, f"Inkwell, {label}", answers, read)


def _page(fact: Fact) -> str:
    return f"# {fact.title}\n\n{' '.join(fact.part_of + fact.tags)}\n\n{fact.content}\n"


def _grep(wiki: str, question: Question, pages_with: dict[str, list[str]], pages: int) -> tuple[Answer, int]:
    """The pages in the order in which they are opened, and the bytes of grep's listings."""
    leads: Counter[str] = Counter()
    listed = 0
    for word in dict.fromkeys(re.findall(r"\w{2,}", question.query.lower())):
        if word not in pages_with:
            grep = subprocess.run(["grep", "-rilF", "--", word], cwd=wiki, capture_output=True, text=True)
            pages_with[word] = sorted(grep.stdout.split())
        found = pages_with[word]
        if 0 < len(found) <= _LONGEST_LISTING:
            listed += sum(len(page) + 1 for page in found)
            leads.update(dict.fromkeys(found, math.log(1 + pages / len(found))))
    return Answer(question, [id_of(page.removesuffix(".md")) for page, _ in leads.most_common(10)]), listed


def _row(name: str, system: str, answers: list[Answer], read: list[int]) -> dict:
    return {
        "set": name,
        "system": system,
        "MRR@10": mrr(answers),
        "hit rate in ten": fmean(bool(answer.rank) for answer in answerable(answers)),
        "median bytes to the fact": round(median(read)) if read else None,
    }
