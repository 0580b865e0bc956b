"""The figures of all runs, by model and size."""

from collections.abc import Iterator

from benchmarks import report

Measured = Iterator[tuple[str, float]]  # what a part yields: each measure's name and value

_RESULTS = "scale"


class Figures:
    def __init__(self) -> None:
        self._values: dict[tuple[str, int], dict[str, float]] = {}

    @classmethod
    def saved(cls) -> "Figures":
        figures = cls()
        for row in report.saved(_RESULTS, missing_ok=True):
            figures.of(row.pop("model"), row.pop("entries")).update(row)
        return figures

    def save(self) -> None:
        rows = [
            {"model": model, "entries": size} | values
            for (model, size), values in sorted(self._values.items())
            if values
        ]
        report.keep(_RESULTS, rows)

    def of(self, model: str, size: int) -> dict[str, float]:
        return self._values.setdefault((model, size), {})

    def columns(self) -> list[tuple[str, int]]:
        return sorted(column for column, values in self._values.items() if values)

    def sizes(self, model: str) -> list[int]:
        return [size for own, size in self.columns() if own == model]
