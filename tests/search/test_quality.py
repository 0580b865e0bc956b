"""The guard on ranking quality. The floors sit just under what `python -m benchmarks quality` gives."""

import json
from contextlib import closing
from statistics import median

import pytest
from model2vec import StaticModel

from benchmarks.labelled import Sets, lay_out
from benchmarks.scoring import Answer, low_confidence, mrr, recall_at_5
from inkwell.index.models import ModelLoader
from tests.support.memory import Memory

QUESTIONS = Sets().questions("team")
FLOORS = {"none": (0.67, 0.71), "static": (0.735, 0.78), "onnx": (0.82, 0.87)}


@pytest.fixture(scope="module")
def replies(tmp_path_factory, any_model):
    folder = tmp_path_factory.mktemp("team")
    lay_out(Sets().facts("team"), folder)
    with closing(Memory(folder, any_model)) as memory:
        memory.upkeep.complete_vectors()
        return [memory.search(question.query) for question in QUESTIONS]


@pytest.fixture
def answers(replies):
    return list(map(Answer.of, QUESTIONS, replies))


def test_the_right_entries_come_first(answers, kind):
    least_mrr, least_recall = FLOORS[kind]
    assert mrr(answers) >= least_mrr
    assert recall_at_5(answers) >= least_recall


def test_a_model_whose_cosines_are_all_high_ranks_as_well(static_model, tmp_path, open_memory):
    original = StaticModel.from_pretrained(static_model)
    StaticModel(original.embedding + 0.3, original.tokenizer).save_pretrained(tmp_path / "shifted")
    lay_out(Sets().facts("team"), tmp_path / "base")
    loader = ModelLoader(str(tmp_path / "shifted"))
    assert loader.wait().scale.unrelated > 0.5
    memory = open_memory(tmp_path / "base", loader)
    memory.upkeep.complete_vectors()
    assert mrr(Answer.of(question, memory.search(question.query)) for question in QUESTIONS) >= 0.71


def test_confidence_is_low_mostly_where_there_is_no_answer(answers, kind):
    assert low_confidence(answers, with_answer=False) >= 0.5
    assert low_confidence(answers, with_answer=True) <= (0.35 if kind == "none" else 0.3)


def test_ten_hits_fit_in_about_four_kilobytes(replies):
    full = [reply for reply in replies if reply["count"] == 10]
    sizes = [len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()) for reply in full]
    assert median(sizes) < 4000
    assert max(sizes) < 4500
