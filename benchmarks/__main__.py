"""One command for each table of docs/benchmarks.md: `python -m benchmarks --help`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import click

from benchmarks import (
    ablation,
    conflicts,
    conformance,
    hand_edits,
    peer,
    publish,
    quality,
    spaces,
    syncing,
    tenants,
    wiki,
)
from benchmarks.endure import Failed, kills, soak, worker_kills
from benchmarks.labelled import BUNDLED, Sets
from benchmarks.report import show
from benchmarks.scale import targets
from benchmarks.scale.figures import Figures
from benchmarks.scale.memories import prepare
from benchmarks.scale.run import PARTS, run
from tests.support.models import DEFAULT_MODEL, write_static_model

_SIZES = (targets.SMALL, 50_000, targets.LARGE)
_sets = click.argument(
    "sets",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=BUNDLED,
    callback=lambda _context, _parameter, folder: Sets(folder),
)
_save = click.option("--save", is_flag=True, help="Keep the rows in benchmarks/results/.")


def _models(*defaults: str):
    return click.option(
        "--model",
        "models",
        multiple=True,
        default=defaults,
        show_default=True,
        callback=lambda context, _parameter, labels: context.with_resource(_settings_for(labels)),
        help="default, static, MiniLM, none, or any value of --embedding-model. Repeatable.",
    )


@contextmanager
def _settings_for(labels: tuple[str, ...]) -> Iterator[dict[str, str]]:
    with TemporaryDirectory() as scratch:
        known = {"static": f"{scratch}/static", "MiniLM": peer.MINILM, "default": DEFAULT_MODEL}
        if "static" in labels:
            write_static_model(Path(known["static"]))
        yield {label: known.get(label, label) for label in labels}


@click.group()
def main() -> None:
    """SETS is a folder with a subfolder for each labelled set. By default it holds the team set alone."""


@main.command("quality")
@_sets
@_models("none", "static", "default")
@_save
def measure_quality(sets: Sets, models: dict[str, str], save: bool) -> None:
    """MRR, recall and confidence on every set."""
    show("quality", quality.measure(sets, models), save=save)


@main.command("ablation")
@_sets
@_models("default", "static", "none")
@_save
def measure_ablation(sets: Sets, models: dict[str, str], save: bool) -> None:
    """What each signal of the ranking earns."""
    show("ablation", ablation.measure(sets, models), save=save)


@main.command("conflicts")
@_sets
@_models("none", "static", "default")
@_save
def measure_conflicts(sets: Sets, models: dict[str, str], save: bool) -> None:
    """How often a fact that has changed is noticed."""
    show("conflicts", conflicts.measure(sets, models), save=save)


@main.command("spaces")
@_sets
@_models("default", "static", "none")
@_save
def measure_spaces(sets: Sets, models: dict[str, str], save: bool) -> None:
    """Search of three spaces, beside one that holds the same entries."""
    show("spaces", spaces.measure(sets, models), save=save)


@main.command("scale")
@_sets
@_models("static")
@click.option("--size", "sizes", multiple=True, type=click.IntRange(100), default=_SIZES, show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)), help="Run this part. Repeatable.")
@click.option(
    "--skip", multiple=True, type=click.Choice(list(PARTS)), help="Leave this part out. Repeatable."
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the memories in this folder, and use those that are there, with their indexes.",
)
@_save
def measure_scale(
    sets: Sets,
    models: dict[str, str],
    sizes: tuple[int, ...],
    only: tuple[str, ...],
    skip: tuple[str, ...],
    keep: Path | None,
    save: bool,
) -> None:
    """Time, memory and quality at each size, and whether they meet their targets."""
    parts, failed = [part for part in only or PARTS if part not in skip], []
    if "lancedb" in parts and not find_spec("lancedb"):
        raise click.UsageError(
            "LanceDB is missing. Install benchmarks/requirements.txt, or pass --skip lancedb."
        )
    for label, model in models.items():
        with TemporaryDirectory() as scratch:
            memories = prepare(sets, list(sizes), model, keep or Path(scratch))
            failed += run(memories, label, parts, save=save)
    if failed:
        raise click.ClickException(f"These failed: {'; '.join(failed)}.")


@main.command("sync")
@_sets
@click.option("--size", type=click.IntRange(100), default=50_000, show_default=True)
@_save
def measure_sync(sets: Sets, size: int, save: bool) -> None:
    """A sync of one change, beside plain git."""
    show("sync", syncing.measure(sets, size), save=save)


@main.command("peer")
@_sets
@_models("default", "static")
@click.option("--command", required=True, help="Starts the peer on stdio: 'VENV/bin/memory server'.")
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(gettempdir(), "inkwell-benchmark-peer"),
    help="Where the peer's filled memory is kept between runs.",
)
@click.option("--fill-only", is_flag=True, help="Fill the peer's memory, and time nothing.")
@_save
def measure_peer(
    sets: Sets, models: dict[str, str], command: str, home: Path, fill_only: bool, save: bool
) -> None:
    """Search and write latency beside mcp-memory-service."""
    peer.fill(command, home, sets.facts("haystack"))
    if not fill_only:
        rows = peer.measure(sets, models, command, home)
        show("peer", rows, save=save)
        click.echo()
        show("targets", (target.row(targets.SMALL) for target in targets.beside_the_peer(rows)), save=False)


@main.command("wiki")
@_sets
@_models("static", "default")
@click.option("--set", "names", multiple=True, default=("team",), show_default=True)
@_save
def measure_wiki(sets: Sets, models: dict[str, str], names: tuple[str, ...], save: bool) -> None:
    """Hit rate and bytes read beside a Markdown wiki and grep."""
    show("wiki", wiki.measure(sets, list(names), models), save=save)


@main.command("tenants")
@_sets
@_models("static")
@click.option("--teams", type=click.IntRange(4, 1000), default=200, show_default=True)
@_save
def measure_tenants(sets: Sets, models: dict[str, str], teams: int, save: bool) -> None:
    """Memory, open files and fairness with many teams."""
    show(
        "tenants",
        (row for model in models.values() for row in tenants.measure(sets, model, teams)),
        save=save,
    )


@main.command("hand-edits")
@_models("static")
@click.option("--teams", "counts", multiple=True, type=click.IntRange(1, 64), default=(8, 60))
@_save
def measure_hand_edits(models: dict[str, str], counts: tuple[int, ...], save: bool) -> None:
    """How soon edits to the files are seen with many teams open, and the cost of idling."""
    rows = (
        row
        for model, teams in product(models.values(), counts)
        for row in hand_edits.measure(Sets(), model, teams)
    )
    show("hand-edits", rows, save=save)


@main.command("endure")
@click.argument("parts", nargs=-1, type=click.Choice(["kills", "soak", "conformance"]))
@_models("default")
@click.option("--kills", "kill_count", type=click.IntRange(1), default=1000, show_default=True)
@click.option("--seconds", type=click.FloatRange(0), default=600, show_default=True, help="Of the soak.")
@click.option("--entries", type=click.IntRange(1), default=500, show_default=True, help="Held in the soak.")
@click.option(
    "--workers", type=click.IntRange(1), default=1, help="Above 1, the kills hit a server's workers."
)
@_save
def endure(
    parts: tuple[str, ...],
    models: dict[str, str],
    kill_count: int,
    seconds: float,
    entries: int,
    workers: int,
    save: bool,
) -> None:
    """The long checks: all, or those named. The exit status is 1 if one fails."""
    runs = {
        "kills": lambda model: (
            worker_kills.run(model, kill_count, workers) if workers > 1 else kills.run(model, kill_count)
        ),
        "soak": lambda model: soak.run(model, seconds, entries),
        "conformance": lambda _model: conformance.run(),
    }
    failures = []

    def rows_of(part: str, model: str) -> Iterator[dict]:
        """A failure ends the rows without raising, so that a miss is saved too."""
        try:
            yield from runs[part](model)
        except Failed as failure:
            failures.append(f"{part} failed. {failure}")

    for part, model in product(parts or runs, models.values()):
        click.echo(f"\n{part}\n")
        name = "worker-kills" if part == "kills" and workers > 1 else part
        show(name, rows_of(part, model), save=save)
    if failures:
        raise click.ClickException("\n".join(failures))


@main.command("plot")
def draw_plot() -> None:
    """Redraw the plots and the generated tables in docs/ from the saved results."""
    for path, text in publish.files(Figures.saved()).items():
        path.write_text(text)


if __name__ == "__main__":
    main()
