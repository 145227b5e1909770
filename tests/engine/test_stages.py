"""Each stage of the engine has its file tests."""

from pathlib import Path

from harness import Heddle

# They replace the kernel, whatever it is.
LOWERING = {"lower-threads", "emit-groups", "to-ssa", "inline-groups"}


def test_each_stage_has_a_case_that_it_changes_and_one_that_it_leaves(heddle: Heddle) -> None:
    listed = heddle.execute(heddle.toolkit / "bin/heddle-opt", "--list").stdout
    stages = [line.split()[1] for line in listed.splitlines()]
    text = "".join(path.read_text() for path in (Path(__file__).parent / "filecheck").glob("*/*"))
    wanted = [f": {stage} changes " for stage in stages]
    wanted += [f": {stage} leaves " for stage in stages if stage not in LOWERING]
    assert len(stages) > 40
    assert [line for line in wanted if line not in text] == []
