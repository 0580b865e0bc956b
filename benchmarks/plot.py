"""The saved results as one SVG of bar charts."""

from dataclasses import dataclass
from html import escape

from benchmarks.report import saved

_WIDTH, _LABELS, _LONGEST_BAR, _LINE = 440, 150, 220, 15
_GREY, _LIGHT, _DARK = "#9aa3ad", "#6aa9dd", "#17548c"
_COLOURS = {"none": _GREY, "static": _LIGHT, "default": _DARK}


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: str


def draw() -> str:
    quality: dict[str, list[Bar]] = {}
    for row in saved("quality"):
        if "/" not in row["set"]:
            group = quality.setdefault(row["set"], [])
            text = f"{row['MRR@10']:.2f} {row['model'].replace('none', 'keywords')}"
            group.append(Bar("" if group else row["set"], row["MRR@10"], text, _COLOURS[row["model"]]))
    left, height = _chart("Ranking: MRR@10, higher is better", list(quality.values()), 0, 0)
    parts, top = [left], 0
    for title, table, column, form in (
        ("Search at 5,000 entries: median ms, lower is better", "peer", "search p50 ms", "{:.1f}"),
        ("Write at 5,000 entries: median ms, lower is better", "peer", "write p50 ms", "{:.1f}"),
        ("Team set: fact among ten hits, higher is better", "wiki", "hit rate in ten", "{:.0%}"),
    ):
        groups = [
            [_system_bar(row, column, form)] for row in saved(table) if row.get("set", "team") == "team"
        ]
        chart, top = _chart(title, groups, _WIDTH, top)
        parts.append(chart)
        top += _LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * _WIDTH + 20} {max(height, top) + 10}" '
        'font-family="sans-serif" font-size="11" fill="#222">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>\n{"".join(parts)}</svg>\n'
    )


def _system_bar(row: dict, column: str, form: str) -> Bar:
    maker, _, model = row["system"].partition(", ")
    colour = _COLOURS[model] if maker == "Inkwell" else _GREY
    return Bar(row["system"] if maker == "Inkwell" else maker, row[column], form.format(row[column]), colour)


def _chart(title: str, groups: list[list[Bar]], left: int, top: int) -> tuple[str, int]:
    """The markup, and where it ends."""
    longest = max(1, *(bar.value for group in groups for bar in group))
    lines = [f'<text x="{left + 16}" y="{top + 26}" font-size="13" font-weight="bold">{escape(title)}</text>']
    x, y = left + _LABELS - 20, top + 42
    for group in groups:
        for bar in group:
            length = round(_LONGEST_BAR * bar.value / longest)
            lines += [
                f'<text x="{x - 8}" y="{y + 10}" text-anchor="end">{escape(bar.label)}</text>',
                f'<rect x="{x}" y="{y}" width="{length}" height="{_LINE - 2}" fill="{bar.colour}"/>',
                f'<text x="{x + length + 5}" y="{y + 10}">{escape(bar.text)}</text>',
            ]
            y += _LINE
        y += 8
    return "\n".join(lines) + "\n", y
