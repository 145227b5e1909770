// cuFFT: plans of one type run as another, advanced layouts, alignment, and work areas
// link: -lcufft
#include <cufft.h>

#include "probe.h"

double *in, *out;

cufftResult run(cufftType type, cufftHandle plan, void* from = in, void* to = out, int direction = CUFFT_FORWARD) {
  switch (type) {
    case CUFFT_C2C:
      return cufftExecC2C(plan, static_cast<cufftComplex*>(from), static_cast<cufftComplex*>(to), direction);
    case CUFFT_R2C:
      return cufftExecR2C(plan, static_cast<float*>(from), static_cast<cufftComplex*>(to));
    case CUFFT_C2R:
      return cufftExecC2R(plan, static_cast<cufftComplex*>(from), static_cast<float*>(to));
    case CUFFT_Z2Z:
      return cufftExecZ2Z(plan, static_cast<cufftDoubleComplex*>(from), static_cast<cufftDoubleComplex*>(to),
                          direction);
    case CUFFT_D2Z:
      return cufftExecD2Z(plan, static_cast<double*>(from), static_cast<cufftDoubleComplex*>(to));
    default:
      return cufftExecZ2D(plan, static_cast<cufftDoubleComplex*>(from), static_cast<double*>(to));
  }
}

cufftResult planLayout(int inStride, int inDistance, int outStride, int outDistance, int batch, int inEmbed = 4,
                       int outEmbed = 4) {
  int size = 4;
  cufftHandle plan;
  return cufftPlanMany(&plan, 1, &size, inEmbed < 0 ? nullptr : &inEmbed, inStride, inDistance,
                       outEmbed < 0 ? nullptr : &outEmbed, outStride, outDistance, CUFFT_C2C, batch);
}

cufftResult planPlane(int rows, int columns) {
  int sizes[] = {4, 4}, embed[] = {rows, columns};
  cufftHandle plan;
  return cufftPlanMany(&plan, 2, sizes, embed, 1, 16, sizes, 1, 16, CUFFT_C2C, 1);
}

void keepsInput(std::vector<int> sizes) {
  static float* const input = managed<float>(1 << 16);
  for (int i = 0; i < 1 << 16; ++i) input[i] = i % 7 + 1;
  cufftHandle plan;
  cufftPlanMany(&plan, sizes.size(), sizes.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2R, 1);
  run(CUFFT_C2R, plan, input);
  cudaDeviceSynchronize();
  int changed = 0;
  for (int i = 0; i < 1 << 16; ++i) changed |= input[i] != i % 7 + 1;
  std::printf("C2R of rank %zu and width %d changes its input: %d\n", sizes.size(), sizes.back(), changed);
}

int main() {
  in = device<double>(1 << 18);
  out = device<double>(1 << 18);
  cufftHandle plan;
  const cufftType kTypes[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
  for (const cufftType planned : kTypes) {
    cufftPlan1d(&plan, 8, planned, 1);
    std::printf("a plan of type %#x, run as each:", planned);
    for (const cufftType type : kTypes) std::printf(" %d", run(type, plan));
    std::printf("\n");
  }
  SHOW(planLayout(1, 4, 1, 0, 1));
  SHOW(planLayout(1, 0, 1, 4, 1));
  SHOW(planLayout(1, 1, 1, 1, 2));
  SHOW(planLayout(-1, 4, 1, 4, 2));
  SHOW(planLayout(1, -4, 1, 4, 2));
  SHOW(planLayout(1, 4, 1, 4, 2, -1, 4));
  SHOW(planLayout(1, 4, 1, 4, 2, 4, -1));
  SHOW(planLayout(0, 0, 0, 0, 2, -1, -1));
  SHOW(planLayout(1, 4, 1, 4, 2, 0, 0));
  SHOW(planLayout(1, 4, 1, 4, 2, 2, 2));
  SHOW(planLayout(1, 4, 1, 4, -1));
  SHOW(planPlane(0, 4));
  SHOW(planPlane(4, 0));
  SHOW(cufftPlan2d(&plan, 4, -1, CUFFT_C2C));
  for (const auto& sizes : std::vector<std::vector<int>>{{8}, {100}, {4096}, {32768}, {4, 4, 4}}) keepsInput(sizes);

  size_t bytes = 0;
  cufftCreate(&plan);
  SHOW(cufftSetStream(plan, nullptr));
  SHOW(cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 0, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftSetAutoAllocation(plan, 0));
  SHOW(cufftDestroy(plan));
  SHOW(cufftDestroy(plan));
  cufftCreate(&plan);
  cufftSetAutoAllocation(plan, 0);
  cufftMakePlan1d(plan, 1 << 16, CUFFT_C2C, 1, &bytes);
  std::printf("65536 points need a work area: %d\n", bytes > 0);
  SHOW(run(CUFFT_C2C, plan));
  cufftPlan1d(&plan, 8, CUFFT_C2R, 1);
  SHOW(run(CUFFT_C2R, plan, in, reinterpret_cast<float*>(out) + 1));
  cufftPlan1d(&plan, 8, CUFFT_D2Z, 1);
  SHOW(run(CUFFT_D2Z, plan, in + 1));
  SHOW(cudaDeviceSynchronize());
}
