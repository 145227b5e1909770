"""The virtual GPU as a process sees it: its cache, its signals, its limits and its neighbours."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle


@pytest.fixture
def scenes(built: Built) -> Path:
    return built(Path(__file__).with_name("device_scenes.cu"))


@pytest.mark.parametrize(
    ("scene", "output"),
    [
        ("print", "".join(f"{block}.{thread} " for block in range(40) for thread in range(2))),
        ("patience", "cudaSuccess\n"),
        ("leave", ""),
        ("fork", "42\ncudaErrorInitializationError\n42\n"),
        ("exhaust", "cudaErrorMemoryAllocation\n42\n"),
        ("peer", "cudaSuccess\ncudaErrorIllegalAddress\n5\n"),
        ("ipc", "cudaSuccess\n17\n"),
    ],
    ids=["print", "patience", "leave", "fork", "exhaust", "peer", "ipc"],
)
def test_scene(heddle: Heddle, scenes: Path, scene: str, output: str) -> None:
    assert heddle.execute(scenes, scene, env={"HEDDLE_DEVICES": 2}).stdout == output


def test_memory_runs_out_gently_under_an_address_space_limit(heddle: Heddle, scenes: Path) -> None:
    assert heddle.execute(scenes, "exhaust", address_space_kib=4_000_000).stdout == "cudaErrorMemoryAllocation\n42\n"


@pytest.mark.parametrize(("scene", "status"), [("dereference", -signal.SIGSEGV), ("handler", 7)])
def test_a_device_pointer_on_the_host_is_explained(heddle: Heddle, scenes: Path, scene: str, status: int) -> None:
    assert "host code used the device pointer" in heddle.execute(scenes, scene, status=status).stderr


def test_a_deadlock_ends_the_kernel(heddle: Heddle, scenes: Path, tier: str) -> None:
    result = heddle.execute(scenes, "deadlock", env={"HEDDLE_TIER": tier})
    assert result.stdout == "cudaErrorLaunchTimeout\n"
    assert "kernel spin: deadlock: 3 of its 3 blocks" in result.stderr


def test_ctrl_c_ends_a_spinning_kernel(heddle: Heddle, scenes: Path) -> None:
    heddle.execute(scenes, "interrupt", status=-signal.SIGINT)


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("name", ["device_scheduling", "polling"])
def test_waiting_work_finishes_on_any_number_of_workers(heddle: Heddle, built: Built, name: str, threads: int) -> None:
    heddle.execute(built(ROOT / f"tests/programs/{name}.cu", "-O2"), env={"HEDDLE_THREADS": threads})


def test_another_worker_sees_a_strong_vector_whole(heddle: Heddle, built: Built, tier: str) -> None:
    program = built(Path(__file__).with_name("whole_vectors.cu"))
    scans = 40_000 if tier == "warp" else 100
    assert (
        heddle.execute(program, 300_000, scans, env={"HEDDLE_TIER": tier, "HEDDLE_THREADS": 2}).stdout
        == "cudaSuccess, 0 torn, 0 wrong\n"
    )


def test_waiting_work_finishes_under_the_checker(heddle: Heddle, built: Built) -> None:
    assert "failed" not in heddle("check", built(ROOT / "tests/programs/polling.cu", "-O2"), status=None).stdout


def test_the_cache_survives_rivals_and_damage(heddle: Heddle, scenes: Path) -> None:
    def run(_: int = 0) -> str:
        result = heddle.execute(scenes, "store", env={"HEDDLE_CACHE_DIR": heddle.folder, "HEDDLE_VERBOSE": 1})
        assert result.stdout == "42\n"
        return result.stderr

    with ThreadPoolExecutor() as pool:
        assert any("compiled" in log for log in list(pool.map(run, range(3))))
    assert "from the cache" in run()
    (entry,) = (heddle.folder / "kernels").iterdir()
    entry.write_bytes(entry.read_bytes()[:-50])
    assert "compiled" in run()
    assert "from the cache" in run()


def test_a_cache_that_cannot_be_written_costs_only_time(heddle: Heddle, scenes: Path) -> None:
    result = heddle.execute(scenes, "store", env={"HEDDLE_CACHE_DIR": heddle.write("file", "") / "cache"})
    assert (result.stdout, result.stderr) == ("42\n", "")


def test_many_block_sizes_share_a_general_version(heddle: Heddle, scenes: Path) -> None:
    result = heddle.execute(scenes, "sizes", env={"HEDDLE_VERBOSE": 1})
    assert result.stdout == "20\n"
    assert 1 <= result.stderr.count("kernel store") <= 7


@pytest.mark.parametrize(
    "name", ["HEDDLE_MODEL", "HEDDLE_TIER", "HEDDLE_THREADS", "HEDDLE_DEVICES", "HEDDLE_CACHE_SIZE"]
)
def test_a_bad_setting_is_named(heddle: Heddle, scenes: Path, name: str) -> None:
    assert f"{name} is '0x', but must be" in heddle.execute(scenes, "store", env={name: "0x"}).stderr


def test_a_read_straight_after_a_barrier_wins_its_race_as_on_a_gpu(heddle: Heddle, tier: str) -> None:
    program = heddle.compile(
        r"""
        #include <cstdio>
        __managed__ int data[1024], seen[128];
        __global__ void reuse(int n) {
          __shared__ int slots[4];
          if (threadIdx.x == 0) slots[0] = 7;
          __syncthreads();
          int sum = slots[0];
          for (int i = threadIdx.x; i < n; i += 128) sum += data[i];
          seen[threadIdx.x] = sum;
          if (threadIdx.x % 32 == 0) slots[threadIdx.x / 32] = -sum;
          __syncthreads();
          seen[threadIdx.x] -= slots[3];
        }
        int main() {
          reuse<<<1, 128>>>(1024);
          cudaDeviceSynchronize();
          printf("%d %d\n", seen[0], seen[127]);
        }
        """
    )
    assert heddle.execute(program, env={"HEDDLE_TIER": tier}).stdout == "14 14\n"
    assert "error[data-race]" in heddle("check", program, status=1).stderr
