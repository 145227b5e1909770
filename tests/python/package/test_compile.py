"""heddle.compile, its arguments, and the tools around its launches."""

import inspect
import os
from pathlib import Path
from typing import Any

import heddle
import numpy as np
import pytest

SOURCE_LINE = inspect.getlineno(inspect.currentframe()) + 1  # type: ignore[arg-type]
SOURCE = r"""
#include <cuda_fp16.h>
struct Affine { float scale, shift; };
__global__ void apply(const float* __restrict__ in, float out[], int n, Affine by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * by.scale + by.shift;  // the store
}
extern "C" __global__ void __launch_bounds__(64) sum(double* total, size_t n, bool flag, __half h, unsigned char c) {
  *total = n + flag + static_cast<double>(static_cast<float>(h)) + c;
}
namespace blas {
template <class T>
__global__ void scale(T* x, T by) { x[threadIdx.x] *= by; }
}
__global__ void reverse(int* x) {
  extern __shared__ int staged[];
  int i = threadIdx.y * blockDim.x + threadIdx.x, n = blockDim.x * blockDim.y;
  staged[i] = x[i];
  __syncthreads();
  x[i] = staged[n - 1 - i];
}
__global__ void twin(int* x) { *x = 1; }
__global__ void twin(float* x) { *x = 2; printf("twin\n"); }
"""
DOUBLING = np.array((2, 1), "f4,f4")


@pytest.fixture(scope="module")
def module() -> heddle.Module:
    return heddle.compile(SOURCE, instantiate=["blas::scale<double>"])


def line_of(text: str) -> int:
    return SOURCE_LINE + SOURCE[: SOURCE.index(text)].count("\n")


def test_arrays_go_in_and_come_back(module: heddle.Module) -> None:
    values, results = np.arange(5, dtype=np.float32), np.zeros(5, np.float32)
    values.flags.writeable = False
    module.apply[3, 2](values, results, 5, DOUBLING)
    assert results.tolist() == [1, 3, 5, 7, 9]
    module.apply[3, 2](results, results, 5, DOUBLING)
    assert results.tolist() == [3, 7, 11, 15, 19]


def test_device_arrays_stay_between_launches(module: heddle.Module) -> None:
    array = heddle.to_device(np.ones((2, 3)))
    for _ in range(3):
        module["blas::scale<double>"][1, 6](array, 2)
    assert array.to_host().tolist() == [[8] * 3] * 2
    assert heddle.device_array(0, np.int32).to_host().shape == (0,)


def test_scalars_take_the_declared_types(module: heddle.Module) -> None:
    total = np.zeros(1)
    module.sum[1, 1](total, 2**40, True, 0.5, 200)
    assert total[0] == 2**40 + 201.5


def test_blocks_of_two_axes_with_much_dynamic_shared_memory(module: heddle.Module) -> None:
    values = np.arange(12, dtype=np.int32).reshape(3, 4)
    module.reverse[1, (4, 3), 100_000](values)
    assert values.ravel().tolist() == list(range(11, -1, -1))
    assert [module.reverse.blocks_per_multiprocessor(256, shared) for shared in (0, 100_000)] == [8, 2]


def test_overloads_are_told_apart_by_their_types(module: heddle.Module, capfd: pytest.CaptureFixture[str]) -> None:
    value = np.zeros(1, np.float32)
    module["twin(float*)"][1, 1](value)
    assert (value[0], capfd.readouterr().out) == (2, "twin\n")
    with pytest.raises(AttributeError, match=r"several kernels are called twin.*twin\(int\* x\)"):
        _ = module.twin
    with pytest.raises(KeyError, match=r"no kernel is called add.*reverse\(int\* x\)"):
        module["add"]


