"""Rows as a Markdown table, and as a file of results."""

import json
from collections.abc import Iterable
from pathlib import Path

RESULTS = Path(__file__).parent / "results"


def show(name: str, rows: Iterable[dict], *, save: bool) -> None:
    """Prints each row as soon as it is measured."""
    kept = []
    for row in rows:
        print(_line(map(cell, row.values())) if kept else table([row]), end="", flush=True)
        kept.append(row)
    if save:
        keep(name, kept)


def table(rows: list[dict]) -> str:
    head = [_line(rows[0]), _line("---" for _ in rows[0])] if rows else []
    return "".join(head + [_line(map(cell, row.values())) for row in rows])


def keep(name: str, rows: list[dict]) -> None:
    rounded = (
        {key: round(value, 3) if isinstance(value, float) else value for key, value in row.items()}
        for row in rows
    )
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rounded))


def saved(name: str, *, missing_ok: bool = False) -> list[dict]:
    path = RESULTS / f"{name}.jsonl"
    return [] if missing_ok and not path.exists() else list(map(json.loads, path.read_text().splitlines()))


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value <= 1 else f"{value:.1f}"
    return "" if value is None else str(value)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
