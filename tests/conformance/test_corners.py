"""Each probe of corners/ prints what it printed on an H100, but for the lines that differences.txt names."""

import re
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle
from test_conformance import RECORDED_FLAGS

FOLDER = ROOT / "tests/conformance/corners"
PROBES = sorted(FOLDER.glob("*.cu"))


def recorded_lines(probe: Path) -> list[str]:
    """Without the complaints that NVIDIA's libraries print by themselves."""
    return re.sub(r" \*\* On entry to .*\n+", "", probe.with_suffix(".out").read_text()).splitlines()


def known_differences() -> dict[str, set[int]]:
    known = defaultdict(set)
    for row in (FOLDER / "differences.txt").read_text().splitlines():
        if words := row.partition("#")[0].split():
            known[words[0]].update(map(int, words[1:]))
    return known


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.stem)
def test_prints_the_recorded_lines(heddle: Heddle, built: Built, probe: Path) -> None:
    result = heddle.execute(built(probe, "-w", *RECORDED_FLAGS))
    pairs = enumerate(zip_longest(recorded_lines(probe), result.stdout.splitlines()), start=1)
    known = known_differences()[probe.stem]
    differences = [
        f"line {number}\n  H100:   {theirs}\n  heddle: {ours}"
        for number, (theirs, ours) in pairs
        if theirs != ours and number not in known
    ]
    assert not differences, "\n".join(differences)
