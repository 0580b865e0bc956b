"""How often search puts the right entry first."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.clients import inkwell_on_stdio
from benchmarks.labelled import Sets, lay_out
from benchmarks.scoring import Answer, answer_in_reply, answerable, low_confidence, mrr, recall_at_5


def replies(sets: Sets, name: str, model: str) -> list[dict]:
    """A real server's reply to each of the set's questions."""
    with TemporaryDirectory() as folder:
        lay_out(sets.with_distractors(name), Path(folder))
        with inkwell_on_stdio(Path(folder), model) as server:
            server.call("rebuild")
            found = [server.call("search", query=question.query) for question in sets.questions(name)]
    if model != "none" and "degraded" in found[0]:
        raise RuntimeError(f"{model} did not load: {found[0]['degraded']}")
    return found


def measure(sets: Sets, models: dict[str, str]) -> Iterator[dict]:
    for name in sets.names():
        for label, model in models.items():
            answers = list(map(Answer.of, sets.questions(name), replies(sets, name, model)))
            yield _row(name, label, answers)
            if name.startswith("team"):
                for kind in dict.fromkeys(answer.question.kind for answer in answerable(answers)):
                    yield _row(f"{name}/{kind}", label, [one for one in answers if one.question.kind == kind])


def _row(name: str, model: str, answers: list[Answer]) -> dict:
    return {
        "set": name,
        "model": model,
        "MRR@10": mrr(answers),
        "MRR@10, held out": mrr(answer for answer in answers if answer.question.held_out),
        "recall@5": recall_at_5(answers),
        "answer in reply": answer_in_reply(answers),
        "median bytes": round(median(answer.size for answer in answers)),
        "low, answerable": low_confidence(answers),
        "low, near miss": low_confidence(answers, "near_miss"),
        "low, off topic": low_confidence(answers, "off_topic"),
    }
