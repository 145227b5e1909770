"""The PTX keeps the forms on which its speed on a GPU was found to depend."""

import re

import pytest
from harness import Heddle

KERNELS = """
#define FLOAT4(value) (reinterpret_cast<float4*>(&(value))[0])
template <class T> __device__ float4 four(const T& first) { return reinterpret_cast<const float4&>(first); }
extern "C" {
__global__ void casts(float* out, const float* in) {
  __shared__ char odd;
  __shared__ float tile[256];
  if (threadIdx.x == 0) odd = 1;
  FLOAT4(tile[4 * threadIdx.x]) = four(in[4 * threadIdx.x]);
  __syncthreads();
  FLOAT4(out[4 * threadIdx.x]) = (float4&)tile[4 * (threadIdx.x ^ odd)];
}
__global__ void partly(float* out, const float4* in) {
  const float4 v = in[threadIdx.x];
  out[threadIdx.x] = v.x + v.y + v.z;
}
__global__ void counted(float* __restrict__ out, const float* __restrict__ in, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; ++i) sum += in[i] * in[i];
  out[threadIdx.x] = sum;
}
__global__ void guarded(int* out, const int* in) {
  const int t = threadIdx.x;
  if (t >= 3) out[t] = in[t - 3];
}
__global__ void taps(float* out, const float* in, int count, int n) {
  const int t = threadIdx.x;
  float sum = 0;
  for (int tap = -count; tap < count; ++tap) if (t + tap >= 0 && t + tap < n) sum += in[t + tap];
  out[t] = sum;
}
__global__ void stages(float* out, const float* in) {
  __shared__ float tile[1024];
  for (int i = threadIdx.x; i < 1024; i += 256) tile[i] = in[i];
  __syncthreads();
  out[threadIdx.x] = tile[1023 - threadIdx.x];
}
__global__ void grows(float* x) { *x = expf(*x); }
}
"""
WANTED = {
    "casts": [r"ld\.global\.v4", r"st\.shared\.v4", r"ld\.shared\.v4", r"st\.global\.v4", r"\.align 16 .*tile"],
    "partly": [r"ld\.global\.v4"],
    "counted": [r"ld\.global\.nc", r"fma\.rn[^:]*setp\.(lt|ge)\.s32"],
    "guarded": [r"\+-12\]"],
    "taps": [r"(?s)add\.s64\s+(%rd\d+), \1, 4;.*ld\.global\.f32\s+%f\d+, \[\1\]|\[(%rd\d+)\].*add\.s64\s+\2, \2, 4;"],
    "stages": [r"ld\.global[^:]*\+1024\][^:]*\+2048\][^:]*\+3072\]"],
    "grows": [r"ex2\.approx"],
}


def test_ptx_has_the_fast_forms(heddle: Heddle) -> None:
    heddle("cc", "-ptx", heddle.write("kernels.cu", KERNELS), "-o", "kernels.ptx")
    text = re.sub(r"\$L__(tmp|func_\w+)\d+:", "", (heddle.folder / "kernels.ptx").read_text())
    bodies = dict(re.findall(r"\.entry (\w+)\((.*?)^}", text, re.DOTALL | re.MULTILINE))
    assert [(name, form) for name, forms in WANTED.items() for form in forms if not re.search(form, bodies[name])] == []


@pytest.mark.parametrize(("slot", "pragma"), [("i", "unroll"), ("tile", "")])
def test_a_loop_is_unrolled_for_its_pragma_or_for_a_local_array(heddle: Heddle, slot: str, pragma: str) -> None:
    source = """
    __global__ void tiles(float* data) {
      float sums[32] = {};
    #pragma OUTER
      for (int tile = 0; tile < 32; ++tile) {
    #pragma unroll
        for (int i = 0; i < 2; ++i) sums[SLOT] += data[64 * tile + i];
        __syncthreads();
      }
      data[0] = sums[0] * sums[1] + sums[31];
    }
    """
    heddle("cc", "-ptx", f"-DSLOT={slot}", heddle.write("tiles.cu", source.replace("OUTER", pragma)), "-o", "tiles.ptx")
    text = (heddle.folder / "tiles.ptx").read_text()
    assert (text.count("bar.sync"), ".local" in text) == (32, False)


