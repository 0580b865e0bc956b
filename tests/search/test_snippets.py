import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkwell.index.search.prose import plain
from inkwell.index.search.snippets import _cut

PADDING = "The weekly meeting covered the usual routine matters. "


def snippet(memory, query):
    return memory.search(query)["results"][0]["snippet"]


@pytest.mark.parametrize(
    ("padding", "sentence", "query"),
    [
        (PADDING, "A quokka broke the build.", "quokka"),
        (PADDING, "Workers retry the Configuração.", "retried configuracao"),
        ("每周例会讨论了日常事务。", "短尾矮袋鼠弄坏了构建。", "袋鼠"),
        ("Обычные дела обсудили на встрече. ", "Квокка сломала сборку.", "квокки"),
    ],
)
def test_a_rare_word_deep_in_an_entry_is_found_and_shown(hybrid, padding, sentence, query):
    filler = padding * (7000 // len(padding))
    hybrid.add("Other", filler)
    entry = hybrid.add("Minutes", f"{filler}{sentence} {filler}")
    assert hybrid.found(query)[0] == entry
    shown = snippet(hybrid, query)
    assert sentence in shown and shown.startswith("…") and shown.endswith("…")
    assert len(shown.encode()) < 240


def test_the_passage_with_most_of_the_query_is_shown(memory):
    memory.add(
        "Minutes", f"A quokka came. {PADDING * 9}The quokka ate the cable. {PADDING * 9}One cable left."
    )
    assert "The quokka ate the cable." in snippet(memory, "quokka cable")


def test_a_match_by_meaning_alone_shows_its_part_of_the_entry(hybrid):
    hybrid.add("Minutes", PADDING * 40 + "Petrol and diesel for the company car get reimbursed. " * 14)
    assert "Petrol" in snippet(hybrid, "vehicle fuel")


def test_snippets_are_plain_text(memory):
    target = memory.add("Target")
    memory.add(
        "Marks", f"## Plan\n**Fix:** run `make` as [the guide](kb://{target}#explains) says.\n> Quoted"
    )
    assert snippet(memory, "make") == "Plan Fix: run make as the guide says. Quoted"


@pytest.mark.parametrize("code", ["2**10 and 3**4", "src/**/*.py or lib/**/x", "__init__ <b> a_b_c"])
def test_code_that_looks_like_markup_stays(code):
    assert plain(code) == code


@settings(max_examples=300)
@given(st.text("ab .", min_size=170, max_size=500), st.data())
def test_a_cut_always_holds_the_match(around, data):
    first = data.draw(st.integers(0, len(around)))
    match = "X" * data.draw(st.integers(1, 128))
    assert match in _cut(around[:first] + match + around[first:], first, first + len(match), 160)
