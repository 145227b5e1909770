"""`heddle cc`: nvcc's command line, its stages, and the ways of linking."""

import re
import sys
from pathlib import Path

import pytest
from harness import Heddle

HELLO = """
__global__ void hello() { printf("hello from %d\\n", threadIdx.x); }
int main() {
  hello<<<1, 2>>>();
  return cudaDeviceSynchronize();
}
"""
GREETING = "hello from 0\nhello from 1\n"


def ptx_of(heddle: Heddle, source: str, *flags: str) -> str:
    heddle("cc", "-ptx", heddle.write("k.cu", source), *flags)
    return (heddle.folder / "k.ptx").read_text()


def test_keep_leaves_each_stage_and_dryrun_only_prints_them(heddle: Heddle) -> None:
    heddle.write("x.cu", HELLO)
    stages = heddle("cc", "--dryrun", "x.cu").stderr
    assert re.search(r"--cuda-device-only.*heddle-lower fast.*--cuda-host-only.*-lcudart_static", stages, re.DOTALL)
    assert [path.name for path in heddle.folder.iterdir()] == ["x.cu"]
    heddle("cc", "--keep", "x.cu")
    assert {"x.compute_75.ptx", "x.fatbin", "x.cu.o", "a.out"} <= {path.name for path in heddle.folder.iterdir()}
    assert heddle.execute("./a.out").stdout == GREETING


def test_each_distinct_architecture_gets_one_image(heddle: Heddle) -> None:
    heddle.write("x.cu", HELLO)
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (13, 30, 90, "120a")]
    heddle("cc", "-fatbin", "x.cu", *targets)
    assert re.findall(r"\.target (\w+)", heddle("dump", "x.fatbin").stdout) == ["sm_35", "sm_90", "sm_120a"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.cu"], "absent.cu: No such file"),
        (["x.cu", "-arch=sm_77"], "Unsupported gpu architecture 'sm_77'"),
        (["x.cu", "--frobnicate"], "Unknown option '--frobnicate'"),
        (["x.cu", "-o", "x.cu"], "would overwrite"),
        (["typo.cu"], "typo.cu:2:3: error: use of undeclared identifier 'oops'"),
        (["network.cu"], "heddle does not provide cuDNN"),
        (["open.cu"], "open.cu:2: undefined reference to 'elsewhere()' in device code"),
    ],
)
def test_failures_name_their_cause_once(heddle: Heddle, arguments: list[str], message: str) -> None:
    heddle.write("x.cu", HELLO)
    heddle.write("typo.cu", "__global__ void k() {\n  oops;\n}\n")
    heddle.write("network.cu", "#include <cudnn.h>\n")
    heddle.write("open.cu", "__device__ void elsewhere();\n__global__ void k() { elsewhere(); }\n")
    assert heddle("cc", *arguments, status=2).stderr.count(message) == 1


NVRTC_LOG = """
import sys
from ctypes import *
nvrtc, program, log = CDLL(sys.argv[1]), c_void_p(), create_string_buffer(1 << 16)
assert nvrtc.nvrtcCreateProgram(byref(program), open("k.cu", "rb").read(), b"k.cu", 0, None, None) == 0
assert nvrtc.nvrtcCompileProgram(program, 0, None) == 6 and nvrtc.nvrtcGetProgramLog(program, log) == 0
print(log.value.decode())
"""
SHARED = """__device__ __noinline__ char more(int i) {{ __shared__ char rest[{}]; return ++rest[i]; }}
__global__ void k(char* p) {{ __shared__ char tile[40 << 10]; tile[p[0]] = more(p[1]); p[2] = tile[p[3]]; }}
__global__ void other(char* p) {{ __shared__ char own[40 << 10]; own[p[0]] = 1; p[1] = own[p[2]]; }}
"""
CONSTANT = "__constant__ char a[32 << 10], b[{}];\n__global__ void k(char* p) {{ *p = a[*p] + b[*p]; }}\n"


