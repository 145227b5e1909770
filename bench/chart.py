#!/usr/bin/env python3
"""Draw the speedups in a file from `compare.py --json` as an SVG bar chart, on stdout."""

import argparse
import json
import math
from pathlib import Path

WIDTH, ROW, TOP = 640, 24, 36
PARITY_X, OCTAVE = 230, 90  # Where a speedup of 1 stands, and the length of a factor of 2.


def position(speedup: float) -> float:
    return PARITY_X + OCTAVE * math.log2(speedup)


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def draw(speedups: dict[str, float], mean: float) -> str:
    rows = [*sorted(speedups.items(), key=lambda row: -row[1]), ("geometric mean", mean)]
    bottom = TOP + ROW * len(rows)
    shapes = [f'<rect width="{WIDTH}" height="{bottom + 28}" fill="white"/>']
    shapes.append(text(WIDTH / 2, 20, "The best peer's time over heddle's", "middle"))
    for tick in (0.5, 1, 2, 4, 8, 16):
        shapes.append(f'<path d="M{position(tick):.0f} {TOP}V{bottom}" stroke="{"#333" if tick == 1 else "#ddd"}"/>')
        shapes.append(text(position(tick), bottom + 18, str(tick), "middle"))
    for index, (name, speedup) in enumerate(rows):
        y = TOP + ROW * index
        left, right = sorted((PARITY_X, position(speedup)))
        colour = "#333" if index == len(speedups) else "#2a78c2"
        shapes.append(f'<rect x="{left:.0f}" y="{y + 4}" width="{right - left:.0f}" height="16" fill="{colour}"/>')
        shapes += [text(125, y + 17, name, "end"), text(right + 6, y + 17, f"{speedup:.2f}", "start")]
    size = f'width="{WIDTH}" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *shapes, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    figures = json.loads(parser.parse_args().figures.read_text())
    if figures["geomean"] is None:
        parser.error("the file has no speedups: run compare.py with --heddle, and let every benchmark pass")
    print(draw(figures["speedups"], figures["geomean"]))


if __name__ == "__main__":
    main()
