"""What `heddle check` finds, and what it leaves alone."""

import csv
import json
import re
from pathlib import Path

import pytest
from harness import ROOT, Built, Heddle

BUGS = ROOT / "tests/tools/check/bugs"
with (BUGS / "expected.tsv").open() as table:
    KINDS = {row["name"]: row["kind"] for row in csv.DictReader(table, delimiter="\t")}
FAULTY = [name for name, kind in KINDS.items() if kind != "none"]

Errors = list[tuple[str, set[int]]]


def errors_of(heddle: Heddle, source: Path, *arguments: object, status: int) -> Errors:
    """Runs `heddle check ARGUMENTS`, and gives each error's kind and its lines in `source`."""
    result = heddle("check", "--json", "report.json", *arguments, status=status)
    assert status == 1 or result.stdout == "ok\n"
    return [
        (finding["kind"], {place["line"] for place in finding["locations"] if Path(place["file"]).name == source.name})
        for finding in json.loads((heddle.folder / "report.json").read_text())["findings"]
        if finding["severity"] == "error"
    ]


def marks_in(source: Path) -> dict[int, str]:
    """For each line with a comment `// BUG`, the word after that."""
    matches = [re.search(r"// BUG ?(\S*)", line) for line in source.read_text().splitlines()]
    return {number: match[1] for number, match in enumerate(matches, 1) if match}


@pytest.mark.parametrize("name", FAULTY)
def test_finds_the_bug_on_its_line(heddle: Heddle, name: str) -> None:
    source = BUGS / f"{name}.cu"
    errors = errors_of(heddle, source, source, status=1)
    assert any(kind == KINDS[name] and lines & marks_in(source).keys() for kind, lines in errors), errors


@pytest.mark.parametrize("name", KINDS)
def test_correct_program_has_no_error(heddle: Heddle, name: str) -> None:
    source = BUGS / f"{name}.cu"
    assert errors_of(heddle, source, "-DFIXED", source, status=0) == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, options) for name in ("memory", "races", "streams") for options in ("--threads=1", "--threads=4")],
        ("pipelines", "--threads=4"),
        ("types", "--threads=1"),
        ("host_memory", "--threads=1"),
        ("children", "--threads=2"),
        ("later_blocks", "--threads=2"),
        ("sizes", "--threads=4"),
        ("memory", "--tier=thread"),
        ("races", "--tier=thread"),
        ("races", "--shuffle=1"),
        ("races", "--shuffle=2"),
    ],
)
def test_finds_each_variant_and_nothing_else(heddle: Heddle, built: Built, name: str, options: str) -> None:
    source = BUGS / f"variants/{name}.cu"
    assert errors_of(heddle, source, options, built(source), "--", "fixed", status=0) == []

    errors = errors_of(heddle, source, options, built(source), status=1)
    marked = set(marks_in(source).items())
    assert marked - {(line, kind) for kind, lines in errors for line in lines} == set()
    assert [(kind, lines) for kind, lines in errors if not any((line, kind) in marked for line in lines)] == []


def test_a_static_kernel_in_relocatable_code_has_its_plain_name(heddle: Heddle) -> None:
    source = "static __global__ void stray(int* p) { *p = 1; }\nint main() { stray<<<1, 1>>>(nullptr); }\n"
    heddle("cc", "-rdc=true", heddle.write("x.cu", source))
    assert "kernel `stray`" in heddle("check", "./a.out", status=1).stderr


