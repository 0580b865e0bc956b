"""The parts of the docs that follow from the saved results."""

import re
from pathlib import Path

from benchmarks import plot
from benchmarks.report import saved, table
from benchmarks.scale import curves, targets
from benchmarks.scale.figures import Figures

DOCS = Path(__file__).parent.parent / "docs"
_MODEL = "static"
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SIZING = {
    "Serving, peak MB": "serving, peak MB",
    "Serving, MB without mapped files": "serving, MB without mapped files",
    "Each further process, MB": "second process, private MB",
    "Indexing, peak MB": "index from nothing, peak MB",
    "Indexing, peak MB of helper processes": "index from nothing, peak MB of helpers",
    "Files on disk, MB": "files on disk MB",
    "Index on disk, MB": "index on disk MB",
    "Index from nothing, s": "index from nothing s",
    "Median search, ms": "search p50 ms",
}
_SLOWEST_LIST = "list, slowest filter and sort, p50 ms"


def files(figures: Figures) -> dict[Path, str]:
    """Each file as it should be."""
    made = {DOCS / "images/benchmarks.svg": plot.draw()}
    blocks = {"targets": table(_targets(figures)), "figures": _figures(figures), "sizing": _sizing(figures)}
    blocks["curves"] = ""
    if figures.sizes(_MODEL):
        made[DOCS / "images/scale.svg"] = curves.draw(figures, _MODEL)
        blocks["curves"] = "![Time against the number of entries](images/scale.svg)\n"
    for page in (DOCS / "benchmarks.md", DOCS / "sizing.md"):
        made[page] = _BLOCK.sub(lambda found: f"{found[1]}\n{blocks[found[2]]}\n{found[3]}", page.read_text())
    return made


def _targets(figures: Figures) -> list[dict]:
    rows = [
        target.row(size)
        for size in reversed(figures.sizes(_MODEL))
        for target in targets.of_size(figures, _MODEL, size)
        if size == targets.LARGE or target.of_any_size
    ]
    return rows + [target.row(targets.SMALL) for target in targets.beside_the_peer(saved("peer"))]


def _figures(figures: Figures) -> str:
    """All that was measured, but of the many listings only the slowest."""
    columns = {}
    for model, size in figures.columns():
        column = columns[f"{model.capitalize()}, {size:,}"] = {}
        for measure, value in figures.of(model, size).items():
            name = _SLOWEST_LIST if measure.startswith("list by") else measure
            column[name] = max(value, column.get(name, 0))
    measures = dict.fromkeys(
        measure for own in sorted(columns.values(), key=len, reverse=True) for measure in own
    )
    return table(
        [{"Measure": one} | {name: own.get(one) for name, own in columns.items()} for one in measures]
    )


def _sizing(figures: Figures) -> str:
    sizes = figures.sizes(_MODEL)
    rows = [
        {"Entries": name} | {f"{size:,}": figures.of(_MODEL, size).get(measure) for size in sizes}
        for name, measure in _SIZING.items()
    ]
    return table(rows) if sizes else ""
