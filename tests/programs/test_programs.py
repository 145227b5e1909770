"""The programs in tests/programs check their own results, and exit with 0 when all are right."""

from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle

PROGRAMS = sorted((ROOT / "tests/programs").glob("*.cu"))


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_program_passes_its_own_checks(heddle: Heddle, built: Built, source: Path, tier: str) -> None:
    result = heddle.execute_on(tier, built(source, "-O2"))
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.skipif(" avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2")
@pytest.mark.parametrize("cpu", ["avx2", "baseline"])
def test_packed_bytes_with_older_instructions(heddle: Heddle, built: Built, cpu: str) -> None:
    program = built(ROOT / "tests/programs/packed_bytes.cu", "-O2")
    result = heddle.execute_on("warp", program, env={"HEDDLE_CPU": cpu})
    assert result.returncode == 0, result.stdout + result.stderr
