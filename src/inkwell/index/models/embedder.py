"""What search needs of a model, whatever its kind."""

from collections.abc import Sequence
from typing import Protocol

from inkwell.index.models.calibration import Calibration
from inkwell.index.models.lexicon import Lexicon
from inkwell.index.models.vectors import Vectors


class Embedder(Protocol):
    name: str
    identity: str  # equal only for models that give equal vectors
    width: int
    calibration: Calibration
    lexicon: Lexicon | None  # only where a word has a vector of its own, whatever its neighbours

    def embed(self, passages: Sequence[str]) -> Vectors:
        """One unit vector a passage (zero if no token is known), whatever else is in the batch."""

    def ask(self, query: str) -> Vectors:
        """A query's unit vector."""

    def familiarity(self, text: str) -> float:
        """0 to 1: how well the model's vocabulary knows the text's language."""
