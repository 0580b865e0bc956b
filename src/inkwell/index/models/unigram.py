"""A lean Unigram tokenizer, for the vocabularies of multilingual models.

That of `tokenizers` keeps such a vocabulary in a trie of over a kilobyte a token, and stalls every thread while it
builds it (figures in docs/benchmarks.md). This gives the same ids from a dictionary.
"""

import json
import math
import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from tokenizers import Tokenizer

_SPACE = "▁"
_UNKNOWN_PENALTY = 10
_WORDS_KEPT = 10_000


class LeanUnigram:
    @classmethod
    def read(cls, path: Path, most: int, *, markers: bool) -> Self | None:
        """None for a tokenizer of any other kind."""
        if b'"Unigram"' not in (data := path.read_bytes()):
            return None
        model = (definition := json.loads(data))["model"]
        suits = model.get("type") == "Unigram" and model.get("unk_id") is not None
        plain = all(token["special"] for token in definition.get("added_tokens") or ())
        return cls(definition, most, markers) if suits and plain and not model.get("byte_fallback") else None

    def __init__(self, definition: dict[str, Any], most: int, markers: bool = False) -> None:
        vocabulary = definition["model"]["vocab"]
        self.count = len(vocabulary)
        self.unknown: int = definition["model"]["unk_id"]
        self._ids = {piece: id_ for id_, (piece, _) in enumerate(vocabulary)}
        self._scores = array("d", (score for _, score in vocabulary))
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        self._longest: dict[str, int] = {}  # of the pieces that start with these two characters
        for piece in self._ids:
            if len(piece) > self._longest.get(piece[:2], 1):
                self._longest[piece[:2]] = len(piece)
        # No piece spans a space, except between these characters, so words can be cut up one by one.
        self._bridged = {
            piece[at - 1 : at + 2]
            for piece in self._ids
            if _SPACE in piece[1:]
            for at in range(1, len(piece))
            if piece[at] == _SPACE
        }
        self._words: dict[str, list[int]] = {}
        bare = {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0.0]]}, "added_tokens": []}
        self.tokenizer = steps = Tokenizer.from_str(json.dumps(definition | bare))
        self._normalizer, self._pre_tokenizer = steps.normalizer, steps.pre_tokenizer
        steps.no_padding()
        marked = steps.encode("a", add_special_tokens=markers)
        self._opening = marked.ids[: marked.special_tokens_mask.index(0)]
        self._closing = marked.ids[len(marked.ids) - marked.special_tokens_mask[::-1].index(0) :]
        self._most = most - len(self._opening) - len(self._closing)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._opening + self._encode(text)[: self._most] + self._closing for text in texts]

    def _encode(self, text: str) -> list[int]:
        if self._normalizer:
            text = self._normalizer.normalize_str(text)
        parts = (
            [part for part, _ in self._pre_tokenizer.pre_tokenize_str(text)]
            if self._pre_tokenizer
            else [text]
        )
        ids: list[int] = []
        for part in parts:
            for word in (part,) if part in self._words else self._split(part):
                ids += self._words.get(word) or self._remember(word)
        return ids

    def _split(self, part: str) -> list[str]:
        words: list[str] = []
        for word in filter(None, re.split(f"(?={_SPACE})", part)):
            if words and not self._bridged.isdisjoint((words[-1][-1] + word[:2], words[-1][-1] + _SPACE)):
                words[-1] += word
            else:
                words.append(word)
        return words

    def _remember(self, word: str) -> list[int]:
        ids = self._segment(word)
        if len(word) <= 30:
            if len(self._words) >= _WORDS_KEPT:
                self._words.clear()
            self._words[word] = ids
        return ids

    def _segment(self, word: str) -> list[int]:
        """The pieces whose scores add up highest (Viterbi)."""
        best = [0.0] + [-math.inf] * len(word)
        steps = [(0, self.unknown)] * len(best)
        for start in range(len(word)):
            longest = self._longest.get(word[start : start + 2], 1)
            for end in range(start + 1, min(start + longest, len(word)) + 1):
                id_ = self._ids.get(word[start:end])
                if id_ is not None:
                    score = best[start] + self._scores[id_]
                elif end == start + 1:
                    id_, score = self.unknown, best[start] + self._unknown_score
                else:
                    continue
                if score > best[end]:
                    best[end], steps[end] = score, (start, id_)
        ids: list[int] = []
        end = len(word)
        while end:
            end, id_ = steps[end]
            if id_ != self.unknown or ids[-1:] != [id_]:  # a run of unknown characters is one token
                ids.append(id_)
        return ids[::-1]