@pytest.mark.parametrize(
    ("source", "most", "message"),
    [
        (SHARED, 8 << 10, "k.cu:2: kernel 'k(char*)' uses 49153 bytes of static shared memory, and a GPU allows 49152"),
        (CONSTANT, 32 << 10, "has 65537 bytes of constant memory, and a GPU allows 65536; the largest variable is 'b'"),
    ],
    ids=["shared", "constant"],
)
def test_memory_past_a_gpus_limit_is_refused(heddle: Heddle, source: str, most: int, message: str) -> None:
    assert ".entry" in ptx_of(heddle, source.format(most))
    assert message in heddle("cc", "-c", heddle.write("k.cu", source.format(most + 1)), status=2).stderr
    assert message in heddle.execute(sys.executable, "-c", NVRTC_LOG, heddle.toolkit / "lib64/libnvrtc.so").stdout


def test_sm_90a_has_more_static_shared_memory(heddle: Heddle) -> None:
    assert ".entry" in ptx_of(heddle, SHARED.format(100 << 10), "-arch=sm_90a")


def test_only_a_visible_name_must_be_ascii(heddle: Heddle) -> None:
    for source, message in [
        ("\n__global__ void größe() {}", "k.cu:2: the name 'größe()' has a letter outside ASCII"),
        ("__constant__ int é;\n__global__ void k(int* p) { *p = é; }", "k.cu:2: the name 'é' has a letter outside"),
    ]:
        assert message in heddle("cc", "-c", heddle.write("k.cu", source), status=2).stderr
    source = """
    __device__ __noinline__ int é(int è) { __shared__ int à, ü; à = è; ü = 1; return à + ü; }
    __device__ __noinline__ int ê(int n) { return 2 * n; }
    __global__ void k(int n) { printf("%d", é(n) + ê(n)); }
    int main() { k<<<1, 1>>>(2); return cudaDeviceSynchronize(); }
    """
    assert heddle("run", heddle.write("k.cu", source)).stdout == heddle("check", "k.cu").stdout == "7"


def test_dependencies_cover_both_sides(heddle: Heddle) -> None:
    heddle.write("on device.h", "")
    heddle.write("host.h", "")
    heddle.write(
        "x.cu", '#ifdef __CUDA_ARCH__\n#include "on device.h"\nint device;\n#else\n#include "host.h"\n#endif\n'
    )
    heddle("cc", "-c", "-MMD", "-MP", "x.cu")
    for rule in ((heddle.folder / "x.d").read_text(), heddle("cc", "-MM", "x.cu").stdout):
        assert rule.startswith("x.o :")
        assert "on\\ device.h" in rule
        assert "host.h" in rule
    assert "int device;" in heddle("cc", "-E", "x.cu").stdout


def test_static_variables_keep_their_plain_names_for_the_driver_api(heddle: Heddle) -> None:
    text = ptx_of(heddle, "static __constant__ int in;\nstatic __device__ int out;\n__global__ void k() { out = in; }")
    assert re.search(r"ld\.const.*\[in\].*st\.global.*\[out\]", text, re.DOTALL)


def test_vector_copies_stay_whole_and_fast_math_is_approximate(heddle: Heddle) -> None:
    source = """
    __global__ void copy(float4* to, const float4* from) { to[threadIdx.x] = from[threadIdx.x]; }
    __global__ void divide(float* x) { x[0] = x[1] / x[2]; x[3] = sinf(x[3]); }
    """
    exact = ptx_of(heddle, source)
    assert re.findall(r"(?:ld|st)\.global\.v\d", exact) == ["ld.global.v4", "st.global.v4"]
    assert "div.rn.f32" in exact
    assert {"div.approx.ftz.f32", "sin.approx"} <= set(
        re.findall(r"div\.\S+|sin\.approx", ptx_of(heddle, source, "--use_fast_math"))
    )


@pytest.mark.parametrize("flags", [[], ["-G"]])
def test_literal_image_keeps_dead_accesses_and_names_locals(heddle: Heddle, flags: list[str]) -> None:
    heddle.write("x.cu", "__global__ void k(int i) {\n  int digits[4];\n  digits[i] = 1;\n}\n")
    heddle("cc", "-fatbin", "x.cu", *flags)
    fast, literal = heddle("dump", "x.fatbin").stdout, heddle("dump", "--literal", "x.fatbin").stdout
    assert "st." not in fast
    assert ".debug_info" not in fast + literal
    assert "__heddle_local" in literal
    assert re.search(r"local \d+: digits at x.cu:2", literal)


