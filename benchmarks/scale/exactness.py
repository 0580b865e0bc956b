"""What search loses against an exact scan of the same index."""

from itertools import cycle
from statistics import fmean

from benchmarks.labelled import Fact, Question, id_of
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import Memory
from benchmarks.scoring import Answer, mrr

_EXACT = {"INKWELL_EXACT_SEARCH_UP_TO": str(10**9)}


def measure(memory: Memory) -> Measured:
    facts = {fact.key: fact for fact in memory.sets.facts("team")}
    questions = [question for question in memory.sets.questions("team") if question.relevant]
    filters = [
        _filter(kind, facts[question.relevant[0]])
        for question, kind in zip(questions, cycle(("type", "period", "tag", "hub")), strict=False)
    ]
    calls = {"": [{}] * len(questions), "filtered ": filters}
    usual, exact = (_ask(memory, questions, calls, variables) for variables in ({}, _EXACT))
    for name in calls:
        yield f"{name}MRR@10", mrr(map(Answer.of, questions, usual[name]))
        yield f"{name}MRR@10, exact scan", mrr(map(Answer.of, questions, exact[name]))
        yield f"{name}hits shared with the exact scan", fmean(map(_shared, usual[name], exact[name]))
    pairs = zip(usual["filtered "], exact["filtered "], strict=True)
    yield (
        "filtered replies shorter than the exact scan's",
        sum(one["count"] < other["count"] for one, other in pairs),
    )
    hits = [
        (hit, one) for reply, one in zip(usual["filtered "], filters, strict=True) for hit in reply["results"]
    ]
    hubs = {id_of(key): fact.title for key, fact in facts.items()}
    yield "hits outside their filter", sum(not _passes(hit, one, hubs) for hit, one in hits)


def _ask(
    memory: Memory, questions: list[Question], calls: dict[str, list[dict]], variables: dict[str, str]
) -> dict[str, list[dict]]:
    with memory.served(**variables) as server:
        return {
            name: [
                server.call("search", query=question.query, **arguments)
                for question, arguments in zip(questions, filters, strict=True)
            ]
            for name, filters in calls.items()
        }


def _filter(kind: str, answer: Fact) -> dict:
    """One that lets the answer through."""
    if kind == "period":
        return {"since": answer.valid_at}
    if kind == "tag" and answer.tags:
        return {"tags": answer.tags[:1]}
    if kind == "hub" and answer.part_of:
        return {"part_of": [id_of(answer.part_of[0])]}
    return {"entry_type": answer.type}


def _passes(hit: dict, arguments: dict, hub_titles: dict[str, str]) -> bool:
    return (
        hit["type"] == arguments.get("entry_type", hit["type"])
        and (hit["valid_at"] or "") >= arguments.get("since", "")
        and set(hit["tags"]) >= set(arguments.get("tags", ()))
        and all(hub_titles[hub] in hit["hubs"] for hub in arguments.get("part_of", ()))
    )


def _shared(reply: dict, exact: dict) -> float:
    found = {hit["id"] for hit in reply["results"]}
    return fmean(hit["id"] in found for hit in exact["results"]) if exact["results"] else 1
