"""Loading models. The static ones are checked against model2vec's own encoder."""

import json
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model2vec import StaticModel
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from inkwell.index.models import ModelLoader, files, hub, lexicon
from inkwell.index.models.unigram import LeanUnigram
from tests.support.servers import eventually

WORDS = ["the", "cat", "sat", "on", "mat", "dog", "猫"]
TEXTS = ["The cat sat", "dog on the ☃ mat", "猫", "☃", "", "cat dog " * 20]


def tokenizer_of(kind):
    if kind == "unigram":  # as multilingual models have
        pieces = [("[PAD]", 0.0), ("[UNK]", 0.0), ("▁", -2.0), *((f"▁{word}", -1.0) for word in WORDS)]
        tokenizer = Tokenizer(models.Unigram(pieces, unk_id=1))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        vocabulary = {token: id_ for id_, token in enumerate(["[PAD]", "?unknown?", "[CLS]", *WORDS])}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="?unknown?"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.enable_padding()
    return tokenizer


def write_model(folder, kind="unigram", dtype="float32", *, shared_rows=False, seed=0):
    chance, tokenizer = np.random.default_rng(seed), tokenizer_of(kind)
    tokens = tokenizer.get_vocab_size()
    table = (chance.uniform(-100, 100, (4 if shared_rows else tokens, 16))).astype(dtype)
    extras = {"token_mapping": chance.integers(0, 4, tokens), "weights": chance.uniform(0.1, 2, tokens)}
    model = StaticModel(table, tokenizer, normalize=True, **(extras if shared_rows else {}))
    model.save_pretrained(folder)
    return model


def load(*names):
    return ModelLoader(",".join(map(str, names))).wait()


@pytest.mark.parametrize("shared_rows", [False, True])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int8"])
@pytest.mark.parametrize("kind", ["unigram", "wordpiece"])
def test_every_model2vec_format_gives_model2vecs_vectors(tmp_path, kind, dtype, shared_rows):
    reference = write_model(tmp_path, kind, dtype, shared_rows=shared_rows)
    np.testing.assert_allclose(load(tmp_path).embed(TEXTS), reference.encode(TEXTS), atol=2e-3)


@settings(max_examples=300)
@given(
    st.lists(st.text("ab猫▁", min_size=1, max_size=4), min_size=1, max_size=25, unique=True),
    st.text("abC猫 ", max_size=25),
    st.booleans(),
    st.integers(0, 1000),
)
def test_the_lean_unigram_tokenizer_agrees_with_the_library(pieces, text, split, seed):
    scores = np.random.default_rng(seed).integers(-900_000, -1, len(pieces)) / 2**16  # sums are exact
    library = Tokenizer(
        models.Unigram([("[UNK]", 0.0), *zip(pieces, scores.tolist(), strict=True)], unk_id=0)
    )
    library.normalizer, library.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Metaspace(split=split)
    (lean,) = LeanUnigram(json.loads(library.to_str()), 512).ids([text])
    assert list(filter(None, lean)) == list(filter(None, library.encode(text).ids))


def test_a_real_static_model_gives_model2vecs_vectors(static_model, static_loader):
    texts = [*TEXTS, "Кракозябры в теме письма"]
    expected = StaticModel.from_pretrained(static_model).encode(texts)
    np.testing.assert_allclose(static_loader.wait().embed(texts), expected, atol=1e-5)


def test_the_sentence_transformers_layout_loads(tmp_path):
    reference = write_model(tmp_path / "source")
    nested = tmp_path / "model" / "0_StaticEmbedding"
    nested.mkdir(parents=True)
    save_file({"embedding.weight": np.array(reference.embedding)}, nested / "model.safetensors")
    shutil.copy(tmp_path / "source" / "tokenizer.json", nested)
    np.testing.assert_allclose(load(nested.parent).embed(TEXTS), reference.encode(TEXTS), atol=1e-5)


def test_identity_follows_the_files_and_not_the_name(tmp_path):
    for name, seed in (("a", 0), ("copy", 0), ("b", 1)):
        write_model(tmp_path / name, seed=seed)
    assert load(tmp_path / "a").identity == load(tmp_path / "copy").identity != load(tmp_path / "b").identity