def write_relocatable_project(heddle: Heddle) -> None:
    heddle.write(
        "scale.cu",
        """
        __managed__ int factor = 3;
        __device__ int scale(int x) { return x * factor; }
        static __global__ void own() { printf("scale's own\\n"); }
        void launchOwn() { own<<<1, 1>>>(); }
        """,
    )
    heddle.write(
        "main.cu",
        """
        extern __managed__ int factor;
        __device__ int scale(int x);
        void launchOwn();
        static __device__ int seed;
        static __global__ void own() { printf("%d\\n", scale(seed)); }
        int main() {
          const int seven = 7;
          cudaMemcpyToSymbol(seed, &seven, sizeof seven);
          factor *= 2;
          own<<<1, 1>>>();
          launchOwn();
          return cudaDeviceSynchronize();
        }
        """,
    )


@pytest.mark.parametrize("flag", ["-DNDEBUG", "-UNDEBUG"])
def test_libraries_may_declare_assert_for_both_sides(heddle: Heddle, flag: str) -> None:
    source = """
    #include <cuda/std/array>
    extern "C" __host__ __device__ void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;
    __host__ __device__ void fail() { __assert_fail("wanted", "x.cu", 1, "fail"); }
    __global__ void kernel() { fail(); }
    int main() {
      kernel<<<1, 1>>>();
      return cudaDeviceSynchronize() != cudaErrorAssert;
    }
    """
    heddle("cc", flag, heddle.write("x.cu", source))
    assert "Assertion `wanted` failed" in heddle.execute("./a.out").stderr


def test_the_standard_librarys_assertions_fire_in_kernels(heddle: Heddle) -> None:
    source = """
    #include <array>
    __global__ void kernel(int index) { printf("%d", std::array<int, 2>{}[index]); }
    int main() {
      kernel<<<1, 1>>>(2);
      return cudaDeviceSynchronize() != cudaErrorAssert;
    }
    """
    heddle("cc", "-D_GLIBCXX_ASSERTIONS", "--expt-relaxed-constexpr", heddle.write("x.cu", source))
    assert "size()` failed" in heddle.execute("./a.out").stderr


def test_host_coverage_is_written(heddle: Heddle) -> None:
    heddle("cc", "-Xcompiler", "--coverage", "-c", heddle.write("x.cu", HELLO))
    heddle("cc", "-Xcompiler", "--coverage", "x.o")
    assert heddle.execute("./a.out").stdout == GREETING
    assert sorted(path.suffix for path in heddle.folder.glob("x*.gc*")) == [".gcda", ".gcno"]


def test_relocatable_code_links_through_a_static_library(heddle: Heddle) -> None:
    write_relocatable_project(heddle)
    heddle("cc", "-lib", "-rdc=true", "scale.cu", "-o", "libscale.a")
    heddle("cc", "-dc", "main.cu")
    assert "undefined reference to 'scale(int)'" in heddle("cc", "main.o", status=2).stderr
    heddle("cc", "main.o", "-L.", "-lscale", "-o", "direct")
    heddle("cc", "-dlink", "main.o", "libscale.a", "-o", "linked.o")
    heddle.execute(
        "g++", "main.o", "linked.o", "libscale.a", heddle.toolkit / "lib64/libcudart_static.a", "-o", "by_gcc"
    )
    for program in ("./direct", "./by_gcc"):
        assert heddle.execute(program).stdout == "42\nscale's own\n"


def test_shared_library_with_openmp_and_c_and_cxx_files(heddle: Heddle) -> None:
    heddle.write("three.c", "int three(void) { int class = 3; return class; }\n")
    heddle.write(
        "team.cu",
        """
        #include <omp.h>
        #include <string>
        extern "C" int three();
        __global__ void show(int count) { printf("%d threads\\n", count); }
        std::string team() {
          int count = 0;
        #pragma omp parallel num_threads(three()) reduction(+ : count)
          count += omp_in_parallel();
          show<<<1, 1>>>(count);
          return cudaGetErrorName(cudaDeviceSynchronize());
        }
        """,
    )
    heddle.write("main.cpp", "#include <string>\nstd::string team();\nint main() { return team() != NAME; }\n")
    heddle.write("flags", "-shared -Xcompiler -fPIC,-fopenmp,-fno-tree-loop-distribute-patterns -cudart shared")
    heddle("cc", "--options-file", "flags", "team.cu", "three.c", "-o", "libteam.so")
    heddle("cc", "main.cpp", '-DNAME="cudaSuccess"', "-L.", "-lteam", "-Xlinker", "-rpath,$ORIGIN", "-cudart=none")
    assert heddle.execute("./a.out").stdout == "3 threads\n"


