"""Commands on a whole memory."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from inkwell.cli.opening import open_workspace
from inkwell.cli.options import memory_options
from inkwell.cli.output import progress_bar, show


@click.command()
@memory_options
def doctor(as_json: bool, **options: Any) -> None:
    """Check the files. Exits with 1 if there are findings."""
    with open_workspace(with_model=True, **options) as workspace:
        report = workspace.doctor({})
    show(report, as_json, _findings)
    sys.exit(1 if any(check["count"] for check in report["checks"].values()) else 0)


@click.command()
@memory_options
def rebuild(as_json: bool, **options: Any) -> None:
    """Build the index and its vectors again from the files."""
    with open_workspace(**options) as workspace, progress_bar() as progress:
        reply = workspace.rebuild({}, progress)
    show(reply, as_json, _rebuilt)


def _findings(report: dict[str, Any]) -> Iterator[str]:
    found = {kind: check for kind, check in report["checks"].items() if check["count"]}
    for kind, check in found.items():
        yield f"{kind}: {check['count']}"
        for detail in check.get("details") or [{"id": entry_id} for entry_id in check["ids"]]:
            if kind == "unreadable_file":
                yield f"  {detail['path']}:{detail['line'] or 1}: {detail['reason']}"
            else:
                yield "  " + "  ".join(
                    f"{key}: {value}" if key != "id" else value for key, value in detail.items()
                )
        if check["truncated"]:
            yield "  and more"
    total = sum(check["count"] for check in found.values())
    yield f"{report['entries_scanned']} entries scanned, {total or 'no'} finding{'' if total == 1 else 's'}."


def _rebuilt(reply: dict[str, Any]) -> Iterator[str]:
    yield f"Indexed {reply['entries_indexed']} entries."
    if warnings := reply["schema_warnings"]:
        yield f"`inkwell doctor` has more on: {', '.join(f'{kind} ({count})' for kind, count in warnings.items())}."
