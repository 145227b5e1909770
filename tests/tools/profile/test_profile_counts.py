"""The profiler's counts and times against those that Nsight Compute recorded on an H100."""

import csv
import json
import statistics
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Heddle

CASES = ROOT / "tests/tools/profile/cases"
CALIBRATION = ROOT / "bench/calibrate"
Launch = dict[str, Any]
# Where clang and nvcc make different accesses of the same source.
COMPILERS_DIFFER = ("for (int k = 0; k < n; ++k)", "if (t < n)")


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


EXPECTED = read_table(CASES / "expected.tsv")
COUNTERS = [name for name in EXPECTED[0] if name.startswith(("global_", "shared_"))]


def launches_of(heddle: Heddle, source: Path) -> list[Launch]:
    heddle("profile", "--json", "profile.json", source, env={"HEDDLE_PTXAS": "none"})
    launches: list[Launch] = json.loads((heddle.folder / "profile.json").read_text())["launches"]
    return launches


@pytest.fixture(scope="module")
def cases(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Launch]:
    heddle = Heddle(tmp_path_factory.mktemp("cases"))
    return {launch["kernel"]: launch for source in sorted(CASES.glob("*.cu")) for launch in launches_of(heddle, source)}


def test_counters_equal_nsight_computes(cases: dict[str, Launch]) -> None:
    expected = {row["kernel"]: [int(row[name]) for name in COUNTERS] for row in EXPECTED}
    assert {kernel: [launch[name] for name in COUNTERS] for kernel, launch in cases.items()} == expected


def test_lines_add_up_to_their_launch(cases: dict[str, Launch]) -> None:
    for launch in cases.values():
        assert [sum(line[name] for line in launch["lines"]) for name in COUNTERS] == [launch[name] for name in COUNTERS]
        assert sum(line["time_share"] for line in launch["lines"]) == pytest.approx(1, abs=0.01)


def test_occupancy_agrees_where_registers_do_not_limit_it(cases: dict[str, Launch]) -> None:
    rows = [row for row in EXPECTED if cases[row["kernel"]]["registers"] <= 32]
    assert len(rows) >= 36
    for row in rows:
        expected = pytest.approx(float(row["theoretical_occupancy_pct"]), abs=0.01)
        assert cases[row["kernel"]]["theoretical_occupancy_pct"] == expected, row["kernel"]
    assert cases["low_occupancy_shared"]["occupancy_limiter"] == "shared-memory"
    assert cases["low_occupancy_chase"]["occupancy_limiter"] == "blocks"


def test_predicted_times_are_within_a_fifth_on_average(cases: dict[str, Launch]) -> None:
    errors = [abs(cases[row["kernel"]]["predicted_time_us"] / float(row["time_us"]) - 1) for row in EXPECTED]
    assert statistics.mean(errors) < 0.2


def test_transposes_rank_as_on_the_h100(cases: dict[str, Launch]) -> None:
    naive, tiled, padded = (cases[f"transpose_{name}"] for name in ("naive", "tiled", "padded"))
    assert naive["predicted_time_us"] > tiled["predicted_time_us"] > padded["predicted_time_us"]
    assert [one["message"] for one in naive["advice"]] == ["line 11 touches 32 sectors a request where 4 would do"]
    assert [one["message"] for one in tiled["advice"]] == ["line 21 needs 32 wavefronts a request where 1 would do"]
    assert "[33]" in tiled["advice"][0]["fix"]
    assert tiled["predicted_time_us"] / tiled["advice"][0]["expected_speedup"] == pytest.approx(
        padded["predicted_time_us"], rel=0.05
    )
    assert padded["advice"] == []


@pytest.mark.parametrize(
    ("kernel", "bound", "advice"),
    [
        ("copy_float4", "dram", []),
        ("fma_bound", "issue", []),
        ("shared_no_conflict", "l1", []),
        ("sum_aos", "dram", ["uncoalesced"]),
        ("shared_32way", "l1", ["bank-conflict"]),
        ("divergent_paths", "issue", ["divergence"]),
        ("low_occupancy_shared", "latency", ["low-occupancy"]),
        ("low_occupancy_chase", "latency", ["small-grid"]),
        ("histogram_global", "atomics", ["atomic-contention"]),
        ("copy_partial_warps", "block-rate", ["partial-warps"]),
    ],
)
def test_bound_and_advice(cases: dict[str, Launch], kernel: str, bound: str, advice: list[str]) -> None:
    assert (cases[kernel]["bound"], [one["kind"] for one in cases[kernel]["advice"]]) == (bound, advice)


def test_example_gives_what_the_manual_shows(heddle: Heddle) -> None:
    result = heddle("profile", "examples/profile/transpose.cu", cwd=ROOT)
    assert result.stdout == "0 wrong\n"
    causes = [line for line in result.stderr.splitlines() if line.startswith("advice[")]
    assert len(causes) == 2
    assert all(cause in (ROOT / "docs/profile.md").read_text() for cause in causes)


def test_rules_for_wide_and_merged_accesses(heddle: Heddle) -> None:
    rows = [row for row in read_table(CALIBRATION / "h100.tsv") if row["program"] == "counting"]
    for row, launch in zip(rows, launches_of(heddle, CALIBRATION / "counting.cu"), strict=True):
        if not any(text in row["launch"] for text in COMPILERS_DIFFER):
            assert [launch[name] for name in COUNTERS] == [int(row[name]) for name in COUNTERS], row["launch"]
