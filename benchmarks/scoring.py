"""Retrieval scores and timings."""

import json
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean, quantiles

from benchmarks.labelled import Question, id_of


@dataclass(frozen=True)
class Answer:
    question: Question
    ids: list[str]
    confident: bool = True
    shown: str = ""  # what the reply holds of the relevant entries
    size: int = 0  # of the reply, in bytes

    @property
    def rank(self) -> int | None:
        """Of the first relevant entry among the first ten."""
        wanted = set(map(id_of, self.question.relevant))
        return next((rank for rank, id_ in enumerate(self.ids[:10], 1) if id_ in wanted), None)

    @classmethod
    def of(cls, question: Question, reply: dict) -> "Answer":
        hits, wanted = reply["results"], set(map(id_of, question.relevant))
        shown = [
            hit.get(part, "") for hit in hits if hit["id"] in wanted for part in ("title", "snippet", "text")
        ]
        size = len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())
        return cls(
            question, [hit["id"] for hit in hits], reply["confidence"] == "high", " ".join(shown), size
        )


def answerable(answers: Iterable[Answer]) -> list[Answer]:
    return [answer for answer in answers if answer.question.relevant]


def mrr(answers: Iterable[Answer]) -> float:
    return fmean(1 / answer.rank if answer.rank else 0 for answer in answerable(answers))


def recall_at_5(answers: Iterable[Answer]) -> float:
    return fmean(
        fmean(id_of(key) in answer.ids[:5] for key in answer.question.relevant)
        for answer in answerable(answers)
    )


def low_confidence(answers: Iterable[Answer], kind: str = "") -> float | None:
    """Among the questions of this kind, or else among all that have an answer."""
    asked = [one for one in answers if one.question.kind == kind] if kind else answerable(answers)
    return fmean(not answer.confident for answer in asked) if asked else None


def answer_in_reply(answers: Iterable[Answer]) -> float | None:
    shown = [
        bool(re.search(re.sub("[`_]", "", one.question.evidence), _unmarked(one.shown), re.IGNORECASE))
        for one in answers
        if one.question.evidence
    ]
    return fmean(shown) if shown else None


def _unmarked(text: str) -> str:
    return " ".join(re.sub("[`*_]", "", text).split())


def milliseconds(call: Callable[..., object], *arguments, **options) -> float:
    started = time.perf_counter()
    call(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def p95(timings: list[float]) -> float:
    return quantiles(timings, n=20)[-1]
