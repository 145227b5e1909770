"""The race detector against a plain one on random programs, and on correct kernels that lack one wait each."""

import json
import os
from pathlib import Path

import pytest
from harness import Built, Heddle

HERE = Path(__file__).parent
PROGRAMS = int(os.environ.get("HEDDLE_TEST_PROGRAMS", "400"))


def verdicts_in(results: Path) -> str:
    """A digit for each launch of `begin`: whether a finding follows it. A report would merge those."""
    (file,) = results.iterdir()
    programs = file.read_text().split("launch _Z5beginv")[1:]
    return "".join("1" if "\nfinding " in lines or "\nagain " in lines else "0" for lines in programs)


def judge_programs(heddle: Heddle, built: Built, tier: str, first: int, count: int) -> list[tuple[str, str]]:
    """The reference's verdict on each random program, and the checker's. `programs SEED 1 show` prints one."""
    (results := heddle.folder / "results").mkdir()
    env = {"HEDDLE_TOOL": "check", "HEDDLE_RESULTS": results, "HEDDLE_TIER": tier}
    expected = heddle.execute(built(HERE / "random/programs.cu"), first, count, env=env, timeout=1200).stdout
    return list(zip(expected, verdicts_in(results), strict=True))


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(1567, id="a read of a shared sum after __syncwarp"),
        pytest.param(7381, id="an arrival after half a warp has met"),
        pytest.param(8519, id="a reader outside a named barrier, and an atomic"),
        pytest.param(9270, id="a reader outside a named barrier, and a store"),
    ],
)
def test_finds_a_race_that_few_programs_have(heddle: Heddle, built: Built, tier: str, seed: int) -> None:
    assert judge_programs(heddle, built, tier, seed, 1) == [("1", "1")]


def test_random_programs_get_the_verdicts_of_the_reference(heddle: Heddle, built: Built, tier: str) -> None:
    pairs = judge_programs(heddle, built, tier, 0, PROGRAMS)
    expected = [verdict for verdict, _ in pairs]
    assert PROGRAMS / 4 < expected.count("0") < PROGRAMS * 3 / 4
    assert [seed for seed, pair in enumerate(pairs) if pair in {("0", "1"), ("1", "0")}] == []
    # The bytes of a word share its cells.
    assert pairs.count(("2", "0")) <= expected.count("2") / 10


def test_each_missing_barrier_wait_and_fence_is_reported(heddle: Heddle, built: Built, tier: str) -> None:
    program = built(HERE / "mutants.cu")
    counts = [line.split() for line in heddle.execute(program).stdout.splitlines()]
    runs = [(name, without) for name, count in counts for without in range(int(count) + 1)]
    (results := heddle.folder / "results").mkdir()
    # A report keeps the findings of ranks apart.
    for rank, run in enumerate(runs):
        heddle.execute(
            program,
            *run,
            env={"HEDDLE_TOOL": "check", "HEDDLE_RESULTS": results, "PMI_RANK": rank, "HEDDLE_TIER": tier},
        )
    report = json.loads(heddle("check", "--results", results, "--json", "-", status=1).stdout)
    errors = [each for each in report["findings"] if each["severity"] == "error"]
    assert report["complete"]
    assert {runs[each["rank"]] for each in errors} == {run for run in runs if run[1] != 0}
    assert {each["kind"] for each in errors} <= {
        "data-race",
        "stream-race",
        "use-after-free",
        "deadlock",
        "uninitialized-read",
    }

    helps = [(runs[each["rank"]], each["help"]) for each in errors]
    for run, advice in {
        ("doubleBuffer", 3): "`cp.async.wait_group`",
        ("doubleBuffer", 4): "`__syncthreads()`",
        ("producerAndConsumers", 1): "`mbarrier.init`",
        ("producerAndConsumers", 2): "mbarrier",
        ("producerAndConsumers", 3): "mbarrier",
        ("producerAndConsumers", 5): "nothing has arrived in this phase",
        ("bulkStores", 1): "`cp.async.bulk.wait_group.read`",
        ("bulkStores", 3): "`fence.proxy.async`",
        ("products", 3): "`wgmma.fence.sync.aligned`",
        ("specialised", 5): "`wgmma.wait_group`",
        ("neighbour", 2): "`cluster.sync()` after the last access",
        ("dependent", 1): "`griddepcontrol.wait`",
    }.items():
        assert any(advice in text for mutant, text in helps if mutant == run), run
