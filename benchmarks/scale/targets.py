"""What the figures are held to."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.scale.figures import Figures

SMALL, LARGE = 5000, 500_000
_BESIDE_SMALL = ("remember p50 ms", "remember in a hub p50 ms", "recall p50 ms", "recall of a hub p50 ms")


@dataclass(frozen=True)
class Target:
    measure: str
    figure: float
    against: str
    yardstick: float
    at_most: float | None = None  # of the ratio
    at_least: float | None = None
    of_any_size: bool = False

    @property
    def ratio(self) -> float:
        return self.figure / self.yardstick

    @property
    def is_met(self) -> bool:
        return self.ratio <= self.at_most if self.at_least is None else self.ratio >= self.at_least

    def row(self, size: int) -> dict:
        return {
            "Entries": f"{size:,}",
            "Measure": self.measure,
            "Figure": self.figure,
            "Against": self.against,
            "Yardstick": self.yardstick,
            "Ratio": f"{self.ratio:.2f}",
            "Target": f"at most {self.at_most}" if self.at_least is None else f"at least {self.at_least}",
            "Result": "met" if self.is_met else "**missed**",
        }


def of_size(figures: Figures, model: str, size: int) -> Iterator[Target]:
    """Those whose figure and yardstick have both been measured."""
    own, small = figures.of(model, size), figures.of(model, SMALL) if size > SMALL else {}

    def beside(measure: str, *others: str, **limit: float) -> Iterator[Target]:
        if own.keys() >= {measure, *others}:
            yield Target(measure, own[measure], " + ".join(others), sum(map(own.get, others)), **limit)

    def beside_small(*measures: str) -> list[Target]:
        both = [measure for measure in measures if measure in own and measure in small]
        return [Target(one, own[one], f"at {SMALL:,} entries", small[one], at_most=2) for one in both]

    yield from beside("search p50 ms", "LanceDB's search p50 ms", at_most=2.5)
    yield from beside("search p95 ms", "search p50 ms", at_most=3)
    for measure in ("MRR@10", "filtered MRR@10"):
        if exact := own.get(f"{measure}, exact scan"):
            yield Target(measure, own[measure], "the exact scan's, less 0.01", exact - 0.01, at_least=1)
    yield from beside_small(*_BESIDE_SMALL)
    if listings := beside_small(*(measure for measure in own if measure.startswith("list by"))):
        yield max(listings, key=lambda target: target.ratio)
    yield from beside_small("restart to first hit s")
    yield from beside("index from nothing s", "embedding alone s", "LanceDB's two indexes s", at_most=2.5)
    for measure, megabytes in (
        ("serving, peak MB", 600),
        ("index from nothing, peak MB", 600),
        ("second process, private MB", 200),
    ):
        if measure in own:
            yield Target(measure, own[measure], "the limit", megabytes, at_most=1)
    yield from beside(
        "HTTP searches/s, 2 workers", "HTTP searches/s, 1 worker", at_least=1.5, of_any_size=True
    )
    bystander = "another team's search p95 ms"
    yield from beside(
        f"{bystander}, during bulk embedding", f"{bystander}, idle", at_most=2, of_any_size=True
    )


def beside_the_peer(rows: list[dict]) -> Iterator[Target]:
    peer = rows[0]
    for ours in (row for row in rows if row["system"] == "Inkwell, default"):
        for measure, times in (("search p50 ms", 4), ("write p50 ms", 6)):
            name = f"mcp-memory-service's {measure}"
            yield Target(name, peer[measure], "Inkwell's, default model", ours[measure], at_least=times)
