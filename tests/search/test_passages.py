"""Long entries: how they are cut, which of their text a search gives, and recalling one section."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.labelled import Sets, id_of, lay_out
from inkwell.domain.sections import sections_of
from inkwell.index.search.passages import SHORT, cut, size_of
from tests.support.memory import refused

ROUTINE = "The weekly meeting covered the usual routine matters. "
RECORD = f"""Date: 2026-03-14

## Status

Accepted

## Context

{ROUTINE * 30}

## Decision

Invoices are kept in cold storage for eleven years, as the tax office demands.

### Exceptions

Drafts go after a month.

```sh
# not a heading
prune --drafts
```

## Consequences

{"Someone has to read the monthly bill. " * 40}
"""


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["word ", "猫", "x", ". ", "\n", "\n\n", "\n# H\n", "```\n"]), st.integers(1, 300)
        ),
        max_size=12,
    )
)
def test_passages_are_short_in_order_and_lose_only_headings(runs):
    content = "".join(
        piece * (times if len(piece.strip()) < 3 or piece == "word " else 1) for piece, times in runs
    )
    passages, left = cut(content), list(content)
    assert [place for start, end, _ in passages for place in (start, end)] == sorted(
        place for start, end, _ in passages for place in (start, end)
    )
    headings = [(section.start, section.text_start) for section in sections_of(content)]
    for start, end, *_ in [*passages, *headings]:
        left[start:end] = " " * (end - start)
    assert not "".join(left).strip()
    assert all(size_of(content[start:end]) <= SHORT for start, end, _ in passages) or not content.strip()


def test_a_short_entry_comes_whole(memory):
    memory.add("Retention", "## Rule\n\nKeep **invoices** for eleven years.")
    (hit,) = memory.search("invoices")["results"]
    assert (hit["text"], hit["complete"]) == ("## Rule\n\nKeep **invoices** for eleven years.", True)


def test_a_decision_record_shows_the_passage_that_answers(open_memory, tmp_path, any_model):
    memory = open_memory(tmp_path, any_model)
    entry = memory.add("Archiving invoices", RECORD)
    memory.upkeep.complete_vectors()
    (hit,) = memory.search("for how many years are invoices kept?")["results"]
    assert (hit["section"], hit["complete"]) == ("Decision", False)
    assert hit["text"].startswith("Invoices are kept in cold storage for eleven years")
    assert "eleven years" in hit["snippet"] and "Accepted" not in hit["text"]
    assert hit["text"].partition("\n")[0] in memory.recall(entry, section=hit["section"])["content"]


def test_a_passage_is_found_by_its_meaning_alone(open_memory, tmp_path, default_model):
    memory = open_memory(tmp_path, default_model)
    memory.add("Minutes", RECORD)
    memory.upkeep.complete_vectors()
    assert memory.search("Как долго хранятся счета?")["results"][0]["section"] == "Decision"


def test_recall_lists_sections_and_gives_one_with_its_subsections(memory):
    entry = memory.add("Archiving", RECORD)
    whole, part = memory.recall(entry), memory.recall(entry, section="## decision")
    assert whole["sections"] == ["Status", "Context", "Decision", "Exceptions", "Consequences"]
    assert (whole["content"], part["section"], part["complete"]) == (RECORD.strip(), "Decision", False)
    assert part["content"].startswith("## Decision") and part["content"].endswith("prune --drafts\n```")
    assert "sections" not in memory.recall(memory.add("Short", "## One\n\nText."))


def test_headings_that_repeat_get_names_of_their_own(memory):
    entry = memory.add("Hosts", f"# A\n## Setup\nOne.\n# B\n## Setup\nTwo.\n## Setup\nThree. {ROUTINE * 20}")
    names = memory.recall(entry)["sections"]
    assert names == ["A", "A > Setup", "B", "B > Setup", "B > Setup (2)"]
    assert [memory.recall(entry, section=name)["section"] for name in names] == names


@pytest.mark.parametrize(("section", "cause"), [("Budget", "no section"), ("Con", "Several sections")])
def test_a_section_that_is_not_one_is_refused_with_the_choices(memory, section, cause):
    with refused("invalid_argument", cause) as error:
        memory.recall(memory.add("Archiving", RECORD), section=section)
    assert "Context" in error.value.details["sections"]


def test_a_weak_tail_is_left_out_unless_many_hits_are_asked_for(memory):
    best = memory.add("Walrus pool filter", "The walrus pool filter clogs.")
    for number in range(15):
        memory.add(f"Rota {number}", f"Someone sweeps near the pool on day {number}.")
    hits = memory.search("walrus pool filter")["results"]
    assert (hits[0]["id"], ["text" in hit for hit in hits]) == (best, [True, False, False])
    assert memory.search("walrus pool filter", limit=20)["count"] == 16


def test_length_gives_no_advantage(open_memory, tmp_path, any_model, kind):
    facts = [fact for fact in Sets().facts("team") if not fact.superseded_by]
    records = {fact.key: fact for fact in facts if fact.key.startswith(("th-", "fm-", "tally", "ferry"))}
    others = [fact for fact in facts if fact.key not in records]
    questions = [
        one.query
        for one in Sets().questions("team")
        if one.kind in ("keyword", "question", "identifier") and records.keys() >= set(one.relevant)
    ]

    def intrusions(name, notes):
        lay_out(list(records.values()), tmp_path / name)
        memory = open_memory(tmp_path / name, any_model)
        for number, note in enumerate(notes):
            memory.write_file(f"{number}.md", note, reconcile=False)
        memory.upkeep.reconcile()
        memory.upkeep.complete_vectors()
        return sum(memory.found(question)[0] not in map(id_of, records) for question in questions)

    sections = [f"## {fact.title}\n\n{fact.content}\n" for fact in others]
    guide = "\n".join(["# Engineering guide\n", *sections])
    assert len(guide) > 15_000 and len(questions) >= 30
    assert intrusions("one", [guide]) <= (0 if kind == "default" else intrusions("many", sections) + 1)


@pytest.mark.parametrize(
    "content",
    [
        "# " + "walrus tusk " * 5000,
        "## Walrus tusk\n" * 3000,
        "## Chapter\n" * 4000 + "Walrus tusk.",
        "Walrus tusk." + "\n" * 40_000 + "End.",
    ],
    ids=["endless heading", "outline", "outline and a line", "blank lines"],
)
def test_an_entry_of_an_odd_shape_does_not_crowd_out_the_hits(memory, content):
    ids = {memory.add("Walrus tusk", content), memory.add("Walrus tusk care")}
    hits = memory.search("walrus tusk")["results"]
    assert {hit["id"] for hit in hits} == ids
    assert all("walrus tusk" in hit["text"].lower() and len(hit["text"]) <= 4500 for hit in hits)


def test_thousands_of_tiny_sections_share_passages():
    content = "".join(f"# Day {number}\nFine.\n" for number in range(5000))
    passages = cut(content)
    assert len(passages) < len(content) / 400
    assert sum(content[start:end].count("Fine.") for start, end, _ in passages) == 5000


def test_a_long_query_among_long_entries_takes_little_memory(memory):
    words = [f"{first}{second}rkwood" for first in "bcdfghjk" for second in "aeioulmnprst"]
    forms = " ".join(word + ending for word in words for ending in ("", "a", "o", "u", "x"))
    for number in range(8):
        memory.add(f"Log {number}", forms + "\n# Day\nFine." * 900)
    tracemalloc.start()
    try:
        assert memory.search(" ".join(words))["count"] == 8
        assert tracemalloc.get_traced_memory()[1] < 60_000_000
    finally:
        tracemalloc.stop()
