"""Time against size, as an SVG with logarithmic axes."""

from html import escape
from math import ceil, floor, log10

from benchmarks.scale.figures import Figures

_PANEL, _LEFT, _TOP, _WIDTH, _HEIGHT, _LINE = 450, 60, 44, 350, 220, 16
_BLUE, _LIGHT, _ORANGE, _GREEN, _PURPLE, _GREY = (
    "#17548c",
    "#6aa9dd",
    "#c8641b",
    "#2c8558",
    "#8a55ad",
    "#6b7480",
)
# Each curve's name, its colour and the measures that add up to it. A yardstick is grey and dashed.
_PANELS = {
    "A call, in milliseconds": [
        ("search, median", _BLUE, ["search p50 ms"]),
        ("search, 95th percentile", _LIGHT, ["search p95 ms"]),
        ("remember", _ORANGE, ["remember in a hub p50 ms"]),
        ("list by tag", _GREEN, ["list by tag, sorted by title, p50 ms"]),
        ("recall", _PURPLE, ["recall p50 ms"]),
        ("LanceDB's hybrid search, median", _GREY, ["LanceDB's search p50 ms"]),
    ],
    "A start, in seconds": [
        ("index from nothing", _BLUE, ["index from nothing s"]),
        ("restart to first hit", _ORANGE, ["restart to first hit s"]),
        ("embedding and LanceDB's indexes", _GREY, ["embedding alone s", "LanceDB's two indexes s"]),
    ],
}

_Curve = tuple[str, str, list[tuple[int, float]]]


def draw(figures: Figures, model: str) -> str:
    by_size = {size: figures.of(model, size) for size in figures.sizes(model)}
    panels = []
    for number, (title, wanted) in enumerate(_PANELS.items()):
        curves = [(name, colour, _points(by_size, measures)) for name, colour, measures in wanted]
        if curves := [curve for curve in curves if curve[2]]:
            panels += [
                f'<g transform="translate({number * _PANEL + _LEFT} {_TOP})">',
                *_panel(title, curves),
                "</g>",
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * _PANEL} {_TOP + _HEIGHT + 7 * _LINE}" '
            'font-family="sans-serif" font-size="11" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',  # its own ground, for pages of any colour
            *panels,
            "</svg>\n",
        ]
    )


def _points(by_size: dict[int, dict[str, float]], measures: list[str]) -> list[tuple[int, float]]:
    return [
        (size, sum(map(own.get, measures))) for size, own in by_size.items() if own.keys() >= set(measures)
    ]


def _panel(title: str, curves: list[_Curve]) -> list[str]:
    sizes = sorted({size for *_, points in curves for size, _ in points})
    powers = [log10(value) for *_, points in curves for _, value in points]
    lowest = floor(min(powers))
    highest = max(ceil(max(powers)), lowest + 1)

    def x(size: int) -> int:
        return round(_WIDTH * log10(size / sizes[0]) / (log10(sizes[-1] / sizes[0]) or 1))

    def y(value: float) -> int:
        return round(_HEIGHT * (highest - log10(value)) / (highest - lowest))

    lines = [f'<text x="-44" y="-18" font-size="13" font-weight="bold">{title}</text>']
    for value in (step * 10**power for power in range(lowest, highest + 1) for step in (1, 2, 5)):
        if value <= 10**highest:
            lines += [
                f'<path d="M0 {y(value)}H{_WIDTH}" stroke="#e2e5e9"/>',
                f'<text x="-8" y="{y(value) + 4}" text-anchor="end">{value:,g}</text>',
            ]
    for size in sizes:
        label = f"{size / 1e6:g}M" if size >= 1e6 else f"{size / 1e3:g}k"
        lines += [
            f'<path d="M{x(size)} 0V{_HEIGHT}" stroke="#e2e5e9"/>',
            f'<text x="{x(size)}" y="{_HEIGHT + _LINE}" text-anchor="middle">{label}</text>',
        ]
    lines.append(f'<text x="{_WIDTH // 2}" y="{_HEIGHT + 2 * _LINE}" text-anchor="middle">entries</text>')
    for number, (name, colour, points) in enumerate(curves):
        pen = f'fill="none" stroke="{colour}" stroke-width="2"' + ' stroke-dasharray="5 3"' * (
            colour == _GREY
        )
        left, top = number // 3 * _WIDTH // 2, _HEIGHT + (3 + number % 3) * _LINE + 8
        lines += [
            f'<polyline points="{" ".join(f"{x(size)},{y(value)}" for size, value in points)}" {pen}/>',
            *(f'<circle cx="{x(size)}" cy="{y(value)}" r="3" fill="{colour}"/>' for size, value in points),
            f'<path d="M{left - 20} {top - 4}h20" {pen}/>',
            f'<text x="{left + 6}" y="{top}">{escape(name)}</text>',
        ]
    return lines
