"""The examples check their own results. The README's program runs as it is printed."""

import re
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle, link_flags

EXAMPLES = sorted([*(ROOT / "examples").glob("*.cu"), *(ROOT / "examples/tuned").glob("*.cu")])


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda source: source.stem)
def test_example_passes_its_own_check(heddle: Heddle, source: Path) -> None:
    result = heddle("run", "--tier", "warp", *link_flags(source), source)
    assert result.stdout != ""
    assert result.stderr == ""


def test_hello_prints_a_line_for_each_thread(heddle: Heddle, built: Built, tier: str) -> None:
    result = heddle.execute(built(ROOT / "examples/01_hello.cu"), env={"HEDDLE_TIER": tier})
    expected = [f"Hello from thread {thread} of block {block}" for thread in range(4) for block in range(2)]
    assert sorted(result.stdout.splitlines()) == expected


def test_readme_program_prints_what_the_readme_says(heddle: Heddle) -> None:
    shown = re.search(r"```cuda\n(.*?)```\s+```console\n.*?\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert shown is not None
    assert heddle("run", heddle.write("squares.cu", shown[1])).stdout == shown[2]
