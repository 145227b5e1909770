// How tensor cores round: sums that truncation, or a limited alignment, changes
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "probe.h"

using namespace nvcuda::wmma;
template <class In, class Out>
__global__ void product(const In* a, const In* b, Out* c, int times) {
  fragment<matrix_a, 16, 16, 16, In, row_major> fa;
  fragment<matrix_b, 16, 16, 16, In, col_major> fb;
  fragment<accumulator, 16, 16, 16, Out> fc;
  load_matrix_sync(fa, a, 16);
  load_matrix_sync(fb, b, 16);
  load_matrix_sync(fc, c, 16, mem_row_major);
  for (int i = 0; i < times; ++i) mma_sync(fc, fa, fb, fc);
  store_matrix_sync(c, fc, 16, mem_row_major);
}
template <class In, class Out>
void run(const char* what, std::vector<float> row, std::vector<float> column, float start, int times = 1) {
  In *a = managed<In>(256), *b = managed<In>(256);
  Out* c = managed<Out>(256);
  for (size_t i = 0; i < row.size(); ++i) {
    a[i] = In(row[i]);
    b[i] = In(column[i]);
  }
  c[0] = Out(start);
  product<<<1, 32>>>(a, b, c, times);
  cudaDeviceSynchronize();
  printf("%s: %08x\n", what, bitsOf((float)c[0]));
}
__global__ void layout(const half* m, int* o) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  load_matrix_sync(a, m, 16);
  load_matrix_sync(b, m, 16);
  if (threadIdx.x == 5)
    for (int i = 0; i < 16; ++i) {
      o[i] = (int)a.x[i];
      o[16 + i] = (int)b.x[i];
    }
}
int main() {
  run<half, float>("1 + 0.75 ulp", {0x1.8p-12f}, {0x1p-12f}, 1);
  run<half, float>("1 - 0.125 ulp", {-0x1p-13f}, {0x1p-13f}, 1);
  run<half, float>("1000 times 1 + 0.75 ulp", {0x1.8p-12f}, {0x1p-12f}, 1, 1000);
  run<half, float>("big - big + small", {4096, -4096, 0x1p-5f}, {4096, 4096, 0x1p-5f}, 0);
  run<half, float>("big + small - big", {4096, 1, -4096}, {4096, 1, 4096}, 0);
  run<half, half>("half sum, 1 + 0.75 ulp", {0x1.8p-6f}, {0x1p-5f}, 1);
  run<half, float>("inf * 0", {INFINITY}, {0}, 0);
  run<half, float>("-0 + -0 * 1", {-0.f}, {1}, -0.f);
  run<__nv_bfloat16, float>("bf16 subnormal product", {0x1p-70f}, {0x1p-70f}, 0);
  run<__nv_bfloat16, float>("bf16 huge - huge", {0x1p100f, -0x1p100f}, {0x1p100f, 0x1p100f}, 1);
  half* m = managed<half>(256);
  int* o = managed<int>(32);
  for (int i = 0; i < 256; ++i) m[i] = half(i);
  layout<<<1, 32>>>(m, o);
  cudaDeviceSynchronize();
  for (int i = 0; i < 32; ++i) printf("%d%c", o[i], i % 16 == 15 ? '\n' : ' ');
}
