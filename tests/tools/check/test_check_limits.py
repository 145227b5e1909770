"""`heddle check` never passes what it has not looked at."""

import json
from typing import Any

import pytest
from harness import Heddle

SOURCE = """
#include <csignal>
#include <cstring>
#include <sys/resource.h>
#include <unistd.h>
namespace cub { __device__ int peek(const int* tile) { return tile[threadIdx.x]; } }
__global__ void library(int* out) { __shared__ int tile[32]; out[threadIdx.x] = cub::peek(tile); }
__global__ void add(int* x, int* y) { x[threadIdx.x] = y[threadIdx.x]; }
__global__ void endless(int* x, bool runs) {
  if (runs) x[32] = 1;
  while (runs) ++x[0];
}
void limit(int resource, rlim_t bytes) { const rlimit both = {bytes, bytes}; setrlimit(resource, &both); }
int main(int, char** argv) {
  const auto is = [&](const char* word) { return strcmp(argv[1], word) == 0; };
  int *a, *b, *c;
  cudaMalloc(&a, 128); cudaMalloc(&b, 128); cudaMalloc(&c, is("memory") ? 1 << 30 : 256);
  cudaMemset(a, 0, 128); cudaMemset(b, 0, 128);
  add<<<1, 32>>>(a, b);
  if (is("crash")) *(volatile int*)8 = 1;  // CRASH
  // The kernel is compiled before the alarm is set.
  if (is("endless")) endless<<<1, 1>>>(a, false), alarm(2), endless<<<1, 1>>>(a, true);
  if (is("memory")) limit(RLIMIT_AS, 1 << 20), add<<<1, 32>>>(c, a), _exit(0);
  if (is("disk")) signal(SIGXFSZ, SIG_IGN), limit(RLIMIT_FSIZE, 0), add<<<1, 64>>>(a, b);
  if (is("library")) library<<<1, 32>>>(a);
  if (is("arrays")) add<<<1, 64>>>(a, b);
  cudaFree(a); cudaFree(b); cudaFree(c);
}
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory: pytest.TempPathFactory) -> Heddle:
    heddle = Heddle(tmp_path_factory.mktemp("limits"))
    heddle("cc", "-O2", heddle.write("thrust/x.cu", SOURCE), "-o", "scene")
    return heddle


def check(scene: Heddle, what: str, *options: str, status: int) -> tuple[dict[str, Any], str]:
    """The report, and the last line of its text."""
    result = scene("check", "--json", "-", *options, "./scene", what, status=status)
    return json.loads(result.stdout), result.stderr.splitlines()[-1]


def test_a_whole_run_is_complete(scene: Heddle) -> None:
    report, last = check(scene, "nothing", status=0)
    assert (report["complete"], report["exit_status"], report["signal"]) == (True, 0, None)
    assert last == "heddle check: no errors in 1 launch"


def test_a_crash_is_in_the_last_line_with_its_place(scene: Heddle) -> None:
    report, last = check(scene, "crash", status=139)
    assert (report["complete"], report["exit_status"], report["signal"]) == (False, 139, 11)
    line = next(number for number, text in enumerate(SOURCE.splitlines(), 1) if "CRASH" in text)
    assert last.startswith("heddle check: incomplete: the program was ended by signal 11")
    assert f"thrust/x.cu:{line}:" in last


def test_the_findings_of_a_kernel_that_never_ends_survive(scene: Heddle) -> None:
    report, last = check(scene, "endless", status=1)
    assert [each["kind"] for each in report["findings"]] == ["out-of-bounds"]
    assert "while kernel `endless` ran" in last


@pytest.mark.parametrize(("what", "cause"), [("memory", "out of memory"), ("disk", "could not be written")])
def test_giving_up_is_no_pass(scene: Heddle, what: str, cause: str) -> None:
    report, last = check(scene, what, status=2)
    assert (report["complete"], report["exit_status"]) == (False, 0)
    assert cause in report["notes"][0]
    assert "no errors" not in last


def test_a_librarys_idiom_is_hidden_by_its_function_and_counted(scene: Heddle) -> None:
    assert check(scene, "library", status=0)[0]["hidden"] == 1
    assert check(scene, "library", "--show-libraries", status=1)[0]["hidden"] == 0


def test_arrays_of_one_line_keep_their_names(scene: Heddle) -> None:
    messages = sorted(each["message"] for each in check(scene, "arrays", status=1)[0]["findings"])
    assert messages == ["kernel `add` reads past the end of `b`", "kernel `add` writes past the end of `a`"]
