// cuBLAS: NaN with zero factors, empty sizes, increments, and refusals
// link: -lcublas
#include <cublas_v2.h>

#include "probe.h"

cublasHandle_t h;
float *a, *b, *c;
const float zero = 0, one = 1, two = 2;
void fill(float x, float y, float z) {
  cudaDeviceSynchronize();
  for (int i = 0; i < 4096; ++i) {
    a[i] = x;
    b[i] = y;
    c[i] = z;
  }
}
void put(float v) {
  if (v != v)
    printf(" nan");
  else
    printf(" %g", v);
}
#define T(...)                                                     \
  do {                                                             \
    int s = (__VA_ARGS__);                                         \
    cudaError_t e = cudaDeviceSynchronize();                       \
    printf("%.100s -> %d%s:", #__VA_ARGS__, s, e ? " FAULT" : ""); \
    put(c[0]);                                                     \
    put(c[1]);                                                     \
    printf("\n");                                                  \
  } while (0)
const auto N = CUBLAS_OP_N, TR = CUBLAS_OP_T;
const auto LO = CUBLAS_FILL_MODE_LOWER;
const auto LEFT = CUBLAS_SIDE_LEFT;
const auto NU = CUBLAS_DIAG_NON_UNIT;
int main() {
  cublasCreate(&h);
  a = managed<float>(4096);
  b = managed<float>(4096);
  c = managed<float>(4096);
  fill(1, 1, NAN);
  T(cublasSscal(h, 2, &zero, c, 1));
  fill(1, 1, INFINITY);
  T(cublasSscal(h, 64, &zero, c, 1));
  fill(1, 1, NAN);
  T(cublasScalEx(h, 2, &zero, CUDA_R_32F, c, CUDA_R_32F, 1, CUDA_R_32F));
  fill(NAN, 1, 3);
  T(cublasSaxpy(h, 2, &zero, a, 1, c, 1));
  fill(NAN, 1, 3);
  T(cublasSgemm(h, N, N, 2, 2, 2, &zero, a, 2, b, 2, &two, c, 2));
  fill(NAN, 1, 3);
  T(cublasSgemv(h, N, 2, 2, &zero, a, 2, b, 1, &two, c, 1));
  fill(1, 1, NAN);
  T(cublasSgemm(h, N, N, 2, 2, 2, &one, a, 2, b, 2, &zero, c, 2));
  fill(1, 1, NAN);
  T(cublasSgemv(h, N, 2, 2, &one, a, 2, b, 1, &zero, c, 1));
  fill(1, 1, NAN);
  T(cublasSsymv(h, LO, 2, &one, a, 2, b, 1, &zero, c, 1));
  fill(1, 1, NAN);
  T(cublasSsyrk(h, LO, N, 2, 2, &one, a, 2, &zero, c, 2));
  fill(1, 1, NAN);
  T(cublasStrsm(h, LEFT, LO, N, NU, 2, 2, &zero, a, 2, c, 2));
  fill(NAN, 0, 3);
  T(cublasSger(h, 2, 2, &one, a, 1, b, 1, c, 2));
  fill(1, 1, 3);
  T(cublasSgemm(h, N, N, 2, 2, 0, &one, a, 2, b, 1, &two, c, 2));
  fill(1, 1, 3);
  T(cublasSgemm(h, N, N, 2, 2, 0, &one, a, 2, b, 0, &two, c, 2));
  fill(1, 1, 3);
  T(cublasSgemm(h, N, N, 0, 2, 2, &one, a, 0, b, 2, &two, c, 0));
  fill(1, 1, 3);
  T(cublasSgemv(h, N, 2, 0, &one, a, 2, b, 1, &two, c, 1));
  fill(1, 1, 3);
  T(cublasSgemvStridedBatched(h, N, 2, 0, &one, a, 2, 4, b, 1, 2, &two, c, 1, 2, 1));
  fill(1, 1, 3);
  T(cublasSgemv(h, N, 2, 2, &one, a, 2, b, 0, &two, c, 1));
  fill(1, 1, 3);
  T(cublasSscal(h, 2, &two, c, -1));
  fill(1, 1, 3);
  a[1] = 5;
  T(cublasSaxpy(h, 2, &one, a, -1, c, 1));
  fill(1, 1, 3);
  a[1] = 5;
  T(cublasScopy(h, 2, a, 0, c, 1));
  fill(1, 1, 3);
  a[1] = 5;
  T(cublasAxpyEx(h, 2, &one, CUDA_R_32F, a, CUDA_R_32F, 0, c, CUDA_R_32F, 1, CUDA_R_32F));
  fill(1, 1, 3);
  b[1] = 5;
  T(cublasSdgmm(h, LEFT, 2, 2, a, 2, b, -1, c, 2));
  fill(1, 1, 3);
  c[2] = 7;
  T(cublasSgeam(h, TR, N, 2, 2, &one, c, 2, &zero, b, 2, c, 2));
  fill(1, 1, 3);
  T(cublasSgeam(h, N, N, 2, 2, &one, c, 4, &one, b, 2, c, 2));
  fill(1, 1, 3);
  T(cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &zero, c, 2, 4, 0));
  T(cublasSgemm(h, N, N, 2, 2, 2, nullptr, a, 2, b, 2, &zero, c, 2));
  int index = -1;
  float r = -1;
  fill(1, 1, 3);
  a[1] = NAN;
  a[2] = 9;
  SHOW(cublasIsamax(h, 4, a, 1, &index));
  printf("isamax with a NaN second: %d\n", index);
  a[0] = NAN;
  a[1] = 1;
  cublasIsamax(h, 4, a, 1, &index);
  printf("first: %d\n", index);
  cublasIsamin(h, 4, a, 1, &index);
  printf("isamin: %d\n", index);
  fill(1e30f, 1, 3);
  cublasSnrm2(h, 4, a, 1, &r);
  printf("nrm2 of huge values %g\n", r);
  SHOW(cublasSasum(h, 4, b, -1, &r));
  printf("%g\n", r);
  SHOW(cublasSnrm2(h, 4, b, -1, &r));
  printf("%g\n", r);
  SHOW(cublasSdot(h, 4, b, 0, b, 0, &r));
  printf("%g\n", r);
  float x = 3, y = -4, co, si;
  cublasSrotg(h, &x, &y, &co, &si);
  printf("rotg %g %g %g %g\n", x, y, co, si);
  SHOW(cublasSetMathMode(h, (cublasMath_t)77));
  cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
  float host[8] = {};
  SHOW(cublasSetMatrix(4, 2, 4, host, 2, c, 4));
  SHOW(cublasSetVector(4, 4, host, 0, c, 1));
  fill(1, 1, 3);
  T(cublasSgemm(h, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &two, c, 2));
}