def test_libraries_are_made_afresh_and_objects_link_into_one(heddle: Heddle) -> None:
    for name, value in ("old", 1), ("new", 2):
        heddle(
            "cc", "-lib", heddle.write(f"{name}.c", f"int f(void) {{ return {value}; }}"), "-o", "libf.a", "-arbin=ar"
        )
    heddle("cc", "-r", heddle.write("main.c", "int f(void);\nint main(void) { return f(); }"), "libf.a", "-o", "all.o")
    heddle("cc", "all.o")
    heddle.execute("./a.out", status=2)
    heddle("cc", "all.o", "-clean")
    assert not (heddle.folder / "a.out").exists()


def test_native_is_the_device_that_programs_will_get(heddle: Heddle) -> None:
    heddle("cc", "-ptx", "-arch=native", heddle.write("x.cu", HELLO), env={"HEDDLE_MODEL": "a100"})
    assert ".target sm_80" in (heddle.folder / "x.ptx").read_text()


def test_resource_usage_is_printed_without_ptxas(heddle: Heddle) -> None:
    source = "__global__ void k(int* p) { __shared__ int s[9]; int a[5] = {}; a[s[*p]++] = 1; *p = a[p[1]]; }"
    heddle.write("own/bin/ptxas", "#!/bin/sh\necho stand-in\n").chmod(0o755)
    heddle.write("own/bin/heddle-lower", "")
    report = heddle("cc", "-ptx", "-Xptxas", "-v", heddle.write("k.cu", source), env={"PATH": "own/bin"}).stderr
    assert "'_Z1kPi' for 'sm_75'\n    20 bytes stack frame, 36 bytes smem" in report


def test_ftz_reaches_intrinsics_and_the_math_library(heddle: Heddle) -> None:
    source = """
    __global__ void k(float t, float one) {
      printf("%g %g %d %g ", __fadd_rz(t, t), __fsqrt_rn(t), __float2int_ru(t), __logf(t));
      printf("%g %g %g %g %g %g", logf(t), log2f(t), expf(-100 * one), rsqrtf(t), ldexpf(t, 100), powf(t, one / 2));
    }
    int main() { k<<<1, 1>>>(0x1p-140F, 1); return cudaDeviceSynchronize(); }
    """
    assert heddle("run", heddle.write("k.cu", source), "-ftz=true").stdout == "0 0 0 -inf -inf -inf 0 inf 0 0"


def test_encodings_and_odd_paths(heddle: Heddle) -> None:
    folder = 'a b/it\'s "中文" $#,'
    heddle.write(f"{folder}/gbk.h", "// 向量加法\r\n".encode("gbk") + "/* café */\r\n".encode("latin-1"))
    text = '\ufeff#include "gbk.h"\n' + HELLO.replace("<<<1, 2>>>", " << <1, 2 >> > ")
    source = heddle.write(f"{folder}/向量 x.cu", text.replace("\n", "\r\n").encode())
    assert heddle("run", source).stdout == GREETING


def test_cmake_takes_it_for_nvcc(heddle: Heddle) -> None:
    write_relocatable_project(heddle)
    heddle.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(sample LANGUAGES CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        message(STATUS "toolkit ${CUDAToolkit_VERSION} in ${CUDAToolkit_INCLUDE_DIRS}")
        set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
        add_library(scale STATIC scale.cu)
        add_executable(sample main.cu)
        target_link_libraries(sample scale CUDA::cudart_static CUDA::nvrtc CUDA::cublas_static CUDA::cufft_static)
        """,
    )
    compiler = Path(heddle.command).with_name("heddle-nvcc")
    configured = heddle.execute("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_CUDA_COMPILER={compiler}")
    assert re.search(r"toolkit 13\.0\.0 in \S*lib/heddle/include", configured.stdout)
    heddle.execute("cmake", "--build", "build")
    assert heddle.execute("build/sample").stdout == "42\nscale's own\n"


def test_a_large_table_of_the_hosts_takes_no_constant_memory(heddle: Heddle) -> None:
    source = "extern const int table[] = {1, 2};\nextern const int large[1 << 16] = {3};\nextern const int one = 1;\n"
    text = ptx_of(heddle, source + "__global__ void k(int* p) { *p = one; }")
    assert ("large[" in text, "st.global" in text) == (False, True)
