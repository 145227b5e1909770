"""NVRTC, through the library that programs load."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from unittest import mock

import pytest
from harness import TOOLKIT, clean_environment

SUCCESS, INVALID_OPTION, COMPILATION = 0, 5, 6
PLAIN = "__global__ void k() {}"


@dataclass
class Compiled:
    status: int
    log: str
    cubin_size: int


@pytest.fixture(autouse=True)
def environment() -> Iterator[None]:
    with mock.patch.dict("os.environ", clean_environment() | {"NVCC_APPEND_FLAGS": "-DLEAK"}, clear=True):
        yield


def compiled(source: str, *options: str, headers: dict[str, str] | None = None) -> Compiled:
    def strings(texts: object) -> object:
        return (ctypes.c_char_p * len(texts))(*(text.encode() for text in texts))  # type: ignore[arg-type, attr-defined]

    nvrtc = ctypes.CDLL(str(TOOLKIT / "lib64/libnvrtc.so"))
    headers = headers or {}
    program, log, size = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 20), ctypes.c_size_t()
    texts, names = strings(headers.values()), strings(headers)
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"k.cu", len(headers), texts, names) == 0
    status = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
    assert nvrtc.nvrtcGetProgramLog(program, log) == nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size)) == 0
    return Compiled(status, log.value.decode(), size.value)


def test_a_source_may_define_what_the_standard_headers_do() -> None:
    source = """
    #if !defined(__CUDACC_RTC__) || defined(LEAK) || defined(INT_MAX) || defined(M_PI)
    #error macros
    #endif
    #include <cooperative_groups/reduce.h>
    #include <cuda_fp8.h>
    #include <cuda_pipeline.h>
    #include <curand_kernel.h>
    #include <mma.h>
    typedef long long int64_t;
    struct FILE { int index, time; };
    __device__ const float INFINITY = 1e30F;
    namespace std {
    template <class A, class B> struct is_same { static const bool value = false; };
    template <class A> struct is_same<A, A> { static const bool value = true; };
    using ::sqrt;
    }
    static_assert(std::is_same<decltype(std::sqrt(1.F) + pow(1.F, 2) + abs(1.F)), float>::value, "");
    static_assert(std::is_same<decltype(sqrt(1) + pow(1.F, 2.0)), double>::value, "");
    __global__ void k(int64_t* p, float x) {
      assert(!isnan(x));
      FILE* file = new FILE[2];
      for (int i : {1, 2}) new (file) FILE{std::move(i), std::forward<int>(3)};
      *p = file->time + fmax(x, INFINITY) + clock_t();
      delete[] file;
    }
    """
    result = compiled(source, "--std=c++11")
    assert (result.status, result.log) == (SUCCESS, "")


def test_a_source_may_include_the_standard_headers_too() -> None:
    source = """
    #include <math.h>
    #include <cassert>
    #include <cstdint>
    #include <cuda/std/atomic>
    #include <cub/block/block_reduce.cuh>
    #include <new>
    #include <utility>
    __global__ void k(float* p, int64_t n) {
      *p = sqrt(*p) + std::pow(*p, 2) + pow(*p, 2.F) + abs(*p) + isnan(*p) + std::move(n) +
           std::forward<int>(1) + *new int();
      *p = cub::BlockReduce<float, 64>().Sum(*p);
    }
    """
    result = compiled(source, "-arch", "sm_80")
    assert (result.status, result.log) == (SUCCESS, "")
    assert result.cubin_size > 0


def test_what_has_no_qualifier_is_the_devices_only_on_request() -> None:
    source = "int count;\nint next() { return ++count; }\n__global__ void k(int* p) { *p = next(); }"
    assert compiled(source, "-default-device").status == SUCCESS
    assert "k.cu:2:5: error: NVRTC compiles no host function" in compiled(source).log


def test_a_header_in_memory_may_have_any_name() -> None:
    names = ["sub/a.h", "/absent/b.h", "../../c.h", "stdint.h"]
    source = "".join(f'#include "{name}"\n' for name in names) + "static_assert(h0 + h1 + h2 + h3 == 4);"
    result = compiled(source, headers={name: f"enum {{ h{i} = 1 }};" for i, name in enumerate(names)})
    assert (result.status, result.log, result.cubin_size) == (SUCCESS, "", 0)


def test_the_options_are_nvrtcs() -> None:
    own = ["--modify-stack-limit=false", "--version-ident=true", "--fdevice-syntax-only", "-pch", "-I", "a", "-I b"]
    assert compiled(PLAIN, *own).status == SUCCESS
    for option in ("-O3", "-Wall", "-o=x", "k.cu", ""):
        assert compiled(PLAIN, option).status == INVALID_OPTION
    assert compiled("__global__ void k() { int unused; }", "--warning-as-error=all-warnings").status == COMPILATION
