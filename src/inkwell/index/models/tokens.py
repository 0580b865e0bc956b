"""A model's tokenizer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from tokenizers import Tokenizer

_UNKNOWN_SPELLINGS = ("[UNK]", "<unk>")
_SAMPLE = 200  # characters
_SPELLED, _KNOWN = 2.0, 3.5  # letters a token
_WIDE = re.compile("[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]")


class Tokens(Protocol):
    unknown: int  # the id of the token for what the vocabulary lacks, or -1

    def ids(self, texts: Sequence[str]) -> list[list[int]]: ...


class LibraryTokens:
    def __init__(self, path: Path, most: int, *, markers: bool) -> None:
        """`markers` asks for the start and end tokens that an encoder was trained with."""
        self.tokenizer = without_cache(Tokenizer.from_file(str(path)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(most)
        self._markers = markers
        self.count: int = self.tokenizer.get_vocab_size()
        # A Unigram model does not tell its unknown token, short of serialising its whole vocabulary.
        declared = getattr(self.tokenizer.model, "unk_token", None)
        ids = map(self.tokenizer.token_to_id, [declared] if declared else _UNKNOWN_SPELLINGS)
        self.unknown: int = next((id_ for id_ in ids if id_ is not None), -1)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=self._markers)
        return [encoding.ids for encoding in encodings]


def without_cache(tokenizer: Tokenizer) -> Tokenizer:
    """A BPE model would keep its last 10,000 texts in every thread that uses it, at up to 25 MB a thread."""
    if hasattr(tokenizer.model, "_resize_cache"):  # WordPiece has no cache
        tokenizer.model._resize_cache(0)
    return tokenizer


def familiarity(tokens: Tokens, text: str) -> float:
    """A token covers about four letters of a language the model was made for, two of one it spells out."""
    sample = text[:_SAMPLE].strip()
    ids, markers = tokens.ids([sample, ""])
    count = len(ids) - len(markers)
    if count <= 0:
        return 0.0
    # A Han character, kana or Hangul syllable says as much as a few letters.
    letters = (len(sample) + 1 + 2 * len(_WIDE.findall(sample))) * (1 - ids.count(tokens.unknown) / count)
    letters_per_token = (letters + _KNOWN) / (count + 1)  # one short word says little either way
    return min(1.0, max(0.0, (letters_per_token - _SPELLED) / (_KNOWN - _SPELLED)))