def test_shuffle_gives_an_order_for_each_seed(heddle: Heddle) -> None:
    program = heddle.compile(
        r"""
        #include <cstdio>
        __managed__ int order[32], next;
        __global__ void queue() {
          if (threadIdx.x % 32 == 0) order[atomicAdd(&next, 1)] = blockIdx.x * 4 + threadIdx.x / 32;
        }
        int main() {
          queue<<<8, 128>>>();
          cudaDeviceSynchronize();
          for (int warp : order) printf("%d ", warp);
        }
        """
    )
    first, again, other = (
        [int(word) for word in heddle("check", "--shuffle", seed, program).stdout.split()] for seed in (1, 1, 2)
    )
    assert first == again != other
    assert sorted(first) == list(range(32))
    blocks = [warp // 4 for warp in first]
    assert blocks != sorted(blocks)
    assert [warp % 4 for warp in first] != [0, 1, 2, 3] * 8


def test_explains_a_peer_access_without_permission(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        __global__ void set(int* data) { *data = 1; }
        int main(int count, char**) {
          int* data;
          cudaMalloc(&data, sizeof(int));
          cudaSetDevice(1);
          if (count > 1) cudaDeviceEnablePeerAccess(0, 0);
          set<<<1, 1>>>(data);
          cudaFree(data);
        }
        """
    )
    assert "cudaDeviceEnablePeerAccess" in heddle("check", "--devices", 2, program, status=1).stderr
    heddle("check", "--devices", 2, program, "--", "allow")


def test_a_librarys_ignored_failure_is_reported_by_its_name(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        #include <cublas_v2.h>
        int main() {
          float one = 1, *x;
          cudaMallocManaged(&x, 4 * sizeof(float));
          cublasHandle_t handle;
          cublasCreate(&handle);
          if (cublasSscal(nullptr, 1, &one, x, 1) == CUBLAS_STATUS_SUCCESS) return 3;
          cublasSgemv(handle, CUBLAS_OP_N, 2, 2, &one, x, 1, x, 1, &one, x, 1);
          cudaFree(x);
        }
        """,
        "-lcublas",
    )
    (finding,) = json.loads(heddle("check", "--json", "-", program, status=1).stdout)["findings"]
    assert finding["kind"] == "api-error"
    assert "cublasSgemv" in finding["message"]
    assert "CUBLAS_STATUS_INVALID_VALUE" in finding["locations"][0]["label"]


def test_pool_memory_that_is_used_again_still_shows_a_use_after_free(heddle: Heddle) -> None:
    source = heddle.write(
        "pool.cu",
        """
        __global__ void set(int* data) { *data = 1; }
        int main() {
          int *first, *second;
          cudaMallocAsync(&first, 4096, 0);
          cudaFreeAsync(first, 0);
          cudaMallocAsync(&second, 4096, 0);
          set<<<1, 1>>>(first);
          cudaFreeAsync(second, 0);
          cudaDeviceSynchronize();
        }
        """,
    )
    assert "error[use-after-free]" in heddle("check", source, status=1).stderr


def test_blocks_of_a_large_launch_race_only_if_their_values_differ(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        __global__ void mark(int* flags, int stride, int step) {
          if (blockIdx.x >= 64) flags[blockIdx.x * stride + threadIdx.x] = 1 + step * blockIdx.x;
        }
        int main(int count, char**) {
          int* flags;
          cudaMalloc(&flags, 4096 * 256 * sizeof(int));
          // Only a kernel that has long run without a race gets more than one worker.
          for (int launch = 0; launch < 70; ++launch) mark<<<4096, 256>>>(flags, 256, 0);
          mark<<<4096, 256>>>(flags, 0, count - 1);
          cudaFree(flags);
        }
        """
    )
    assert "warning[data-race]" in heddle("check", "--threads=8", program).stderr
    assert "error[data-race]" in heddle("check", "--threads=8", program, "--", "differ", status=1).stderr


def test_a_race_late_in_a_large_launch_is_told_alike_on_any_workers(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        __global__ void reverse(int* a, int n) {
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          a[i] = a[n - 1 - i];
        }
        int main() {
          int* a;
          cudaMallocManaged(&a, 1 << 20);
          reverse<<<1024, 256>>>(a, 1 << 18);
          cudaFree(a);
        }
        """
    )
    assert len({heddle("check", "--threads", threads, program, status=1).stderr for threads in (1, 2, 2, 4, 8)}) == 1


def test_failed_launch_is_reported_after_a_crash_unless_it_was_seen(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        #include <cstdlib>
        __global__ void idle() {}
        int main(int count, char**) {
          idle<<<1, 2048>>>();
          if (count > 1 && cudaGetLastError() != cudaSuccess) return 0;
          cudaGetLastError();
          abort();
        }
        """
    )
    assert "error[api-error]" in heddle("check", program, status=1).stderr
    heddle("check", program, "--", "look")
