"""Clusters, tensor copies and `wgmma` give what an H100 gave."""

import json
import os
import sys
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle

HERE = Path(__file__).parent
CASES = sorted((HERE / "cases").glob("*.cu"))
RECORDED_FLAGS = ("-std=c++17", "-O2", "-arch=sm_90a")
LADDER = ROOT / "examples/tuned/tensor_cores.cu"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_prints_the_recorded_output(heddle: Heddle, built: Built, case: Path, tier: str) -> None:
    """Under a shuffle, asynchronous work is done as late as it may be."""
    env = {"HEDDLE_NUMERICS": "exact" if case.stem.startswith("rounding_") else None}
    for seed in [None, 1] if tier == "thread" else [None]:
        result = heddle.execute_on(tier, built(case, *RECORDED_FLAGS), env=env | {"HEDDLE_SHUFFLE": seed})
        assert (result.returncode, result.stdout) == (0, case.with_suffix(".out").read_text()), result.stderr


@pytest.mark.parametrize(
    ("kind", "step", "env"),
    [
        ("copies", 11, {}),
        ("products", 29, {}),
        ("products", 59, {"HEDDLE_CPU": "baseline"}),
        ("sums", 8, {"HEDDLE_NUMERICS": "exact"}),
    ],
)
def test_random_cases_give_the_recorded_digests(heddle: Heddle, kind: str, step: int, env: dict[str, str]) -> None:
    """`make test-random` runs them all."""
    step = 1 if "ALL_RANDOM_CASES" in os.environ else step
    printed = heddle("run", sys.executable, "--", HERE / "random_cases", kind, 0, step, env=env, timeout=600).stdout
    assert printed.splitlines() == (HERE / f"random_cases/{kind}.out").read_text().splitlines()[::step]


def test_a_missing_wait_shows_under_a_shuffle(heddle: Heddle, built: Built, tier: str) -> None:
    program = built(HERE / "mistakes.cu", *RECORDED_FLAGS)
    for mistake in ("copy", "bulk", "product"):
        assert heddle.execute_on(tier, program, mistake).stdout == "right\n"
        assert heddle.execute_on(tier, program, mistake, env={"HEDDLE_SHUFFLE": 1}).stdout == "wrong\n"


def test_a_deadlock_names_the_mbarrier_and_what_it_expects(heddle: Heddle, built: Built, tier: str) -> None:
    told = heddle.execute_on(tier, built(HERE / "mistakes.cu", *RECORDED_FLAGS), "bytes").stderr
    assert "`arrival`, whose phase with parity 0 still expects 0 of 1 arrivals and 16 bytes" in told


def test_ptx_for_a_newer_gpu_gets_one_warning(heddle: Heddle, built: Built) -> None:
    program = built(ROOT / "tests/programs/blackwell_arithmetic.cu")
    assert heddle.execute(program).stderr.count("--model rtx5090") == 1
    assert heddle.execute(program, env={"HEDDLE_MODEL": "rtx5090"}).stderr == ""


def test_profile_counts_products_and_bulk_bytes(heddle: Heddle, built: Built) -> None:
    heddle("profile", "--json", "report.json", built(LADDER))
    launches = json.loads((heddle.folder / "report.json").read_text())["launches"]
    launches = list({launch["kernel"]: launch for launch in launches}.values())
    assert [each["tensor_operations"] for each in launches] == [2 * 256**3] * 4
    assert sorted(each.get("bulk_copy_bytes", 0) for each in launches) == [0, 0, *[2 * (128 + 256) * 256 * 2] * 2]


def test_trace_shows_what_a_bulk_copy_moves(heddle: Heddle, built: Built) -> None:
    shown = heddle("trace", built(HERE / "mistakes.cu", *RECORDED_FLAGS), "--", "bulk").stderr
    assert "chunk[3]" in shown
