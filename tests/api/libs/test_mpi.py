"""MPI and NCCL are given device pointers, in jobs that mpirun starts."""

import json
from pathlib import Path
from typing import Any

from harness import ROOT, Built, Completed, Heddle

JACOBI = ROOT / "examples/cluster/jacobi.cu"
SCENES = ROOT / "tests/api/libs/mpi_scenes.cu"
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_pml": "ob1",
}


def job(heddle: Heddle, ranks: int, *arguments: object, status: int | None = 0, **variables: object) -> Completed:
    """Runs `heddle ARGUMENTS` on each rank."""
    command = ("mpirun", "-n", ranks, "--bind-to", "none", heddle.command, *arguments)
    return heddle.execute(*command, env=MPI_SETTINGS | variables, status=status)


def checked(heddle: Heddle, *program: object) -> list[list[dict[str, Any]]]:
    """The findings of each of two ranks."""
    patient = {"OMPI_MCA_orte_abort_on_non_zero_status": 0, "PRTE_MCA_state_base_error_non_zero_exit": 0}
    job(heddle, 2, "check", "--json", "found.json", *program, status=None, **patient)
    return [json.loads((heddle.folder / f"found.rank{rank}.json").read_text())["findings"] for rank in range(2)]


def lines_of(findings: list[dict[str, Any]], kind: str) -> set[int]:
    return {place["line"] for finding in findings if finding["kind"] == kind for place in finding["locations"]}


def line_with(text: str, source: str) -> int:
    return source[: source.index(text)].count("\n") + 1


def test_jacobi_gives_one_result_on_any_number_of_ranks(heddle: Heddle, built: Built) -> None:
    outputs = {job(heddle, ranks, "run", built(JACOBI), "--", 30, 60).stdout for ranks in (1, 2, 4)}
    assert len(outputs) == 1
    assert outputs.pop().endswith("as on the host\n")


def test_jacobi_runs_over_tcp(heddle: Heddle, built: Built) -> None:
    job(heddle, 2, "run", built(JACOBI), "--", 30, 60, OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo")


def test_one_rank_needs_no_launcher(heddle: Heddle, built: Built) -> None:
    assert "as on the host" in heddle("run", built(JACOBI), "--", 8, 3, env=MPI_SETTINGS).stdout


def test_messages_collectives_and_nccl(heddle: Heddle, built: Built) -> None:
    job(heddle, 3, "run", built(SCENES), "--", "correct")


def test_check_finds_nothing_in_correct_programs(heddle: Heddle, built: Built) -> None:
    assert checked(heddle, built(JACOBI), "--", 16, 4) == [[], []]
    assert checked(heddle, built(SCENES), "--", "correct") == [[], []]


def test_check_names_a_send_that_does_not_wait_for_the_kernel(heddle: Heddle) -> None:
    source = JACOBI.read_text().replace("CUDA_CHECK(cudaDeviceSynchronize());", "")
    program = heddle.compile(source.replace("../check.h", str(ROOT / "examples/check.h")))
    first, second = checked(heddle, program, "--", 16, 4)
    assert line_with("MPI_Isend(strip + rows", source) in lines_of(first, "stream-race")
    assert line_with("MPI_Isend(strip + width", source) in lines_of(second, "stream-race")


def test_check_sees_a_kernel_between_a_receive_and_its_wait(heddle: Heddle, built: Built) -> None:
    for findings in checked(heddle, built(SCENES), "--", "early-launch"):
        assert line_with("fill<<<1, 256>>>", SCENES.read_text()) + 2 in lines_of(findings, "stream-race")


def test_profile_writes_a_report_for_each_rank(heddle: Heddle, built: Built) -> None:
    job(heddle, 2, "profile", "--json", "profile.json", built(JACOBI), "--", 16, 1)
    for rank in range(2):
        assert "relax" in json.loads((heddle.folder / f"profile.rank{rank}.json").read_text())["launches"][0]["kernel"]


def test_a_buffer_that_is_too_short_ends_the_job(heddle: Heddle, built: Built) -> None:
    result = job(heddle, 2, "run", built(SCENES), "--", "overrun", status=None)
    assert result.returncode != 0
    assert "MPI_Bcast: the 262144 bytes" in result.stderr


def test_a_killed_rank_ends_the_job_and_leaves_nothing(heddle: Heddle, built: Built, tmp_path: Path) -> None:
    program = built(SCENES)
    segments = tmp_path / "segments"  # Open MPI's own, apart from those of other tests.
    segments.mkdir()
    before = set(Path("/dev/shm").iterdir())
    folders = {"OMPI_MCA_btl_vader_backing_directory": segments, "OMPI_MCA_btl_sm_backing_directory": segments}
    result = job(heddle, 3, "run", program, "--", "killed", status=None, **folders)
    assert result.returncode == 128 + 9
    assert list(segments.iterdir()) == []
    assert set(Path("/dev/shm").iterdir()) <= before


def test_ranks_share_the_cores(heddle: Heddle) -> None:
    def workers(ranks: int) -> str:
        described = heddle("info", env={"OMPI_COMM_WORLD_LOCAL_SIZE": ranks}).stdout
        return next(line for line in described.splitlines() if "orker" in line).split()[-1]

    assert workers(4096) == "1"
    assert int(workers(1)) >= int(workers(2))
