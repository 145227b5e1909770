"""The public headers, as a whole."""

import re
import subprocess

from harness import ROOT, TOOLKIT, Heddle

INCLUDE = ROOT / "include"
HEADERS = sorted(
    str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h*") if "heddle" not in path.relative_to(INCLUDE).parts
)
LIBRARIES = [
    "cudart",
    "cublas",
    "cublasLt",
    "cufft",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "nvidia-ml",
    "nvrtc",
    "heddle-driver",
]
# They need other systems' headers, or are versions that no source can name.
UNDECLARED = r"EGL|Egl|VDPAU|WGL|_pt(sz|ds)$|^(__|heddle)|^cu[A-Z]\w+_v\d$|^cuProfilerInitialize$"


def including(headers: list[str]) -> str:
    return "".join(f"#include <{header}>\n" for header in headers)


def test_all_compile_together_and_declare_every_function_of_the_libraries(heddle: Heddle) -> None:
    heddle.write("all.cu", including([header for header in HEADERS if header != "cublas.h"]))
    assert heddle("cc", "-c", "all.cu", "-arch=compute_90").stderr == ""
    heddle.write("first.c", including(["cublas.h"]))
    text = heddle("cc", "-E", "all.cu", "first.c").stdout
    known = set(re.findall(r"\w+", text)) | set(
        re.findall(
            r"#define (\w+)", (INCLUDE / "cudaGL.h").read_text() + (INCLUDE / "heddle/driver/names.h").read_text()
        )
    )
    # Frameworks link these by name, and no header of this version declares them.
    known |= set(re.findall(r"^HEDDLE_REFUSE\((\w+)", (INCLUDE / "heddle/libs/nccl.def").read_text(), re.MULTILINE))
    files = [TOOLKIT / f"lib64/lib{name}.so" for name in LIBRARIES]
    symbols = subprocess.run(["nm", "-D", "--defined-only", *files], capture_output=True, text=True, check=True).stdout
    exported = re.findall(r" [TW] (\w+)", symbols)
    assert len(exported) > 2000
    assert [name for name in exported if name not in known and not re.search(UNDECLARED, name)] == []


def test_the_first_interface_of_cublas_serves_c_and_cxx_files_together(heddle: Heddle) -> None:
    heddle.write(
        "scale.c",
        "#include <cublas.h>\n"
        "void scale(float* x, char op) { cublasSgemm(op, 'N', 1, 1, 2, 2, x, 2, x, 2, 0, x + 2, 1); }",
    )
    source = """
    #include <cublas.h>
    extern "C" void scale(float* x, char op);
    int main() {
      float values[] = {3, 4, 0}, *x;
      cublasInit();
      cublasAlloc(3, sizeof(float), (void**)&x);
      cublasSetVector(3, sizeof(float), values, 1, x, 1);
      scale(x, 't');
      printf("%g %d %d", cublasSasum(3, x, 1), cublasIsamax(3, x, 1), cublasGetError());
      scale(x, '?');
      printf(" %d", cublasGetError());
      return cublasFree(x) + cublasShutdown();
    }
    """
    assert heddle.execute(heddle.compile(source, "scale.c", "-lcublas")).stdout == "57 3 0 7"


def test_occupancy_by_the_header_is_the_runtimes_and_nvtx_has_its_classes(heddle: Heddle) -> None:
    source = """
    #include <cuda_occupancy.h>
    #include <cusolverDn.h>
    #include <nccl.h>
    #include <nvtx3/nvtx3.hpp>
    struct Mine { static constexpr const char* name = "mine"; };
    __global__ void k(float* p) { __shared__ float s[700]; s[threadIdx.x] = *p; __syncthreads(); *p = s[3]; }
    int main() {
      NVTX3_FUNC_RANGE_IN(Mine);
      const nvtx3::event_attributes event{nvtx3::rgb{1, 2, 3}, "step", nvtx3::payload{4}, nvtx3::category{5}, "later"};
      const nvtx3::unique_range range{event};
      assert(event.get()->color == 0xFF010203 && event.get()->message.ascii[0] == 's' && event.get()->category == 5);
      const ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      cusolverDnIRSParams_t params;
      assert(config.nvlinkCentricSched == NCCL_CONFIG_UNDEF_INT && cusolverDnIRSParamsCreate(&params) == 9);

      cudaDeviceProp properties;
      cudaFuncAttributes attributes;
      cudaGetDeviceProperties(&properties, 0);
      cudaFuncGetAttributes(&attributes, k);
      const cudaOccDeviceProp device(properties);
      const cudaOccFuncAttributes kernel(attributes);
      const cudaOccDeviceState state;
      for (int threads = 1; threads <= 1024; threads += 31) {
        for (int bytes = 0; bytes < 45000; bytes += 3333) {
          cudaOccResult result;
          int blocks = -1;
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k, threads, bytes);
          assert(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, bytes) == 0);
          assert(result.activeBlocksPerMultiprocessor == blocks);
        }
      }
    }
    """
    program = heddle.compile(source, "-lcusolver")
    for model in ("h100", "a100"):
        assert "IRSParamsCreate: not supported" in heddle.execute(program, env={"HEDDLE_MODEL": model}).stderr
