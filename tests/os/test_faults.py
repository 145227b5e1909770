"""The checker learns from a fault whether the host read or wrote, and steps over the access, on any CPU."""

from pathlib import Path

import pytest
from harness import Built, Heddle


@pytest.mark.parametrize("way", ["read", "byte", "double", "vector", "pair", "release", "add", "swap"])
def test_only_a_write_races_with_a_kernel_that_reads(heddle: Heddle, built: Built, way: str) -> None:
    result = heddle("check", built(Path(__file__).with_name("host_accesses.cu")), "--", way, status=int(way != "read"))
    assert result.stdout == "2\n"
    assert result.stderr.count("error[") == (way != "read")
