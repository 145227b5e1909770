"""Python programs under `heddle run` and the tools, and the pytest fixture.

numba-cuda and PyCUDA need environments of their own. HEDDLE_TEST_NUMBA_CUDA and HEDDLE_TEST_PYCUDA name their Pythons.
"""

import json
import os
import sys
from typing import Any

import pytest
from harness import Completed, Heddle

PACKAGE = {"PYTHONPATH": Heddle.toolkit / "python"}

NUMBA = """
import sys
import numpy as np
from numba import cuda, float32

@cuda.jit
def twice(numbers, n, table):
    i = cuda.grid(1)
    if i < n:  # guard
        table[i, 1] = 2 * numbers[i]

@cuda.jit
def multiply(a, b, c):
    left = cuda.shared.array((4, 4), float32)
    right = cuda.shared.array((4, 4), float32)
    x, y = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for step in range(cuda.gridDim.x):
        left[ty, tx] = a[y, tx + step * 4]  # fill
        right[ty, tx] = b[ty + step * 4, x]
        cuda.syncthreads()
        for k in range(4):
            total += left[ty, k] * right[k, tx]  # use
        if CAREFUL:
            cuda.syncthreads()
    c[y, x] = total

CAREFUL = "careless" not in sys.argv
table = np.zeros((5, 2), order="F")
twice[3, 2](np.array([3, 1, 4, 1, 5]), 5, table)
a = np.arange(64, dtype=np.float32).reshape(8, 8)
c = np.zeros_like(a)
multiply[(2, 2), (4, 4)](a, a, c)
print(table[:, 1], (c == a @ a).all())
print([line for line in open("/proc/self/maps") if "/usr/local/cuda" in line])
"""

GRID_SYNC = """
import numpy as np
from numba import cuda

@cuda.jit
def mirror(rows):
    i = cuda.grid(1)
    for row in range(1, rows.shape[0]):
        rows[row, i] = rows[row - 1, rows.shape[1] - 1 - i] + 1
        cuda.cg.this_grid().sync()

rows = np.tile(np.arange(320), (4, 1))
mirror[5, 64](rows)
print((rows[3] == rows[0, ::-1] + 3).all())
"""

KERNEL = '''
SOURCE = """
extern "C" __global__ void count(int* out) {
  out[threadIdx.x] = threadIdx.x;  // store
}
"""
'''

BINDINGS = (
    KERNEL
    + """
import numpy as np
from cuda.bindings import driver, nvrtc, runtime

def ok(result):
    assert result[0] == 0, result
    return result[-1]

program = ok(nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"count.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=sm_90"]))
cubin = b" " * ok(nvrtc.nvrtcGetCUBINSize(program))
ok(nvrtc.nvrtcGetCUBIN(program, cubin))
ok(driver.cuInit(0))
ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(0))))
kernel = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(cubin)), b"count"))
memory = ok(driver.cuMemAlloc(12))
address = np.array([int(memory)], np.uint64)
ok(driver.cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, 0, np.array([address.ctypes.data], np.uint64), 0))
out = np.zeros(3, np.int32)
ok(driver.cuMemcpyDtoH(out, memory, 12))
print(out)
"""
)

PYCUDA = (
    KERNEL
    + """
import numpy as np
import pycuda.autoinit
from pycuda import compiler, driver

out = np.zeros(3, np.int32)
compiler.SourceModule(SOURCE, cache_dir=False).get_function("count")(driver.Out(out), block=(4, 1, 1))
print(out)
"""
)

USERS_TESTS = (
    KERNEL
    + """
import heddle, numpy as np, pytest

count = heddle.compile(SOURCE).count

def test_fits(heddle_check):
    count[1, 3](np.zeros(3, np.int32))

def test_overruns(heddle_check):
    count[1, 4](np.zeros(3, np.int32))

@pytest.mark.heddle_check(skip=["out-of-bounds"])
def test_excused():
    count[1, 4](np.zeros(3, np.int32))

def test_unwatched():
    count[1, 4](np.zeros(3, np.int32))
"""
)


def python_with(library: str) -> str:
    variable = f"HEDDLE_TEST_{library.upper().replace('-', '_')}"
    if library in ("numba", "cuda-bindings"):
        return sys.executable
    return os.environ.get(variable) or pytest.skip(f"{variable} does not name a Python that has {library}")


def run(heddle: Heddle, library: str, script: str, *words: str, after: str = "", status: int = 0) -> Completed:
    heddle.write("script.py", script)
    return heddle(*words, "script.py", "--", after, env={"HEDDLE_PYTHON": python_with(library)}, status=status)


def line_of(script: str, text: str) -> int:
    return script[: script.index(text)].count("\n") + 1


def report_of(heddle: Heddle) -> Any:
    return json.loads((heddle.folder / "report.json").read_text())


