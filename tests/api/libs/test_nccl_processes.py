"""NCCL between processes that have no MPI."""

from pathlib import Path

from harness import Built, Heddle

SOURCE = Path(__file__).with_name("nccl_processes.cu")


def test_calls_run_in_their_streams_and_in_graphs(heddle: Heddle, built: Built) -> None:
    assert sorted(heddle.execute(built(SOURCE), "all").stdout.splitlines()) == ["0: 18 2", "1: 18 1", "2: 18 2"]


def test_a_rank_that_ends_fails_the_others(heddle: Heddle, built: Built) -> None:
    result = heddle.execute(built(SOURCE), "deserter")
    assert result.stdout == "cudaErrorLaunchFailure\n"
    assert "the process of another rank has ended" in result.stderr
