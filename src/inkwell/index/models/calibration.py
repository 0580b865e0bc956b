"""What a model's cosines mean. One model gives unrelated texts 0.0 and another 0.75, so each is measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkwell.index.models.vectors import Vectors, unit

Embed = Callable[[Sequence[str]], Vectors]

# A model that knows no English tells these pairs apart poorly, which must not inflate its scores.
_LEAST_RELATED = 0.35
_ANSWERS = (
    ("How long should bread dough rest?", "Let the dough rise for two hours before baking the loaf."),
    ("When does the museum open?", "The gallery opens to visitors at nine every morning."),
    ("Why does my bicycle squeak?", "A dry chain makes the bike noisy, so oil it monthly."),
    ("Who pays for hotel rooms on trips?", "The company refunds accommodation during business travel."),
    ("laptop will not join the wireless network", "Restart the router if a computer cannot connect to wifi."),
    ("best season to plant tomatoes", "Tomato seedlings go into the garden in late spring."),
    ("medicine for a child's fever", "Doctors give children paracetamol for a high temperature."),
    ("make the program compile faster", "A compiler cache cuts the build time in half."),
)
_SYNONYMS = (
    ("car", "vehicle"),
    ("buy", "purchase"),
    ("doctor", "physician"),
    ("quick", "rapid"),
    ("film", "movie"),
    ("begin", "start"),
    ("mistake", "error"),
    ("ocean", "sea"),
    ("gift", "present"),
    ("angry", "furious"),
    ("street", "road"),
    ("job", "work"),
)
PROBES = [text for pair in _ANSWERS[:3] for text in pair]


@dataclass(frozen=True, slots=True)
class Calibration:
    centre: Vectors  # what all the model's vectors have in common
    related: float  # the cosine of a question and its answer, once the centre is taken from both


def calibrate(embed_questions: Embed, embed_answers: Embed) -> Calibration:
    questions, answers = zip(*_ANSWERS, strict=True)
    asked, answered = embed_questions(questions), embed_answers(answers)
    centre = (asked.mean(axis=0) + answered.mean(axis=0)) / 2
    related = float((unit(asked - centre) * unit(answered - centre)).sum(axis=1).mean())
    return Calibration(centre, round(max(related, _LEAST_RELATED), 2))


@dataclass(frozen=True, slots=True)
class WordScale:
    unrelated: float
    synonymous: float

    @classmethod
    def of(cls, embed: Embed) -> "WordScale":
        left, right = zip(*_SYNONYMS, strict=True)
        cosines = embed(left) @ embed(right).T
        paired = np.eye(len(_SYNONYMS), dtype=bool)
        unrelated = round(min(float(cosines[~paired].mean()), 0.95), 3)
        least = unrelated + _LEAST_RELATED * (1 - unrelated)
        return cls(unrelated, round(max(float(cosines[paired].mean()), least), 3))

    def __call__(self, cosines: NDArray[np.floating]) -> NDArray[np.float64]:
        """0 for a typical unrelated pair, 1 for typical synonyms."""
        return (np.asarray(cosines, np.float64) - self.unrelated) / (self.synonymous - self.unrelated)