@pytest.mark.parametrize(
    "damage", ["no folder", "no weights", "cut weights", "bad tokenizer", "bad normalizer", "bad config"]
)
def test_an_unusable_model_is_logged_and_the_next_one_serves(tmp_path, caplog, damage):
    bad, good = tmp_path / "bad", tmp_path / "good"
    write_model(bad), write_model(good)
    weights, tokenizer = bad / "model.safetensors", bad / "tokenizer.json"
    panicking = json.loads(tokenizer.read_bytes()) | {"normalizer": {"type": "Precompiled"}}
    {
        "no folder": lambda: shutil.rmtree(bad),
        "no weights": weights.unlink,
        "cut weights": lambda: weights.write_bytes(weights.read_bytes()[:-100]),
        "bad tokenizer": lambda: tokenizer.write_text("{"),
        "bad normalizer": lambda: tokenizer.write_text(json.dumps(panicking)),
        "bad config": lambda: (bad / "config.json").write_text("7"),
    }[damage]()
    assert load(bad, good).name == str(good)
    assert f"Could not load the model {bad}" in caplog.text


def test_a_model_at_hand_serves_until_a_better_one_is_downloaded(
    tmp_path, open_memory, static_model, monkeypatch
):
    arrived = threading.Event()
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "download", lambda *_: arrived.wait(60) and files.local_files(str(static_model)))
    write_model(tmp_path / "tiny")
    models_in_turn = ModelLoader(f"someone/better,{tmp_path / 'tiny'}")
    memory = open_memory(tmp_path / "base", models_in_turn)
    car = memory.add("Company car", "Petrol gets reimbursed monthly.")
    assert "degraded" not in memory.search("petrol")
    arrived.set()
    eventually(lambda: models_in_turn.status == "someone/better")
    assert memory.upkeep.embed_pending(10) == 1
    assert memory.found("vehicle fuel") == [car]


def test_the_status_says_why_there_is_no_model(tmp_path):
    off, failing = ModelLoader("None"), ModelLoader(str(tmp_path / "missing"))
    assert off.wait() is failing.wait() is None
    assert "turned off" in off.status
    assert "could be loaded" in failing.status and str(tmp_path) not in failing.status


def test_a_cached_model_loads_without_the_hub_client(tmp_path):
    repository = tmp_path / "models--someone--tiny"
    write_model(repository / "snapshots" / "abc")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("abc")
    script = """
import json, sys
from inkwell.index.models import ModelLoader
print(json.dumps([ModelLoader("someone/tiny").wait().name, {"huggingface_hub", "onnxruntime"}.isdisjoint(sys.modules)]))
"""
    variables = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    printed = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, check=True
    ).stdout
    assert json.loads(printed) == ["someone/tiny", True]


def test_model2vec_is_imported_only_for_a_static_model(tmp_path):
    write_model(tmp_path)
    script = """
import sys, inkwell.cli
from inkwell.index.models import ModelLoader
for name in ("none", sys.argv[1]):
    ModelLoader(name).wait()
    print("model2vec" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert printed.split() == ["False", "True"]


def test_an_encoders_vector_does_not_depend_on_its_batch(onnx_model):
    alone, in_company = onnx_model.embedder.embed(TEXTS[:1]), onnx_model.embedder.embed(TEXTS)
    assert np.array_equal(alone[0], in_company[0])


def test_an_english_model_knows_that_it_is_one(onnx_model):
    familiarity = onnx_model.embedder.familiarity
    assert familiarity("Why were customers charged twice?") > 0.9
    assert familiarity("Почему клиентам дважды списали деньги?") < 0.2
    assert familiarity("为什么客户被重复扣款") < 0.2


def test_the_lexicon_answers_alike_before_and_after_it_fills_up(static_loader, monkeypatch):
    monkeypatch.setattr(lexicon, "_CAPACITY", 12)
    embedder = static_loader.wait()
    words = lexicon.Lexicon(embedder.embed, embedder.width)
    before = words.closeness(["car"], ["A vehicle.", "Sour lemons", ""])
    words.closeness(["one"], ["two three four five six seven eight nine ten"])
    assert np.array_equal(words.closeness(["car"], ["A vehicle.", "Sour lemons", ""]), before)
    assert before[0, 0] > 0.8 > 0.3 > max(before[0, 1:])
