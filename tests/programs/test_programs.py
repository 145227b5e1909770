"""The programs in tests/programs check their own results, and exit with 0 when all are right."""

from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle

PROGRAMS = sorted((ROOT / "tests/programs").glob("*.cu"))


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_program_passes_its_own_checks(heddle: Heddle, built: Built, source: Path, tier: str) -> None:
    result = heddle.execute_on(tier, built(source, "-O2"))
    assert result.returncode == 0, result.stdout + result.stderr
