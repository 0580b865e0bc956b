"""Model2Vec models: a text's vector is the mean of its tokens' vectors."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from model2vec import StaticModel
from model2vec.base import DEFAULT_MAX_LENGTH

from inkwell.index.models.calibration import calibrate
from inkwell.index.models.files import ModelFiles, UnusableModel
from inkwell.index.models.lexicon import Lexicon
from inkwell.index.models.tensors import read_tensors
from inkwell.index.models.tokens import LibraryTokens, familiarity, without_cache
from inkwell.index.models.unigram import LeanUnigram
from inkwell.index.models.vectors import Vectors, unit


class StaticEmbedder:
    def __init__(self, name: str, files: ModelFiles) -> None:
        self.name = name
        self.identity = files.identity()
        # `from_pretrained` would copy all the weights.
        tensors = {name: tensor.mapped() for name, tensor in read_tensors(files.weights).items()}
        table = tensors.get("embeddings", tensors.get("embedding.weight"))
        if table is None or table.ndim != 2:
            raise UnusableModel(f"{files.weights.name} holds no table of token vectors")
        lean = LeanUnigram.read(files.tokenizer, DEFAULT_MAX_LENGTH, markers=False)
        self._tokens = tokens = lean or LibraryTokens(files.tokenizer, DEFAULT_MAX_LENGTH, markers=False)
        mapping = tensors.get("mapping", np.arange(len(table)))
        if len(mapping) < tokens.count:
            raise UnusableModel("its tokenizer has more tokens than it has vectors")
        if table.dtype == np.float16 and not lean:  # model2vec would round its answers to the table's type
            table = table.astype(np.float32)
        weights = tensors["weights"].astype(np.float32) if "weights" in tensors else None
        kind = partial(_LeanModel, lean) if lean else StaticModel
        self._model = kind(table, tokens.tokenizer, weights=weights, token_mapping=mapping)
        tokens.tokenizer = without_cache(self._model.tokenizer)  # which is a copy, and one is enough
        self.width = self._model.dim
        self.calibration = calibrate(self.embed, self.embed)
        self.lexicon: Lexicon | None = Lexicon(self.embed, self.width)

    def embed(self, passages: Sequence[str]) -> Vectors:
        return unit(self._model.encode(passages))

    def ask(self, query: str) -> Vectors:
        return unit(self._model.encode([query])[0])

    def familiarity(self, text: str) -> float:
        return familiarity(self._tokens, text)


class _LeanModel(StaticModel):
    def __init__(self, lean: LeanUnigram, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._lean = lean

    def encode(self, sentences: Sequence[str], **_: Any) -> Any:
        known = ([id_ for id_ in ids if id_ != self._lean.unknown] for ids in self._lean.ids(sentences))
        sums = [self._encode_helper(np.array(ids, int)).sum(axis=0, dtype=np.float32) for ids in known]
        return np.reshape(sums, (-1, self.dim))
