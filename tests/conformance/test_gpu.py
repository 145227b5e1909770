"""What `make test-gpu` runs: programs on a real GPU. Without one, each test is skipped with the reason."""

import os
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle, link_flags
from test_conformance import CASES, RECORDED_FLAGS

pytestmark = pytest.mark.gpu
# A container often has the driver on this path alone.
ON_GPU = {"HEDDLE_DEVICE": "gpu", "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH")}


@pytest.fixture(scope="module", autouse=True)
def _need_gpu(tmp_path_factory: pytest.TempPathFactory) -> None:
    result = Heddle(tmp_path_factory.mktemp("gpu"))("run", "true", env=ON_GPU, status=None)
    if result.returncode != 0:
        pytest.skip(f"NO GPU WAS TESTED: {result.stderr.strip()}")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_prints_the_recorded_output(heddle: Heddle, built: Built, case: Path) -> None:
    assert heddle.execute(built(case, *RECORDED_FLAGS), env=ON_GPU).stdout == case.with_suffix(".out").read_text()


@pytest.mark.parametrize("case", sorted((ROOT / "tests/hopper/cases").glob("*.cu")), ids=lambda case: case.stem)
def test_hopper_program_prints_the_recorded_output(heddle: Heddle, built: Built, case: Path) -> None:
    program = built(case, "-std=c++17", "-O2", "-arch=sm_90a")
    assert heddle.execute(program, env=ON_GPU).stdout == case.with_suffix(".out").read_text()


@pytest.mark.parametrize("source", sorted((ROOT / "examples/tuned").glob("*.cu")), ids=lambda source: source.stem)
def test_ladder_passes_its_own_checks(heddle: Heddle, source: Path) -> None:
    assert " us " in heddle("run", *link_flags(source), source, env=ON_GPU).stdout


def test_default_target_loads(heddle: Heddle, built: Built) -> None:
    assert heddle.execute(built(ROOT / "examples/01_hello.cu"), env=ON_GPU).stdout.count("Hello") == 8