def test_a_loop_that_divides_its_counter_is_unrolled(heddle: Heddle) -> None:
    source = """
    __global__ void blur(float* out, const float (*in)[64]) {
      float sum = 0;
      for (int at = 0; at < 25; ++at) sum += in[at / 5][threadIdx.x + at % 5];
      out[threadIdx.x] = sum;
    }
    """
    heddle("cc", "-ptx", heddle.write("blur.cu", source), "-o", "blur.ptx")
    assert (heddle.folder / "blur.ptx").read_text().count("ld.global") == 25


def test_a_float_becomes_fp8_in_one_instruction(heddle: Heddle) -> None:
    source = "#include <cuda_fp8.h>\n__global__ void k(__nv_fp8_e4m3* out, float x) { *out = __nv_fp8_e4m3(x); }"
    heddle("cc", "-ptx", "-arch=sm_90", heddle.write("k.cu", source), "-o", "k.ptx")
    text = (heddle.folder / "k.ptx").read_text()
    assert ("cvt.rn.satfinite.e4m3x2.f32" in text, ".f64" in text) == (True, False)


def test_a_load_from_memory_or_from_local_zeros_needs_no_local_memory(heddle: Heddle) -> None:
    source = """
    #include <cuda_fp16.h>
    __device__ void copy(void* to, const void* from) { *(int4*)to = *(const int4*)from; }
    __global__ void k(half2* out, const half2* in, unsigned n) {
      const half2 zeros[4] = {{0.0f, 0.0f}, {0.0f, 0.0f}, {0.0f, 0.0f}, {0.0f, 0.0f}};
      for (int i = 0; i < 2; ++i) copy(out + 4 * threadIdx.x + i * n, threadIdx.x + i < n ? in + 4 * i * n : zeros);
    }
    """
    heddle("cc", "-ptx", heddle.write("k.cu", source), "-o", "k.ptx")
    text = (heddle.folder / "k.ptx").read_text()
    assert (text.count("ld.global.v4"), ".local" in text) == (2, False)


def test_neighbours_in_an_aligned_shared_array_are_loaded_together(heddle: Heddle) -> None:
    source = """
    __global__ void k(float* out, int rows) {
      __shared__ __align__(16) float tile[64][128];
      tile[threadIdx.y][threadIdx.x] = out[threadIdx.x];
      __syncthreads();
      float sum = 0;
    #pragma unroll 1
      for (int row = 0; row < rows; ++row) {
        for (int i = 0; i < 8; ++i) sum += tile[row][(int)(threadIdx.x / 16 * 8) + i];
      }
      out[threadIdx.x] = sum;
    }
    """
    heddle("cc", "-ptx", heddle.write("k.cu", source), "-o", "k.ptx")
    assert re.findall(r"ld\.shared\S*", (heddle.folder / "k.ptx").read_text()) == ["ld.shared.v4.f32"] * 2


def test_unrolled_and_stepped_loops_give_every_block_size_its_results(heddle: Heddle, tier: str) -> None:
    source = """
    #include <cstdio>
    __host__ __device__ int work(const int* in, int* own, int t, int count) {
      int sum = 0;
      for (int i = t; i < 256; i += 64) own[i / 64] = sum = sum * 3 + in[i];
      for (int i = t; i < 256; i += 64) sum ^= own[i / 64] * count;
      for (int tap = -count; tap <= count; ++tap) if (t + tap >= 0 && t + tap < 256) sum += in[t + tap] * tap;
      return sum;
    }
    __global__ void all(int* out, const int* in, int count) {
      __shared__ int tile[300][4];
      out[threadIdx.x] = work(in, tile[threadIdx.x], threadIdx.x, count);
    }
    int main() {
      int *in, *out, own[4], wrong = 0;
      cudaMallocManaged(&in, 1024), cudaMallocManaged(&out, 2048);
      for (int i = 0; i < 256; ++i) in[i] = i * i % 101;
      for (int threads : {1, 48, 64, 80, 300}) {
        all<<<1, threads>>>(out, in, 5), cudaDeviceSynchronize();
        for (int t = 0; t < threads; ++t) wrong += out[t] != work(in, own, t, 5);
      }
      printf("%d wrong", wrong);
    }
    """
    assert heddle("run", "--tier", tier, heddle.write("loops.cu", source)).stdout == "0 wrong"
