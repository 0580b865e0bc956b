"""Model2Vec models: a text's vector is the mean of its tokens' vectors."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from model2vec import StaticModel
from model2vec.base import DEFAULT_MAX_LENGTH
from numpy.typing import NDArray

from inkwell.index.models.calibration import sentence_scale
from inkwell.index.models.files import ModelFiles, UnusableModel
from inkwell.index.models.lexicon import Lexicon
from inkwell.index.models.tokens import LibraryTokens, familiarity, without_cache
from inkwell.index.models.unigram import LeanModel, LeanUnigram
from inkwell.index.models.vectors import Vectors, unit

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1"}


class StaticEmbedder:
    def __init__(self, name: str, files: ModelFiles) -> None:
        self.name = name
        self.identity = files.identity()
        tensors = _map_tensors(files.weights)
        table = tensors.get("embeddings", tensors.get("embedding.weight"))
        if table is None or table.ndim != 2:
            raise UnusableModel(f"{files.weights.name} holds no table of token vectors")
        lean = LeanUnigram.read(files.tokenizer, DEFAULT_MAX_LENGTH)
        self._tokens = tokens = lean or LibraryTokens(files.tokenizer, DEFAULT_MAX_LENGTH, markers=False)
        mapping = tensors.get("mapping", np.arange(len(table)))
        if len(mapping) < tokens.count:
            raise UnusableModel("its tokenizer has more tokens than it has vectors")
        if table.dtype == np.float16 and not lean:  # model2vec would round its answers to the table's type
            table = table.astype(np.float32)
        weights = tensors["weights"].astype(np.float32) if "weights" in tensors else None
        kind = partial(LeanModel, lean) if lean else StaticModel
        self._model = kind(table, tokens.tokenizer, weights=weights, token_mapping=mapping)
        tokens.tokenizer = without_cache(self._model.tokenizer)  # which is a copy, and one is enough
        self.width = self._model.dim
        self.scale = sentence_scale(self.embed, self.embed)
        self.lexicon: Lexicon | None = Lexicon(self.embed, self.width)

    def embed(self, passages: Sequence[str]) -> Vectors:
        return unit(self._model.encode(passages))

    def ask(self, query: str) -> Vectors:
        return unit(self._model.encode([query])[0])

    def familiarity(self, text: str) -> float:
        return familiarity(self._tokens, text)


def _map_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """`from_pretrained` would copy all the weights. Mapped, only rows in use are read, and processes share them."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, tensor in json.loads(bytes(data[8:start])).items():
        if name == "__metadata__":
            continue
        if tensor["dtype"] not in _DTYPES:
            raise UnusableModel(f"its {tensor['dtype']} weights are not supported")
        offset = start + tensor["data_offsets"][0]
        tensors[name] = np.ndarray(tensor["shape"], _DTYPES[tensor["dtype"]], data, offset)
    return tensors
