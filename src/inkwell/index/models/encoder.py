"""Sentence encoders, which read a text's words in their context."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from inkwell.index.models.calibration import PROBES, calibrate
from inkwell.index.models.cores import usable_cores
from inkwell.index.models.files import ModelFiles
from inkwell.index.models.lexicon import Lexicon
from inkwell.index.models.networks import ConvertedGraph, PublishedGraph
from inkwell.index.models.tokens import LibraryTokens, familiarity
from inkwell.index.models.unigram import LeanUnigram
from inkwell.index.models.vectors import Vectors

_MOST_TOKENS = 256


class Encoder:
    lexicon: Lexicon | None = None

    def __init__(self, name: str, files: ModelFiles, *, bulk: bool = False) -> None:
        self._side_by_side = ThreadPoolExecutor(usable_cores(), "inkwell-encoder") if bulk else None
        self.name = name
        self.identity = files.identity()
        most = min(_MOST_TOKENS, files.settings.get("max_position_embeddings", 512) - 2)
        lean = LeanUnigram.read(files.tokenizer, most, markers=True)
        self._tokens = lean or LibraryTokens(files.tokenizer, most, markers=True)
        self._network = (
            PublishedGraph(files)
            if files.weights.suffix == ".onnx"
            else ConvertedGraph(files, self.identity, self._tokens.ids(PROBES), bulk=bulk)
        )
        prompts = files.settings.get("prompts") or {}
        self._query_prompt: str = prompts.get("query") or ""
        self._passage_prompt: str = prompts.get("document") or prompts.get("passage") or ""
        self.width = len(self.ask("width"))
        self.calibration = calibrate(lambda asked: np.array([self.ask(one) for one in asked]), self.embed)

    def embed(self, passages: Sequence[str]) -> Vectors:
        # One at a time: a quantized model scales by the whole batch, so company would change a vector.
        batch = self._tokens.ids([self._passage_prompt + passage for passage in passages])
        each = self._side_by_side.map if self._side_by_side else map
        # A lone passage is a draft, whose writer waits.
        vectors = each(partial(self._network, urgent=len(batch) == 1), batch)
        return np.array(list(vectors), np.float32).reshape(-1, self.width)

    def ask(self, query: str) -> Vectors:
        return self._network(self._tokens.ids([self._query_prompt + query])[0])

    def familiarity(self, text: str) -> float:
        return familiarity(self._tokens, text)
