// cuBLASLt: which products have an algorithm
// link: -lcublasLt
#include <cublasLt.h>

#include "probe.h"

cublasLtHandle_t h;
char *a, *b, *c, *work;
float* scale;
struct Case {
  cudaDataType in, out;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cudaDataType scaleType = CUDA_R_32F;
  cublasOperation_t opA = CUBLAS_OP_T;
  int n = 32;
  int order = CUBLASLT_ORDER_COL;
  int epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  bool scalesA = false, bias = true;
  int auxLd = 128;
};
void run(const char* what, Case k) {
  cublasLtMatmulDesc_t d;
  int made = cublasLtMatmulDescCreate(&d, k.compute, k.scaleType);
  if (made) {
    printf("%s: create %d\n", what, made);
    return;
  }
#define SET(name, value) cublasLtMatmulDescSetAttribute(d, CUBLASLT_MATMUL_DESC_##name, &value, sizeof value)
  SET(TRANSA, k.opA);
  SET(EPILOGUE, k.epilogue);
  void *bias = work + (8 << 20), *aux = work + (9 << 20);
  int64_t ld = k.auxLd;
  if (k.bias && (k.epilogue & 4)) SET(BIAS_POINTER, bias);
  if (k.epilogue & 128) {
    SET(EPILOGUE_AUX_POINTER, aux);
    SET(EPILOGUE_AUX_LD, ld);
  }
  if (k.scalesA) SET(A_SCALE_POINTER, scale);
  cublasLtMatrixLayout_t in, out;
  cublasLtMatrixLayoutCreate(&in, k.in, k.n, k.n, k.n);
  cublasLtMatrixLayoutCreate(&out, k.out, k.n, k.n, k.n);
  for (auto l : {in, out}) cublasLtMatrixLayoutSetAttribute(l, CUBLASLT_MATRIX_LAYOUT_ORDER, &k.order, 4);
  cublasLtMatmulPreference_t p;
  cublasLtMatmulPreferenceCreate(&p);
  size_t bytes = 8 << 20;
  cublasLtMatmulPreferenceSetAttribute(p, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, 8);
  cublasLtMatmulHeuristicResult_t r;
  int found = 0, s = cublasLtMatmulAlgoGetHeuristic(h, d, in, in, out, out, p, 1, &r, &found);
  float factors[4] = {1, 0, 0, 0};
  int m = cublasLtMatmul(h, d, factors, a, in, b, in, factors + 2, c, out, c, out, nullptr, work, bytes, 0);
  printf("%s: heuristic %d with %d; matmul %d; %s\n", what, s, found, m, cudaGetErrorName(cudaDeviceSynchronize()));
}
int main() {
  cublasLtCreate(&h);
  a = device<char>(1 << 16);
  b = device<char>(1 << 16);
  c = device<char>(1 << 16);
  work = device<char>(10 << 20);
  scale = device<float>(4);
  const Case floats{CUDA_R_32F, CUDA_R_32F}, halves{CUDA_R_16F, CUDA_R_16F}, fp8{CUDA_R_8F_E4M3, CUDA_R_16BF};
  Case k;
  run("floats", floats);
  run("fp8, TN", fp8);
  k = fp8;
  k.opA = CUBLAS_OP_N;
  run("fp8, NN", k);
  k = fp8;
  k.n = 10;
  run("fp8, 10 by 10", k);
  k = fp8;
  k.in = CUDA_R_8F_E5M2;
  run("e5m2 by e5m2", k);
  k = fp8;
  k.out = CUDA_R_8F_E4M3;
  run("fp8 for C as well", k);
  k = floats;
  k.scalesA = true;
  run("floats with a scale for A", k);
  k = floats;
  k.scaleType = CUDA_R_64F;
  run("floats with a double alpha", k);
  k = halves;
  k.scaleType = CUDA_R_16F;
  run("halves, 32F compute, half alpha", k);
  k = floats;
  k.order = CUBLASLT_ORDER_ROW;
  run("rows", k);
  k.epilogue = CUBLASLT_EPILOGUE_BIAS;
  run("rows with a bias", k);
  k.epilogue = CUBLASLT_EPILOGUE_RELU;
  run("rows with ReLU", k);
  k = halves;
  k.epilogue = CUBLASLT_EPILOGUE_RELU_AUX;
  run("ReLU mask, ld 128", k);
  k.auxLd = 32;
  run("ReLU mask, ld 32", k);
  k = floats;
  k.epilogue = 9999 & ~132;
  run("an unknown epilogue", k);
  k = Case{CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, CUDA_R_32I};
  run("int8, TN", k);
  k.n = 10;
  run("int8, 10 by 10", k);
  k = floats;
  k.epilogue = CUBLASLT_EPILOGUE_BIAS;
  k.bias = false;
  run("a bias with no pointer", k);
}
