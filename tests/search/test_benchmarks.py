"""The benchmarks keep running, and score as they say."""

from pathlib import Path

import pytest

from benchmarks import plot, wiki
from benchmarks.labelled import Question, Sets, id_of
from benchmarks.scoring import Answer, low_confidence, mrr, recall_at_5


def test_scores_count_ranks_within_ten_and_skip_questions_without_an_answer():
    others = [id_of(f"other{number}") for number in range(10)]
    answers = [
        Answer(
            Question("second and sixth", "", ["a", "b"]), [others[0], id_of("a"), *others[1:4], id_of("b")]
        ),
        Answer(Question("eleventh", "", ["c"]), [*others, id_of("c")]),
        Answer(Question("unanswerable", "off_topic", []), others, confident=False),
    ]
    assert mrr(answers) == pytest.approx(0.25)
    assert recall_at_5(answers) == pytest.approx(0.25)
    assert (low_confidence(answers), low_confidence(answers, "off_topic")) == (0, 1)


def test_a_real_server_beats_grep_even_without_a_model():
    grep, inkwell = wiki.measure(Sets(), ["team"], {"none": "none"})
    assert 0.3 < grep["MRR@10"] < inkwell["MRR@10"]


def test_the_plot_in_the_docs_shows_the_saved_results():
    assert (Path(__file__).parents[2] / "docs/images/benchmarks.svg").read_text() == plot.draw()
