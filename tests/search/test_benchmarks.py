"""The benchmarks keep running, and score as they say."""

import json
import uuid

import pytest

from benchmarks import publish, wiki
from benchmarks.labelled import BUNDLED, Question, Sets, id_of
from benchmarks.scale import targets
from benchmarks.scale.figures import Figures
from benchmarks.scale.memories import prepare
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


def test_the_docs_show_the_saved_results():
    for path, text in publish.files(Figures.saved()).items():
        assert path.read_text() == text, "run `python -m benchmarks plot`"


def test_ids_are_name_based_uuids():
    namespace, keys = (
        uuid.UUID("7d1c5f0e-3b5a-4a57-8f43-0c6f1f2b9a10"),
        [f"é{number}" for number in range(50)],
    )
    assert list(map(id_of, keys)) == [str(uuid.uuid5(namespace, key)) for key in keys]


def test_a_target_needs_both_its_figures_and_takes_the_listing_that_slows_most():
    figures = Figures()
    figures.of("static", 5000).update({"list by tag": 2, "list by hub": 10, "recall p50 ms": 3})
    figures.of("static", 500_000).update(
        {"list by tag": 5, "list by hub": 11, "recall p50 ms": 6, "search p50 ms": 9}
    )
    figures.of("static", 500_000).update(
        {"HTTP searches/s, 1 worker": 100, "HTTP searches/s, 2 workers": 140}
    )
    assert [(one.measure, one.ratio, one.is_met) for one in targets.of_size(figures, "static", 500_000)] == [
        ("recall p50 ms", 2, True),
        ("list by tag", 2.5, False),
        ("HTTP searches/s, 2 workers", 1.4, False),
    ]
    assert "| 2.50 | at most 2 | **missed** |" in publish.files(figures)[publish.DOCS / "benchmarks.md"]


def test_a_larger_memory_shares_the_files_of_a_smaller_one(tmp_path):
    (tmp_path / "haystack").mkdir()
    (tmp_path / "team").symlink_to(BUNDLED / "team")
    facts = [{"key": key, "title": key, "content": "Hay.", "type": "idea", "tags": []} for key in "abcd"]
    (tmp_path / "haystack/entries.jsonl").write_text("\n".join(map(json.dumps, facts)))
    _, large = prepare(Sets(tmp_path), [10, 6], "none", tmp_path / "kept")
    links = [file.stat().st_nlink for file in (large.folder / "entries").iterdir()]
    assert (len(links), links.count(2)) == (97 + 10, 6)