FLOATS = np.zeros(8, np.float32)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((FLOATS, FLOATS, 4), TypeError, "takes 4 arguments, but was given 3"),
        ((np.zeros(8), FLOATS, 4, DOUBLING), TypeError, r"`float const\* in`.*float32, but was given one of float64"),
        (([1.0], FLOATS, 4, DOUBLING), TypeError, "needs a NumPy array or a device array, but was given list"),
        ((FLOATS[::2], FLOATS.copy(), 4, DOUBLING), ValueError, "ascontiguousarray"),
        ((FLOATS[1:], FLOATS, 4, DOUBLING), ValueError, "partly overlaps"),
        ((FLOATS, np.frombuffer(bytes(32), np.float32), 4, DOUBLING), ValueError, "read-only"),
        ((FLOATS, FLOATS, 4.5, DOUBLING), TypeError, "`int n` of apply needs an integer, but was given float"),
        ((FLOATS, FLOATS, 2**31, DOUBLING), OverflowError, "cannot hold 2147483648"),
        ((FLOATS, FLOATS, 4, 2.0), TypeError, "record of 8 bytes"),
    ],
)
def test_a_wrong_argument_is_named(module: heddle.Module, arguments: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        module.apply[1, 4](*arguments)


def test_a_wrong_launch_is_explained(module: heddle.Module) -> None:
    with pytest.raises(TypeError, match=r"reverse\[blocks, threads\]"):
        module.reverse(FLOATS)
    with pytest.raises(TypeError, match=r"whole numbers, not as 2\.5"):
        module.reverse[5 / 2, 2]  # type: ignore[index]
    with pytest.raises(ValueError, match="positive"):
        module.reverse[0, 2]
    with pytest.raises(heddle.CudaError, match="at most 64"):
        module.sum[1, 65](np.zeros(1), 0, False, 0, 0)


def test_a_compile_error_points_into_this_file() -> None:
    line = inspect.getlineno(inspect.currentframe())  # type: ignore[arg-type]
    template = """\
        __global__ void fill(int* x) {
          *x = %s;
        }
    """
    with pytest.raises(heddle.CompileError, match=rf"test_compile.py:{line + 3}:\d+: error.*'missing'"):
        heddle.compile(template % "missing")


def test_a_file_finds_its_headers_and_takes_options(tmp_path: Path) -> None:
    (tmp_path / "value.h").write_text("#define VALUE (BASE + 2)\n")
    (tmp_path / "fill.cu").write_text('#include "value.h"\n__global__ void fill(int* x) { *x = VALUE; }\n')
    value = np.zeros(1, np.int32)
    heddle.compile(tmp_path / "fill.cu", options=["-DBASE=40"]).fill[1, 1](value)
    assert value[0] == 42


def test_the_tools_take_turns_in_one_process(module: heddle.Module) -> None:
    before = dict(os.environ)
    values, results = heddle.to_device(np.ones(5, np.float32)), np.zeros(5, np.float32)
    with heddle.check(show=False) as clean:
        module.apply[3, 2](values, results, 5, DOUBLING)
        with pytest.raises(heddle.HeddleError, match="once its `with` block has ended"):
            _ = clean.findings
    with heddle.trace(show=False) as traced:
        module.apply[3, 2](values, results, 5, DOUBLING)
    with heddle.profile(show=False) as profiled:
        module.apply[1, 32](values, results, 5, DOUBLING)
    with heddle.check(show=False) as faulty:
        module.apply[3, 2](np.ones(6, np.float32), results, 6, DOUBLING)

    assert [(finding.kind, finding.severity) for finding in clean.findings] == [("block-size", "warning")]
    assert [thread["guard_line"] for thread in traced.launches[0]["threads"]] == [0] * 5 + [line_of("// the store")]
    assert "out[4] = 3" in str(traced)
    assert [launch["global_store_sectors"] for launch in profiled.launches] == [1]
    [finding] = faulty.errors
    assert (finding.kind, finding.kernel) == ("out-of-bounds", "apply")
    assert {Path(location.file).name for location in finding.locations} == {"test_compile.py"}
    assert finding.locations[0].line == line_of("// the store")
    assert dict(os.environ) == before
