"""What an entry's vectors are made from."""

import hashlib
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.vectors import quantize, unit
from inkwell.index.search.passages import SHORT, cut
from inkwell.index.search.prose import without_targets
from inkwell.index.search.records import Document

MOST_EMBEDDED = 256  # passages of one entry; the rest are found by their words alone
_QUESTIONS_SHARE = 0.6


class Source(NamedTuple):
    heading: str  # goes before every passage
    content: str
    asked_as: str  # one question a line

    @classmethod
    def of(cls, document: Document) -> "Source":
        hubs, tags = document.hubs, ", ".join(document.tags)
        heading = (
            f"{hubs}: " * bool(hubs)
            + ", ".join((document.title, *document.names))
            + f" ({tags})" * bool(tags)
        )
        return cls(heading, document.content, "\n".join(document.asked_as))

    def digest(self) -> int:
        """Vectors are stored under this, so they outlive the entry's row."""
        return short_hash("\0".join(self))

    def opening(self) -> "Source":
        """Enough to tell what it is about. For most entries, that is all of it."""
        return self._replace(content=self.content[:SHORT])

    def texts(self) -> list[str]:
        texts = []
        for start, end, section in cut(self.content)[:MOST_EMBEDDED]:
            under = f"{section}. " * (section not in self.heading)
            texts.append(
                f"{self.heading}. {under}{' '.join(without_targets(self.content[start:end]).split())}"
            )
        return texts


def embed(embedder: Embedder, sources: Sequence[Source]) -> list[bytes]:
    """Each source's vectors, as they are stored."""
    texts = [source.texts() for source in sources]
    embedded = embedder.embed([text for group in texts for text in group])
    start = 0
    for source, group in zip(sources, texts, strict=True):
        if source.asked_as:
            own = embedded[start : start + len(group)]
            questions = unit(
                np.sum([embedder.ask(question) for question in source.asked_as.split("\n")], axis=0)
            )
            own[:] = unit((1 - _QUESTIONS_SHARE) * own + _QUESTIONS_SHARE * questions)
        start += len(group)
    vectors = iter(quantize(embedded))
    return [b"".join(islice(vectors, len(group))) for group in texts]


def short_hash(text: str) -> int:
    """Fits an SQLite integer."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8]) >> 1
