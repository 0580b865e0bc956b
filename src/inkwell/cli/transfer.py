"""Commands that bring knowledge in and take it out."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from inkwell.cli.opening import open_workspace
from inkwell.cli.options import memory_options
from inkwell.cli.output import progress_bar, show
from inkwell.domain.times import now

_FORMATS = {
    "markdown": "Markdown notes",
    "memory-jsonl": "the reference memory server's file",
    "mem0": "a Mem0 export",
    "inkwell": "an Inkwell export",
}
_SHOWN_OF_A_KIND = 10


@click.command("import")
@click.argument("source", metavar="PATH", type=click.Path(path_type=Path, readable=False))
@click.option("--hub", metavar="HUB", default="", help="Make the notes part of this hub: its id or title.")
@click.option("--type", "entry_type", default="", help="The type for notes that have none of the schema's.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
@click.option("--revive", is_flag=True, help="Also bring back notes whose entries were forgotten here.")
@memory_options
def import_(
    source: Path, hub: str, entry_type: str, dry_run: bool, revive: bool, as_json: bool, **options: Any
) -> None:
    """Import notes, another tool's memories, or an export.

    PATH is a Markdown folder (Obsidian, Basic Memory, decision records, Claude Code's memory), the MCP
    reference memory server's JSONL file, a Mem0 JSON export, or an archive from `inkwell export`.
    Running it again makes no twins, and spares what has changed here.
    """
    from inkwell.transfer.importing import ImportRequest, import_source

    request = ImportRequest(source, hub, entry_type, dry_run, revive)
    with (
        open_workspace(**options) as workspace,
        workspace.operation("import", writes=True) as call,
        progress_bar() as progress,
    ):
        reply = import_source(call.memory, request, workspace.writer, progress)
        call.change = "" if dry_run else "imported"
    show(reply, as_json, _imported)


@click.command()
@click.argument("destination", metavar="[PATH]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["archive", "vault"]),
    default="archive",
    show_default=True,
    help="A .tar.gz that imports back losslessly, or a folder for Obsidian.",
)
@memory_options
def export(destination: Path | None, form: str, as_json: bool, **options: Any) -> None:
    """Export a memory as an archive or an Obsidian vault."""
    from inkwell.transfer.exporting import export_to

    name = f"{options['team'] or 'inkwell'}-{now():%Y-%m-%d}{'.tar.gz' if form == 'archive' else ''}"
    with (
        open_workspace(**options) as workspace,
        workspace.operation("export") as call,
        progress_bar() as progress,
    ):
        if destination is None or (form == "archive" and destination.is_dir()):
            destination = (destination or Path()) / name
        reply = export_to(call.memory, destination, form, progress)
        call.change = "exported"
    show(reply, as_json, _exported)


def _imported(reply: dict[str, Any]) -> Iterator[str]:
    yield from _remarks("Imported with a gap", reply["warnings"])
    yield from _remarks("Left", reply["left"])
    counts = [f"{reply[name]:,} {name}" for name in ("created", "updated", "unchanged")]
    verb = "Would import" if reply["dry_run"] else "Imported"
    yield f"{verb} {_FORMATS[reply['format']]}: {', '.join(counts)}, {len(reply['left']):,} left."
    if reply["links"]:
        yield f"Links in those entries: {reply['links']:,}."
    if reply["dry_run"]:
        yield "Nothing was written."


def _exported(reply: dict[str, Any]) -> Iterator[str]:
    yield from _remarks("Left", reply["left"])
    yield f"Exported {reply['entries']:,} {'entry' if reply['entries'] == 1 else 'entries'} to {reply['path']}"


def _remarks(heading: str, remarks: list[dict[str, str]]) -> Iterator[str]:
    kinds = defaultdict(list)
    for remark in remarks:
        kinds[remark["code"]].append(remark)
    for code, of_kind in kinds.items():
        yield f"{heading}, {code.replace('_', ' ')} ({len(of_kind):,}):"
        yield from (f"  {remark['source']}: {remark['reason']}" for remark in of_kind[:_SHOWN_OF_A_KIND])
        if len(of_kind) > _SHOWN_OF_A_KIND:
            yield f"  and {len(of_kind) - _SHOWN_OF_A_KIND:,} more, which --json lists"
