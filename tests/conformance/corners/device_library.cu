// printf's formats, the heap, pow(float, int) and conversions in kernels
#include "probe.h"

__global__ void formats(float inf, int* o) {
  printf("[%*d] [%-*d] [%.*f]\n", 5, 42, 5, 42, 2, 3.14159);
  printf("[%lu] [%#x] [%+.2e] [%a]\n", 1UL << 40, 255, 1234.5, 1.5);
  printf("[%5%] [%c] [%10.3s] [%s] [%p]\n", 'x', "abcdef", (const char*)nullptr, (void*)nullptr);
  printf("[%f] [%f] [%f]\n", inf - inf, inf * 0.f, (double)inf - (double)inf);
  o[0] = printf("no arguments\n");
  o[1] = printf("%d %d\n", 1, 2);
  o[2] = signbit(inf - inf) != 0;
  o[3] = __float_as_int(inf * 0.f);
}
__global__ void heap(int* o) {
  void* z = malloc(0);
  o[0] = z != nullptr;
  void* big = malloc(8 << 20);
  o[1] = big != nullptr;
  free(big);
  big = malloc(7 << 20);
  o[2] = big != nullptr;
  free(big);
}
__global__ void powers(float x, int n, double* o) {
  o[0] = sizeof(pow(x, n));
  o[1] = pow(x, n);
  o[2] = pow(x * 9.f, 40);
  o[3] = pow(x * 9.f, -40);
  o[4] = sizeof(std::pow(x, n));
  o[5] = sizeof(pow(x, 2));
}
__global__ void casts(float big, float nan, long long* o) {
  o[0] = (int)big;
  o[1] = (unsigned)-big;
  o[2] = (int)nan;
  o[3] = (unsigned char)(big / 1e7f);
  o[4] = (short)big;
  o[5] = (long long)nan;
  o[6] = (signed char)(big / 1e7f);
  o[7] = lrintf(nan);
}
int main() {
  int* o = managed<int>(8);
  formats<<<1, 1>>>(INFINITY, o);
  cudaDeviceSynchronize();
  printf("printf gives %d and %d; sign of inf - inf %d; inf * 0 is %08x\n", o[0], o[1], o[2], o[3]);
  heap<<<1, 1>>>(o);
  cudaDeviceSynchronize();
  printf("malloc of 0 bytes %d, of 8 MiB %d, of 7 MiB %d\n", o[0], o[1], o[2]);
  double* d = managed<double>(8);
  powers<<<1, 1>>>(1.1f, 100, d);
  cudaDeviceSynchronize();
  printf("pow(float, int): size %g, %.12g, %.9g, %.9g; std::pow size %g; constant exponent size %g\n", d[0], d[1], d[2],
         d[3], d[4], d[5]);
  long long* l = managed<long long>(8);
  casts<<<1, 1>>>(3e9f, NAN, l);
  cudaDeviceSynchronize();
  for (int i = 0; i < 8; ++i) printf("%lld%c", l[i], i == 7 ? '\n' : ' ');
}
