"""Each recorded program prints what it printed on an H100, however it is run."""

from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle

CASES = sorted((ROOT / "tests/conformance/cases").glob("*.cu"))
RECORDED_FLAGS = ("-std=c++17", "-O2", "-arch=sm_90")
ADDRESS_SPACE_KIB = 8_000_000
HAS_AVX2 = " avx2" in Path("/proc/cpuinfo").read_text()


def ways_to_run(case: Path) -> list[object]:
    is_core = case.stem.startswith(("basic_", "app_"))
    warp = {"HEDDLE_TIER": "warp"}
    thread = {"HEDDLE_TIER": "thread"}
    one_worker = {"HEDDLE_THREADS": "1"}
    ways = {
        "warp": warp,
        "warp_one_worker": warp | one_worker,
        "thread": thread,
        "thread_one_worker": thread | one_worker,
    }
    if is_core:
        ways["baseline"] = warp | {"HEDDLE_CPU": "baseline"}
    if is_core and HAS_AVX2:
        ways["avx2"] = warp | {"HEDDLE_CPU": "avx2"}
    return [pytest.param(case, env, id=f"{case.stem}-{name}") for name, env in ways.items()]


@pytest.mark.parametrize(("case", "env"), [way for case in CASES for way in ways_to_run(case)])
def test_prints_the_recorded_output(heddle: Heddle, built: Built, case: Path, env: dict[str, str]) -> None:
    program = built(case, *RECORDED_FLAGS)
    result = heddle.execute_on(env["HEDDLE_TIER"], program, env=env, address_space_kib=ADDRESS_SPACE_KIB)
    assert result.returncode == 0, result.stderr
    assert result.stdout == case.with_suffix(".out").read_text()
