"""Each probe of corners/ prints what it printed on an H100, but for the lines that differences.txt names."""

import os
import re
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle
from test_conformance import RECORDED_FLAGS

FOLDER = ROOT / "tests/conformance/corners"
# These run only in `make test-corners`, which keeps `make test` short.
FURTHER = {
    *("blas_corners", "blas_rules", "blas_types", "blaslt_types", "fft_layouts"),
    *("limits_rounding", "nccl_one_gpu", "rand_host_api", "sparse_products", "virtual_memory"),
}
PROBES = [probe for probe in sorted(FOLDER.glob("*.cu")) if "ALL_CORNERS" in os.environ or probe.stem not in FURTHER]


def recorded_lines(probe: Path) -> list[str]:
    """Without the complaints that NVIDIA's libraries print by themselves."""
    return re.sub(r" \*\* On entry to .*\n+", "", probe.with_suffix(".out").read_text()).splitlines()


def known_differences() -> dict[str, set[int]]:
    known: dict[str, set[int]] = defaultdict(set)
    for row in (FOLDER / "differences.txt").read_text().splitlines():
        if words := row.partition("#")[0].split():
            known[words[0]].update(map(int, words[1:]))
    return known


def differing_runs(theirs: list[str], ours: list[str]) -> list[tuple[slice, slice]]:
    """Line by line, unless a fault has cut one of the outputs short somewhere."""
    if len(theirs) == len(ours):
        return [(slice(i, i + 1), slice(i, i + 1)) for i in range(len(ours)) if theirs[i] != ours[i]]
    edits = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
    return [(slice(a, b), slice(c, d)) for kind, a, b, c, d in edits if kind != "equal"]


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.stem)
def test_prints_the_recorded_lines(heddle: Heddle, built: Built, probe: Path) -> None:
    result = heddle.execute(built(probe, "-w", *RECORDED_FLAGS))
    theirs, ours = recorded_lines(probe), result.stdout.splitlines()
    known = known_differences()[probe.stem]
    differences = [
        f"line {recorded.start + 1}\n  H100:   {theirs[recorded]}\n  heddle: {ours[printed]}"
        for recorded, printed in differing_runs(theirs, ours)
        if not known.issuperset(range(recorded.start + 1, max(recorded.stop, recorded.start + 1) + 1))
    ]
    assert not differences, "\n".join(differences)
