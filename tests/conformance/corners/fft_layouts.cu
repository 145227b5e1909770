// cuFFT: layouts, alignment, sizes of 1, reuse of handles, and what happens to the input
// link: -lcufft
#include <cufft.h>

#include "probe.h"

float *in, *out;
void fill() {
  cudaDeviceSynchronize();
  for (int i = 0; i < 1 << 16; ++i) {
    in[i] = i % 7 + 1;
    out[i] = -99;
  }
}
void show(const float* p, int n) {
  cudaDeviceSynchronize();
  printf(" ");
  for (int i = 0; i < n; ++i) printf(" %g", roundf(p[i] * 10) / 10 + 0.f);
  printf("\n");
}
#define C(p) ((cufftComplex*)(p))
int main() {
  in = managed<float>(1 << 16);
  out = managed<float>(1 << 16);
  cufftHandle p;
  size_t bytes;
  fill();
  SHOW(cufftPlan2d(&p, 4, 1, CUFFT_R2C));
  SHOW(cufftExecR2C(p, in, C(out)));
  show(out, 10);
  fill();
  SHOW(cufftPlan3d(&p, 2, 4, 1, CUFFT_R2C));
  SHOW(cufftExecR2C(p, in, C(out)));
  show(out, 18);
  fill();
  SHOW(cufftPlan1d(&p, 1, CUFFT_C2C, 2));
  SHOW(cufftExecC2C(p, C(in), C(out), CUFFT_FORWARD));
  show(out, 5);
  fill();
  SHOW(cufftPlan1d(&p, 4, CUFFT_R2C, 2));
  SHOW(cufftExecR2C(p, in, C(in)));
  show(in, 12);
  fill();
  SHOW(cufftExecR2C(p, in + 1, C(out)));
  SHOW(cufftExecC2C(p, C(in), C(out), CUFFT_FORWARD));
  SHOW(cufftExecC2R(p, C(in), out));
  int n[] = {4, 4}, embed[] = {4, 4}, tight[] = {4, 2};
  fill();
  SHOW(cufftPlanMany(&p, 1, n, embed, 2, 8, nullptr, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftExecC2C(p, C(in), C(out), CUFFT_FORWARD));
  show(out, 10);
  fill();
  SHOW(cufftPlanMany(&p, 1, n, nullptr, 2, 8, nullptr, 2, 8, CUFFT_C2C, 2));
  SHOW(cufftExecC2C(p, C(in), C(out), CUFFT_FORWARD));
  show(out, 10);
  SHOW(cufftPlanMany(&p, 2, n, tight, 1, 16, embed, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 1, n, embed, 1, 0, embed, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 1, n, embed, 1, 0, embed, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&p, 1, n, embed, 0, 4, embed, 1, 4, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 1, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&p, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&p, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&p, 8, (cufftType)3, 1));
  SHOW(cufftDestroy(12345));
  fill();
  cufftPlan1d(&p, 4, CUFFT_C2R, 1);
  SHOW(cufftExecC2R(p, C(in), out));
  show(out, 4);
  for (int size : {8, 100, 128}) {
    fill();
    cufftPlan2d(&p, size, size, CUFFT_C2R);
    cufftExecC2R(p, C(in), out);
    cudaDeviceSynchronize();
    int changed = 0;
    for (int i = 0; i < 1 << 16; ++i) changed |= in[i] != i % 7 + 1;
    printf("C2R of %d by %d changes its input: %d\n", size, size, changed);
  }
  cufftCreate(&p);
  SHOW(cufftExecC2C(p, C(in), C(out), CUFFT_FORWARD));
  SHOW(cufftGetSize(p, &bytes));
  SHOW(cufftMakePlan1d(p, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(p, 16, CUFFT_C2C, 1, &bytes));
  SHOW(cufftExecC2C(p, C(in), C(out), 0));
}
