"""Runs the chosen parts at each size."""

import time
import traceback
from collections.abc import Callable

import click

from benchmarks.report import cell, show
from benchmarks.scale import building, bulk, calls, exactness, lance, load, targets, whole
from benchmarks.scale.figures import Figures, Measured
from benchmarks.scale.memories import Memory

PARTS: dict[str, Callable[[Memory], Measured]] = {
    "index": building.from_nothing,
    "calls": calls.measure,
    "lancedb": lance.measure,
    "quality": exactness.measure,
    "workers": load.measure,
    "bulk": bulk.measure,
    "checks": whole.checks,
    "backup": whole.backup,
    "rebuild": building.again,
}
_NEED_NO_INDEX = ("index", "lancedb", "bulk", "backup")


def run(memories: list[Memory], label: str, parts: list[str], *, save: bool) -> list[str]:
    """Returns the parts that failed. One that does costs neither the others nor its own figures so far."""
    figures, failed = Figures.saved() if save else Figures(), []
    for memory in memories:
        for part in _with_an_index(memory, parts):
            title, started = f"{part} at {memory.size:,} entries, {label} model", time.monotonic()
            click.echo(f"\n{title}")
            try:
                for measure, value in PARTS[part](memory):
                    click.echo(f"  {measure}: {cell(value)}")
                    figures.of(label, memory.size)[measure] = value
                    if save:
                        figures.save()
            except Exception:
                traceback.print_exc()
                failed.append(title)
            click.echo(f"  ({time.monotonic() - started:.0f} s in all)")
        click.echo()
        rows = (target.row(memory.size) for target in targets.of_size(figures, label, memory.size))
        show("targets", rows, save=False)
    return failed


def _with_an_index(memory: Memory, parts: list[str]) -> list[str]:
    needs_one = any(part not in _NEED_NO_INDEX for part in parts)
    lacks_one = not any(memory.folder.glob("index/*.db"))
    return [part for part in PARTS if part in parts or (part == "index" and needs_one and lacks_one)]
