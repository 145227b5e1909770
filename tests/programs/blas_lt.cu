// cuBLASLt's product with each kind of epilogue, and in row-major order, against plain loops.
// link: -lcublasLt
#include <cublasLt.h>

#include "check.h"

constexpr int kM = 16, kN = 8, kK = 4, kMaskLd = 128;

double gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

struct Problem {
  Problem() {
    for (int i = 0; i < kM * kK; ++i) a[i] = (i % 5 - 2) / 2.0F;
    for (int i = 0; i < kK * kN; ++i) b[i] = (i % 7 - 3) / 2.0F;
    for (int i = 0; i < kM * kN; ++i) c[i] = i % 3;
    for (int i = 0; i < kM; ++i) bias[i] = i % 4 - 2;
  }

  /// An element of A B + 2 C, counted in column-major order.
  double plain(int index) const {
    double sum = 2 * c[index];
    for (int l = 0; l < kK; ++l) sum += a[index % kM + l * kM] * b[l + index / kM * kK];
    return sum;
  }

  template <class T>
  void set(cublasLtMatmulDescAttributes_t attribute, T value) {
    CHECK_OK(cublasLtMatmulDescSetAttribute(&product, attribute, &value, sizeof value));
  }

  void run(cublasLtEpilogue_t epilogue, int64_t auxLd = kM, cublasLtOrder_t order = CUBLASLT_ORDER_COL) {
    CHECK_OK(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    set<float*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    set<float*>(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, auxLd);
    cublasLtMatrixLayoutOpaque_t ofA, ofB, ofC, ofD;
    CHECK_OK(cublasLtMatrixLayoutInit(&ofA, CUDA_R_32F, kM, kK, kM));
    CHECK_OK(cublasLtMatrixLayoutInit(&ofB, CUDA_R_32F, kK, kN, kK));
    CHECK_OK(cublasLtMatrixLayoutInit(&ofC, CUDA_R_32F, kM, kN, order == CUBLASLT_ORDER_COL ? kM : kN));
    CHECK_OK(cublasLtMatrixLayoutSetAttribute(&ofC, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
    CHECK_OK(cublasLtMatrixLayoutInit(&ofD, CUDA_R_32F, kM, kN, order == CUBLASLT_ORDER_COL ? kM : kN));
    CHECK_OK(cublasLtMatrixLayoutSetAttribute(&ofD, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));

    cublasLtHandle_t handle;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t choice;
    int found = 0;
    const float alpha = 1, beta = 2;
    CHECK_OK(cublasLtCreate(&handle));
    CHECK_OK(cublasLtMatmulPreferenceCreate(&preference));
    CHECK_EQ(cublasLtMatmulAlgoGetHeuristic(handle, &product, &ofB, &ofA, &ofC, &ofD, preference, 1, &choice, &found),
             CUBLAS_STATUS_INVALID_VALUE);
    CHECK_OK(cublasLtMatmulAlgoGetHeuristic(handle, &product, &ofA, &ofB, &ofC, &ofD, preference, 1, &choice, &found));
    CHECK_EQ(found, 1);
    CHECK_OK(cublasLtMatmul(handle, &product, &alpha, a, &ofA, b, &ofB, &beta, c, &ofC, d, &ofD, &choice.algo, nullptr,
                            0, nullptr));
    CHECK_OK(cudaDeviceSynchronize());
    CHECK_OK(cublasLtMatmulPreferenceDestroy(preference));
    CHECK_OK(cublasLtDestroy(handle));
  }

  using Floats = Managed<float>;
  Floats a = Floats(kM * kK), b = Floats(kK * kN), c = Floats(kM * kN), d = Floats(kM * kN);
  Floats bias = Floats(kM), aux = Floats(kM * kN);
  cublasLtMatmulDescOpaque_t product;
};

int main() {
  Problem p;
  p.run(CUBLASLT_EPILOGUE_DEFAULT, kM, CUBLASLT_ORDER_ROW);
  for (int i = 0; i < kM * kN; ++i) {
    const int byRows = i % kM * kN + i / kM;
    CHECK_EQ(p.d[byRows], p.plain(i) + 2 * (p.c[byRows] - p.c[i]));
  }

  p.run(CUBLASLT_EPILOGUE_RELU_AUX_BIAS, kMaskLd);
  for (int i = 0; i < kM * kN; ++i) CHECK_EQ(p.d[i], std::fmax(0, p.plain(i) + p.bias[i % kM]));
  p.run(CUBLASLT_EPILOGUE_DRELU, kMaskLd);
  for (int i = 0; i < kM * kN; ++i) CHECK_EQ(p.d[i], p.plain(i) + p.bias[i % kM] > 0 ? p.plain(i) : 0);

  p.run(CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
  for (int i = 0; i < kM * kN; ++i) {
    CHECK_EQ(p.aux[i], p.plain(i) + p.bias[i % kM]);
    CHECK_NEAR(p.d[i], gelu(p.aux[i]), 1e-5);
  }
  p.run(CUBLASLT_EPILOGUE_DGELU_BGRAD);
  double sums[kM] = {};
  for (int i = 0; i < kM * kN; ++i) {
    CHECK_NEAR(p.d[i], p.plain(i) * (gelu(p.aux[i] + 1e-5) - gelu(p.aux[i] - 1e-5)) / 2e-5, 1e-4);
    sums[i % kM] += p.d[i];
  }
  for (int i = 0; i < kM; ++i) CHECK_NEAR(p.bias[i], sums[i], 1e-4);

  p.run(CUBLASLT_EPILOGUE_BGRADA);
  for (int i = 0; i < kM; ++i) CHECK_EQ(p.bias[i], p.a[i] + p.a[i + kM] + p.a[i + 2 * kM] + p.a[i + 3 * kM]);
  return finish();
}
