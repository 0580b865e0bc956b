"""Encoders made from their makers' safetensors, checked against the vectors of sentence-transformers."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from inkwell.index.models import ModelLoader, conversion, networks
from inkwell.index.models.files import local_files
from tests.support.models import DEFAULT_MODEL
from tests.support.programs import unavailable
from tests.support.servers import eventually

REFERENCE = json.loads(Path(__file__).with_name("reference-vectors.json").read_bytes())
TEXTS = REFERENCE["texts"]
BERT = (
    "sentence-transformers/all-MiniLM-L6-v2"  # mean pooling, where the default is XLM-R with its first token
)


def agreement(embedder, name):
    return (embedder.embed(TEXTS) * np.array(REFERENCE["vectors"][name])).sum(axis=1).min()


@pytest.fixture(scope="module")
def bert():
    if (embedder := ModelLoader(BERT).wait()) is None:
        unavailable(f"{BERT} is not available")
    return embedder


@pytest.fixture
def bert_folder(bert, tmp_path, monkeypatch):
    """A copy that a test may change, with nothing converted yet."""
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return shutil.copytree(local_files(BERT).tokenizer.parent, tmp_path / "model", symlinks=False)


def test_the_8_bit_graphs_give_the_makers_vectors(default_model, bert):
    assert local_files(BERT).weights.suffix == local_files(DEFAULT_MODEL).weights.suffix == ".safetensors"
    assert agreement(default_model.embedder, DEFAULT_MODEL) > 0.98
    assert agreement(bert, BERT) > 0.98


def test_a_text_gets_the_same_vector_on_any_number_of_threads(bert, monkeypatch):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")  # which a loader for bulk work changes
    together = bert.embed(TEXTS)
    assert np.array_equal([bert.embed([text])[0] for text in TEXTS], together)
    assert np.array_equal(ModelLoader(BERT, bulk=True).wait().embed(TEXTS), together)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, BERT])
def test_a_model_that_8_bits_would_distort_runs_exactly(name, default_model, bert, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(conversion, "_LEAST_AGREEMENT", 1)
    monkeypatch.setattr(networks, "_convert", lambda files, probes, _: conversion.convert(files, probes))
    assert agreement(ModelLoader(name).wait(), name) > 0.9995


def test_weights_are_converted_once_and_again_if_the_graph_is_damaged(bert_folder, tmp_path):
    first = ModelLoader(str(bert_folder)).wait().embed(TEXTS)
    (graph,) = tmp_path.glob("assets/inkwell/*.onnx")
    whole, written = graph.read_bytes(), graph.stat().st_mtime_ns
    assert np.array_equal(ModelLoader(str(bert_folder)).wait().embed(TEXTS), first)
    assert graph.stat().st_mtime_ns == written
    graph.write_bytes(whole[: len(whole) // 2])
    assert np.array_equal(ModelLoader(str(bert_folder)).wait().embed(TEXTS), first)
    assert graph.read_bytes() == whole


def test_a_start_that_waited_for_another_takes_its_graph(bert_folder, tmp_path, caplog):
    ModelLoader(str(bert_folder)).wait()
    (graph,) = tmp_path.glob("assets/inkwell/*.onnx")
    aside, second = graph.rename(tmp_path / "aside"), ModelLoader(str(bert_folder))
    os.utime(aside, (1, 1))
    with FileLock(graph.with_suffix(".lock")), caplog.at_level("INFO", networks.log.name):
        caplog.clear()
        second.start()
        eventually(lambda: "Converting" in caplog.text)
        aside.rename(graph)
    assert agreement(second.wait(), BERT) > 0.98
    assert graph.stat().st_mtime == 1


def test_a_cache_that_cannot_be_written_does_not_stop_the_model(bert_folder, tmp_path):
    (tmp_path / "assets").touch()
    assert agreement(ModelLoader(str(bert_folder)).wait(), BERT) > 0.98


def test_nothing_in_the_working_directory_is_imported(bert_folder, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the project was run')")
    monkeypatch.chdir(tmp_path)
    assert ModelLoader(str(bert_folder)).wait()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hidden_act": "swish"}, "activation swish"),
        ({"num_hidden_layers": 7}, "lack encoder.layer.6"),
        ({"model_type": "t5"}, "onnx/model.onnx"),
    ],
)
def test_an_encoder_of_another_kind_is_refused_with_the_cause(bert_folder, caplog, change, cause):
    config = bert_folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | change))
    assert ModelLoader(str(bert_folder)).wait() is None
    assert cause in caplog.text


def test_without_onnxruntime_the_static_model_serves(bert_folder, static_model, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert ModelLoader(f"{bert_folder},{static_model}").wait().name == str(static_model)
    assert "needs onnxruntime" in caplog.text
