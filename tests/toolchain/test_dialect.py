"""The errors and warnings of `heddle cc`. tests/programs/nvcc_*.cu hold what it must accept."""

import pytest
from harness import Heddle

BEGINNER = """
__global__ void total(float* a, int n) {
  float sum;
  for (int i = 0; i < n; ++i) sum += a[i];
  int unused;
  *a = sum;
}
static constexpr int kOnlyInKernel = 1;
static int lane() { return 0; }
__host__ __device__ int either(int x) { return x < 0 ? lane() : x; }
__global__ void quiet(int* out) {
  int first;
  if (threadIdx.x == 0) first = either(kOnlyInKernel);
  *out = __shfl_sync(~0U, first, 0);
}
int main() {
  float* a;
  cudaMalloc((void**)a, 4);
  dim3 block = (16, 16);
  total<<<1, block>>>(a, 1);
}
"""


def warned_lines(heddle: Heddle, *flags: str, status: int = 0) -> list[int]:
    lines = heddle("cc", "-c", "k.cu", *flags, status=status).stderr.splitlines()
    return sorted(
        int(line.split(":")[1]) for line in lines if (" error: " if status else " warning: ") in line and "k.cu" in line
    )


def test_each_warning_comes_once_and_obeys_nvccs_options(heddle: Heddle) -> None:
    heddle.write("k.cu", BEGINNER)
    assert warned_lines(heddle, "-gencode=arch=compute_75,code=compute_75", "-arch=compute_80") == [4, 5, 10, 18, 19]
    assert warned_lines(heddle, "-diag-suppress=177,20011", "-Xcudafe", "--diag_suppress=used_before_set") == [19]
    assert warned_lines(heddle, "-diag-suppress", "174", "-Werror", "all-warnings", status=2) == [5, 10]
    assert warned_lines(heddle, "-w", "-Werror=all-warnings") == []


def test_a_template_that_is_never_instantiated_draws_no_warning(heddle: Heddle) -> None:
    source = """
    template <class T> __device__ void alone() { int unused; }
    template <class T> struct Holder { __device__ void member() { int onlySet; onlySet = 1; } };
    __global__ void k() { int unused; }
    """
    heddle.write("k.cu", source)
    assert warned_lines(heddle) == [4]


def test_pragmas_suppress_warnings(heddle: Heddle) -> None:
    source = """
    #pragma nv_diagnostic push
    #pragma nv_diag_suppress 177
    __global__ void a() { int unused; }
    #pragma nv_diagnostic pop
    int host();
    #pragma nv_exec_check_disable
    template <class T> __host__ __device__ int either(T x) { return x ? host() : 0; }
    __global__ void b(int* p) { int unused; *p = either(*p); }
    """
    heddle.write("k.cu", source)
    assert warned_lines(heddle) == [9]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int h();\n__global__ void k() { h(); }", "k.cu:2:23: error: no matching function for call to 'h'"),
        ("int h();\n__global__ void k() { [] { h(); }(); }", "k.cu:2:28: error: reference to __host__ function 'h'"),
        (
            "namespace n { __device__ int d(); }\nint h() { return n::d(); }",
            "k.cu:2:21: error: reference to __device__",
        ),
        ("__device__ int d();\nint h() { return sizeof d() + d(); }", "k.cu:2:31: error: reference to __device__"),
        ("template <class T>\n__global__ void k() { oops; }", "k.cu:2:23: error: use of undeclared identifier"),
        (
            "const int n = 1;\ntemplate <class T> void f() { n = 2; }\nvoid g() { f<int>(); }",
            "k.cu:2:33: error: cannot assign to variable 'n'",
        ),
        (
            "const int n = 1;\ntemplate <class T> auto f() { n = 2; }\nvoid g() { f<int>(); }",
            "k.cu:2:25: error: in this template, which is instantiated: cannot assign to variable 'n'",
        ),
        ("void f(int n) { switch (n) { case 0: int a = 1;\ncase 1:; } }", "k.cu:2:1: error: cannot jump from switch"),
        (
            "__global__ void k() {}\nvoid f() { k << <1, 1 >> > (); oops; }",
            "error: use of undeclared identifier 'oops'",
        ),
        ("__global__ void k() {\n__sync_synchronize(); }", "k.cu:2: device code cannot have a fence of the host's"),
        ('__global__ void k(int n) {\nasm("%0" :: "n"(n)); }', "k.cu:2: constraint 'n' expects an integer constant"),
        (
            "struct N { N* next; };\n__device__ N ring = {&ring}; __global__ void k(N** p) { *p = &ring; }",
            "k.cu:2: the initial value of 'ring' leads back to its own address",
        ),
    ],
)
def test_real_errors_stay_and_have_their_line(heddle: Heddle, source: str, message: str) -> None:
    errors = heddle("cc", "-c", heddle.write("k.cu", source), status=2).stderr
    assert message in errors
    assert errors.count("k.cu:2:") - errors.count("note:") <= 2


def test_reaching_a_function_of_the_other_side_names_it(heddle: Heddle) -> None:
    source = """
    int host() { return 1; }
    __device__ int device() { return 2; }
    __host__ __device__ int either() { return host(); }
    __global__ void k(int* p) { *p = either(); }
    int main() {
      k<<<1, 1>>>(nullptr);
      int (*volatile pointer)() = device;
      return cudaDeviceSynchronize() == cudaErrorAssert ? pointer() : 0;
    }
    """
    result = heddle.execute(heddle.compile(source), status=-6)
    assert "program.cu:4: either(): block" in result.stderr
    assert "a kernel cannot call the __host__ function host()" in result.stderr
    assert "host code called the __device__ function device()" in result.stderr


def test_a_header_is_respelt_without_being_changed(heddle: Heddle) -> None:
    text = "#define LAUNCH(k) k << <1, 1 >> > ()\n"
    header = heddle.write("system/launch.h", text)
    heddle.write(
        "k.cu",
        '#include <launch.h>\n__global__ void k() { printf("ran"); }\n'
        "int main() { LAUNCH(k); cudaFree(0); cudaDeviceSynchronize(); }",
    )
    assert heddle("run", "k.cu", "-isystem", "system").stdout == "ran"
    assert header.read_text() == text


def test_gnuc_is_the_host_compilers(heddle: Heddle) -> None:
    heddle.write(
        "k.cu",
        '#include <fstream>\nint main() { printf("%d.%d.%d\\n", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__); }',
    )
    assert heddle("run", "k.cu").stdout == heddle("cc", ".c", "-Xcompiler", "-dumpfullversion -dumpversion").stdout