@pytest.mark.parametrize("library", ["numba", "numba-cuda"])
class TestNumba:
    def test_runs_unchanged_and_is_traced_by_its_own_names(self, heddle: Heddle, library: str) -> None:
        result = run(heddle, library, NUMBA, "trace", "--json", "report.json")
        assert result.stdout == "[ 6.  2.  8.  2. 10.] True\n[]\n"
        twice, multiply = report_of(heddle)["launches"]
        assert (twice["kernel"], twice["threads"][5]["guard_line"]) == ("twice", line_of(NUMBA, "# guard"))
        assert [(each["element"], each["value"]) for each in twice["threads"][2]["accesses"]] == [
            ("numbers[2]", "4"),
            ("table[2, 1]", "8"),
        ]
        assert [array["name"] for array in multiply["arrays"]] == ["a", "b", "c", "left", "right"]

    def test_a_missing_barrier_is_found_at_its_python_lines(self, heddle: Heddle, library: str) -> None:
        run(heddle, library, NUMBA, "check", "--json", "report.json", after="careless", status=1)
        findings = [finding for finding in report_of(heddle)["findings"] if finding["severity"] == "error"]
        assert {(finding["kind"], finding["kernel"]) for finding in findings} == {("data-race", "multiply")}
        places = {(at["file"], at["line"]) for finding in findings for at in finding["locations"]}
        assert {("script.py", line_of(NUMBA, "# fill")), ("script.py", line_of(NUMBA, "# use"))} <= places

    def test_a_grid_waits_for_all_its_blocks(self, heddle: Heddle, library: str) -> None:
        assert run(heddle, library, GRID_SYNC, "run").stdout == "True\n"

    def test_is_profiled(self, heddle: Heddle, library: str) -> None:
        run(heddle, library, NUMBA, "profile", "--json", "report.json")
        launches = report_of(heddle)["launches"]
        assert [(each["kernel"], each["global_store_requests"]) for each in launches] == [("twice", 3), ("multiply", 4)]


@pytest.mark.parametrize(
    ("library", "script"), [("cuda-bindings", BINDINGS), ("pycuda", PYCUDA)], ids=["bindings", "pycuda"]
)
def test_a_finding_in_a_string_points_into_the_script(heddle: Heddle, library: str, script: str) -> None:
    assert run(heddle, library, script, "check", "--json", "report.json", status=1).stdout == "[0 1 2]\n"
    [finding] = report_of(heddle)["findings"]
    first = finding["locations"][0]
    assert (finding["kind"], first["file"], first["line"]) == (
        "out-of-bounds",
        "script.py",
        line_of(script, "// store"),
    )
    assert "`if (i < n)`" in finding["help"]


def test_a_module_with_the_static_runtime_is_named(heddle: Heddle) -> None:
    script = "from cuda.bindings import runtime\nprint(runtime.cudaGetDeviceCount()[0] != 0)"
    result = run(heddle, "cuda-bindings", script, "run")
    assert result.stdout == "True\n"
    assert "the Python module cuda/bindings/" in result.stderr
    assert "holds NVIDIA's static runtime" in result.stderr


def test_nvidias_compiler_is_not_taken_for_a_static_runtime(heddle: Heddle) -> None:
    script = """
from numba import cuda
from numba.cuda.cudadrv import nvrtc
cuda.current_context()
print(b"twice" in nvrtc.compile("__device__ int twice(int x) { return 2 * x; }", "twice.cu", (9, 0))[0].code)
"""
    result = run(heddle, "numba-cuda", script, "run")
    assert (result.stdout, result.stderr) == ("True\n", "")


def test_a_script_keeps_its_arguments_status_and_sitecustomize(heddle: Heddle) -> None:
    heddle.write("site/sitecustomize.py", "print('mine')")
    heddle.write("script.py", "import sys\nprint(sys.argv, 'numpy' in sys.modules)\nsys.exit(7)")
    variables = {"HEDDLE_PYTHON": sys.executable, "PYTHONPATH": heddle.folder / "site"}
    result = heddle("run", "script.py", "--", "-x", env=variables, status=7)
    assert result.stdout == "mine\n['script.py', '-x'] False\n"
    assert "No such file" in heddle("run", "absent.py", status=2).stderr
    assert "is a Python script" in heddle("run", "-DN=1", "script.py", status=2).stderr
    assert "HEDDLE_PYTHON is" in heddle("run", "script.py", env={"HEDDLE_PYTHON": "/absent"}, status=2).stderr


def test_the_fixture_fails_the_test_that_has_the_bug(heddle: Heddle) -> None:
    heddle.write("test_count.py", USERS_TESTS)
    output = heddle.execute(sys.executable, "-m", "pytest", "-p", "heddle.pytest_plugin", env=PACKAGE, status=1).stdout
    assert "FAILED test_count.py::test_overruns" in output
    assert f"test_count.py:{line_of(USERS_TESTS, '// store')}" in output
    assert "1 failed, 3 passed" in output


INTERRUPTED = """
import os, signal, threading
import heddle
import numpy as np
from numba import cuda

def define():
    @cuda.jit
    def spin(a, step):
        i = cuda.threadIdx.x
        while i < 64: a[i] = a[i] * 0.5 + 1; i += step
    return spin

spin = define()
spin[1, 32](np.zeros(64), 32)
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    spin[1, 32](np.zeros(64), 0)
except KeyboardInterrupt:
    heddle.reset()
a = np.zeros(64)
define()[1, 32](a, 32)
print(a.sum())
"""


@pytest.mark.parametrize("tier", ["warp", "thread"])
def test_an_interrupt_stops_an_endless_kernel_at_its_line(heddle: Heddle, tier: str) -> None:
    result = heddle("run", "--tier", tier, sys.executable, "--", heddle.write("spin.py", INTERRUPTED))
    assert result.stdout == "64.0\n"
    assert "spends its time at spin.py:11" in result.stderr
