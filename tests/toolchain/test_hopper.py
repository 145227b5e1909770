"""What code for Hopper and later needs of the compiler. These tests read the PTX, and run nothing."""

import re
import shutil

import pytest
from harness import ROOT, Heddle

KERNELS = """
#include <cooperative_groups.h>
#include <cudaTypedefs.h>
#include <cuda_bf16.hpp>
namespace cg = cooperative_groups;
struct Parameters { CUtensorMap maps[2]; int count; };
struct alignas(16) Wide { long long low, high; };
template <int N> struct Suffix { static constexpr char kText[] = ".s32"; };

template <int N> __global__ void __cluster_dims__(N, 2) __maxnreg__(32 * N) shaped(int* out) {
  __shared__ int mine;
  const cg::cluster_group cluster = cg::this_cluster();
  mine = cluster.block_rank() + cg::this_grid().cluster_rank();
  cluster.sync();
  *out = *cluster.map_shared_rank(&mine, 1) + __isClusterShared(out);
}
template __global__ void shaped<2>(int*);

template <bool kNever> __device__ int twice(int x) {
  if constexpr (kNever) asm("add.s32 %0, %0, %7;" : "+r"(x));
  asm("add%1 %0, %0, %2;" : "+r"(x) : "C"(Suffix<0>::kText), "r"(threadIdx.x));
  return x;
}
extern "C" {
__global__ void __cluster_dims__() __launch_bounds__(128, 2, 4) bounded(int* out) { *out = twice<false>(*out); }
__global__ void mapped(const __grid_constant__ Parameters p, const __grid_constant__ CUtensorMap other, int* out) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(*out > 0 ? &p.maps[*out] : &other));
  *out = p.count;
}
__global__ void unqualified(const Parameters p) { asm volatile("prefetch.tensormap [%0];" ::"l"(&p.maps[1])); }
__global__ void wide(Wide* w) { w[2] = atomicExch(w + 1, atomicCAS(w, Wide{1, 2}, Wide{3, 4})); }
__global__ void sized(int* out) {
  extern __shared__ Wide pair;
  extern __shared__ char rest[];
  pair.low = rest[*out];
  __syncthreads();
  *out = pair.low;
}
}
"""
WANTED = {
    "_Z6shapedILi2EEvPi": [
        r"\.maxnreg 64\s+\.explicitcluster\s+\.reqnctapercluster 2, 2, 1\s+{",
        r"%cluster_ctarank.*barrier\.cluster\.arrive.*barrier\.cluster\.wait.*mapa",
        r"st\.shared",
        r"isspacep\.shared::cluster",
    ],
    "bounded": [r"\.minnctapersm 2\s+\.maxclusterrank 4\s+\.explicitcluster\s+{", r"add\.s32 %r\d+, %r\d+, %r\d+;"],
    "mapped": [r"cvta\.param", r"ld\.param\.u32\s+%r\d+, \[mapped_param_0\+256\]"],
    "unqualified": [r"cvta\.param"],
    "wide": [r"atom\.cas\.b128.*atom\.exch\.b128"],
    "sized": [r"\n\s+\.shared .* pair"],
}


def ptx_for(heddle: Heddle, source: str, architecture: str) -> str:
    heddle("cc", "-ptx", f"-arch={architecture}", heddle.write("k.cu", source))
    if assembler := shutil.which("ptxas"):
        heddle.execute(assembler, f"-arch={architecture}", "k.ptx")
    return (heddle.folder / "k.ptx").read_text()


def test_qualifiers_and_builtins_reach_the_ptx(heddle: Heddle) -> None:
    text = ptx_for(heddle, KERNELS, "sm_90a")
    bodies = dict(re.findall(r"\.entry (\w+)\((.*?)^}", text, re.DOTALL | re.MULTILINE))
    missing = [(name, form) for name in WANTED for form in WANTED[name] if not re.search(form, bodies[name], re.DOTALL)]
    assert missing == []
    assert ".local" not in text
    assert ".extern .shared .align 16 .b8 rest[]" in text
    assert ".version 8.5\n.target sm_90a" in text


def test_the_literal_image_has_the_qualifiers_too(heddle: Heddle) -> None:
    heddle("cc", "-c", "-G", "-arch=compute_90a", heddle.write("k.cu", KERNELS))
    text = heddle("dump", "--literal", "k.o").stdout
    assert ".reqnctapercluster 2, 2, 1" in text
    assert text.count("cvta.param") >= 2


@pytest.mark.parametrize(
    ("architecture", "version", "macros"),
    [("sm_90a", "8.5", "900 900 900"), ("sm_100f", "8.8", "1000 1000 -"), ("sm_120", "8.8", "1200 - -")],
)
def test_a_target_has_its_macros(heddle: Heddle, architecture: str, version: str, macros: str) -> None:
    source = """
    #define TEXT(...) #__VA_ARGS__
    #define VALUES(...) TEXT(__VA_ARGS__)
    __global__ void k() { asm("// " VALUES(__CUDA_ARCH__ __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH_SPECIFIC__)); }
    """
    text = ptx_for(heddle, source, architecture)
    assert f".version {version}\n.target {architecture}" in text
    assert f"// {macros}\n" in re.sub(r"__CUDA_ARCH_\w+", "-", text)


def test_a_newer_instruction_raises_the_version(heddle: Heddle) -> None:
    source = '__global__ void k() { asm volatile("fence.acquire.sync_restrict::shared::cluster.cluster;"); }'
    assert ".version 8.6\n" in ptx_for(heddle, source, "sm_90")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "\n__global__ void __cluster_dims__(2) k() {}",
            "k.cu:2: kernel 'k()' has __cluster_dims__, which needs -arch",
        ),
        ("\n__global__ void __maxnreg__(0) k() {}", "k.cu:2: kernel 'k()' has a __maxnreg__ that is not a positive"),
        (
            'template <class T> __device__ void f(T x) {\n asm("%1" :: "r"(x)); }\n__global__ void k() { f(1); }',
            "k.cu:2:6: error: invalid operand number",
        ),
        ('__global__ void k(char* p) {\n asm("%0" :: "C"(p)); }', "k.cu:2:18: error: the asm constraint 'C' needs"),
    ],
)
def test_misuse_is_named_with_its_line(heddle: Heddle, source: str, message: str) -> None:
    assert message in heddle("cc", "-c", heddle.write("k.cu", source), status=2).stderr


def test_pointer_types_have_the_versions_of_the_entry_points(heddle: Heddle) -> None:
    table = (ROOT / "src/api/driver/entry_points.def").read_text()
    declared = re.findall(r"^CUresult (\w+)\(", (ROOT / "include/heddle/driver/functions.h").read_text(), re.MULTILINE)
    rows = re.findall(r"^HEDDLE_\w+\(((cu\w+?)(?:_v\d)?), (\d+)", table, re.MULTILINE)
    uses = [f"PFN_{name}_v{version} p{symbol} = {symbol};" for symbol, name, version in rows if symbol in declared]
    assert len(uses) > 400
    heddle.write("uses.c", "#include <cudaTypedefs.h>\n" + "\n".join(uses))
    heddle("cc", "-c", "uses.c", "-Xcompiler", "-Werror")
    heddle("cc", "-c", "-x", "c++", "uses.c", "--default-stream", "per-thread")
