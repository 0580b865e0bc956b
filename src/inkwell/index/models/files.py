"""Finding a model's files, in a folder or in the hub's cache, and telling its kind by them."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# A maker's later upload must not change what an installed release runs.
_PINNED = {
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "minishlab/potion-multilingual-128M": "73908c3438cf03b6a01bcb9611d62b23d0726f08",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
}
_TOKENIZER = "tokenizer.json"
_SAFETENSORS = "model.safetensors"
_STATIC_WEIGHTS = (_SAFETENSORS, f"0_StaticEmbedding/{_SAFETENSORS}")
# 8-bit weights run about twice as fast, and rank as well.
_QUANTIZED_ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx")
_FLOAT_ONNX = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"
_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
_SAMPLES, _SAMPLE_BYTES = 64, 16 * 1024

# Gives the local path of one of the model's files, or None if it has no such file.
Fetch = Callable[[str], Path | None]


class UnusableModel(Exception):
    pass


@dataclass(frozen=True, slots=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    settings: dict[str, Any]  # the model's JSON configuration files, merged

    @property
    def is_static(self) -> bool:
        return self.weights.suffix != ".onnx" and "num_hidden_layers" not in self.settings

    def identity(self) -> str:
        """A digest of the files. The weights are sampled, as reading 500 MB would slow every start."""
        digest = hashlib.sha256(self.tokenizer.read_bytes())
        size = self.weights.stat().st_size
        with self.weights.open("rb") as weights:
            for sample in range(_SAMPLES):
                weights.seek(size * sample // _SAMPLES)
                digest.update(weights.read(_SAMPLE_BYTES))
        digest.update(json.dumps([size, self.settings], sort_keys=True).encode())
        return digest.hexdigest()[:16]


def local_files(name: str) -> ModelFiles | None:
    """The model in this folder, or in the hub's cache. Never uses the network."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return choose(_in_folder(folder))
    if folder.is_absolute() or name.startswith("."):
        raise UnusableModel("no such folder")
    repository, revision = hub_address(name)
    cache = cache_of(repository)
    # An earlier release followed the main branch, and what it fetched serves on without a network.
    for wanted in (revision,) if "@" in name else (revision, "main"):
        with suppress(OSError, UnusableModel):
            branch = cache / "refs" / wanted
            commit = branch.read_text().strip() if branch.is_file() else wanted
            return choose(_in_folder(cache / "snapshots" / commit))
    return None


def hub_address(name: str) -> tuple[str, str]:
    """The repository and revision of `owner/model` or `owner/model@revision`."""
    repository, _, revision = name.partition("@")
    return repository, revision or _PINNED.get(repository, "main")


def cache_of(repository: str) -> Path:
    return _cache_folder("HF_HUB_CACHE", "hub") / f"models--{repository.replace('/', '--')}"


def converted_folder() -> Path:
    return _cache_folder("HF_ASSETS_CACHE", "assets") / "inkwell"


def choose(fetch: Fetch) -> ModelFiles:
    # Weights come last, so that a cache which has them has everything.
    settings = dict(_json(fetch, "config.json") or {})
    candidates: tuple[str, ...] = (*_STATIC_WEIGHTS, *_QUANTIZED_ONNX, *_FLOAT_ONNX)
    if "num_hidden_layers" in settings or "num_attention_heads" in settings or "n_layers" in settings:
        if not find_spec("onnxruntime"):
            raise UnusableModel("it needs onnxruntime, which is not installed; Model2Vec models do not")
        settings |= dict(_json(fetch, _POOLING) or {}) | dict(_json(fetch, _PROMPTS) or {})
        convertible = _is_plain_bert(settings, _json(fetch, "modules.json") or [])
        candidates = (*_QUANTIZED_ONNX, *[_SAFETENSORS] * convertible, *_FLOAT_ONNX)
    tokenizer = fetch(_TOKENIZER) or fetch(f"0_StaticEmbedding/{_TOKENIZER}")
    weights = tokenizer and next(filter(None, map(fetch, candidates)), None)
    if not tokenizer or not weights:
        raise UnusableModel(f"it needs {_TOKENIZER} and one of {', '.join(candidates)}")
    return ModelFiles(weights, tokenizer, settings)


def _is_plain_bert(settings: dict[str, Any], modules: list[dict[str, str]]) -> bool:
    return (
        settings.get("model_type") in _BERT_FAMILY
        and settings.get("position_embedding_type", "absolute") == "absolute"
        and not any(settings.get(f"pooling_mode_{mode}") for mode in ("max_tokens", "lasttoken"))
        and not any(module["type"].endswith("Dense") for module in modules)
    )


def _json(fetch: Fetch, file: str) -> Any:
    path = fetch(file)
    return json.loads(path.read_bytes()) if path else None


def _in_folder(folder: Path) -> Fetch:
    return lambda file: folder / file if (folder / file).is_file() else None


def _cache_folder(variable: str, name: str) -> Path:
    """Where huggingface_hub keeps things. Importing it to ask would slow every start."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get(variable) or Path(home, name)).expanduser()
