"""Programs that were built with CUDA 12, which has other names for its libraries and shorter structures."""

from harness import TOOLKIT, Heddle

# It declares by itself what differs, as CUDA 12's headers would.
PROGRAM = r"""
#define HEDDLE_CUDA12_PROPERTIES
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <nvrtc.h>
#include <stdio.h>

int advise(const void*, size_t, int, int) __asm__("cudaMemAdvise");
int edges(cudaGraph_t, void*, void*, size_t*) __asm__("cudaGraphGetEdges");
int capture(cudaStream_t, int*, void*, void*, void*, size_t*) __asm__("cudaStreamGetCaptureInfo_v2");

int main(void) {
  int version, status = -1;
  struct cudaDeviceProp properties;
  cudaRuntimeGetVersion(&version);
  cudaGetDeviceProperties(&properties, 0);
  printf("%d %zu %d %d\n", version, sizeof properties, ((int*)&properties)[97], properties.major);

  float *values, sum = 0;
  struct { int type, device; void *onDevice, *onHost; long after; } attributes = {.after = 7};
  cudaMallocManaged((void**)&values, 8, cudaMemAttachGlobal);
  cudaPointerGetAttributes((struct cudaPointerAttributes*)&attributes, values);
  printf("%d %ld %d\n", attributes.type, attributes.after,
         advise(values, 8, cudaMemAdviseSetAccessedBy, cudaCpuDeviceId));

  cudaGraph_t graph;
  size_t count = 9;
  cudaGraphCreate(&graph, 0);
  edges(graph, NULL, NULL, &count);
  capture(0, &status, NULL, NULL, NULL, NULL);
  printf("%zu %d\n", count, status);

  cublasHandle_t blas;
  cufftHandle plan;
  values[0] = 3, values[1] = -4;
  cublasCreate(&blas);
  cublasSasum(blas, 2, values, 1, &sum);
  printf("%g %d %s\n", sum, cufftPlan1d(&plan, 8, CUFFT_C2C, 1), nvrtcGetErrorString(NVRTC_SUCCESS));
}
"""


def test_a_program_runs_with_the_former_libraries(heddle: Heddle) -> None:
    names = "libcudart.so.12", "libcublas.so.12", "libcufft.so.11", "libnvrtc.so.12"
    libraries = [TOOLKIT / "lib64/cpu" / name for name in names]
    heddle.execute("cc", heddle.write("old.c", PROGRAM), "-I", TOOLKIT / "include", *libraries, "-o", "old")
    assert "cudaMemAdvise@libcudart.so.12" in heddle.execute("nm", "-D", "old").stdout
    assert heddle("run", "old").stdout == "12090 1032 132 9\n3 7 0\n0 0\n7 0 NVRTC_SUCCESS\n"
