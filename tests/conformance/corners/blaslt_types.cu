// cuBLASLt: the types, epilogues and layouts that have an algorithm. In a row of answers, . is success, v an invalid
// value and - not supported
// link: -lcublasLt
#include <cublasLt.h>

#include "probe.h"

struct Type {
  const char* name;
  cudaDataType type;
};
constexpr Type f16 = {"f16", CUDA_R_16F}, bf16 = {"bf16", CUDA_R_16BF}, f32 = {"f32", CUDA_R_32F},
               f64 = {"f64", CUDA_R_64F}, i8 = {"i8", CUDA_R_8I}, i32 = {"i32", CUDA_R_32I}, c32 = {"c32", CUDA_C_32F},
               c64 = {"c64", CUDA_C_64F}, e4m3 = {"e4m3", CUDA_R_8F_E4M3}, e5m2 = {"e5m2", CUDA_R_8F_E5M2};
constexpr Type kTypes[] = {f16, bf16, f32, f64, i8, i32, c32, c64, e4m3, e5m2};

struct Product {
  Type a, b, c, d;
  int compute = CUBLAS_COMPUTE_32F;
  Type scale = f32;
  int opA = CUBLAS_OP_T, opB = CUBLAS_OP_N, opC = CUBLAS_OP_N, rowsA = 0, rowsB = 0, rowsC = 0, rowsD = 0;
  int m = 128, n = 128, k = 128, lda = 256, ldb = 256, ldc = 256, ldd = 256, auxLd = 256;
  int epilogue = CUBLASLT_EPILOGUE_DEFAULT, biasType = -1, pointer = -1;
};

cublasLtHandle_t handle;
cublasLtMatmulPreference_t preference;
void* memory;

cublasLtMatrixLayout_t layoutOf(Type type, int rows, int columns, int ld, int op, int order) {
  cublasLtMatrixLayout_t layout;
  cublasLtMatrixLayoutCreate(&layout, type.type, op == CUBLAS_OP_N ? rows : columns, op == CUBLAS_OP_N ? columns : rows,
                             ld);
  cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  return layout;
}

int statusOf(const Product& p) {
  cublasLtMatmulDesc_t product;
  if (const int status = cublasLtMatmulDescCreate(&product, cublasComputeType_t(p.compute), p.scale.type))
    return status;
  const auto set = [&](int attribute, auto value) {
    cublasLtMatmulDescSetAttribute(product, cublasLtMatmulDescAttributes_t(attribute), &value, sizeof value);
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, p.opA);
  set(CUBLASLT_MATMUL_DESC_TRANSB, p.opB);
  set(CUBLASLT_MATMUL_DESC_TRANSC, p.opC);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, p.epilogue);
  set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, p.biasType);
  if (p.epilogue & (4 | 16 | 256 | 512)) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, memory);
  if (p.epilogue & 128)
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, memory), set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{p.auxLd});
  if (p.pointer >= 0) set(p.pointer, memory);
  const cublasLtMatrixLayout_t layouts[] = {
      layoutOf(p.a, p.m, p.k, p.lda, p.opA, p.rowsA), layoutOf(p.b, p.k, p.n, p.ldb, p.opB, p.rowsB),
      layoutOf(p.c, p.m, p.n, p.ldc, p.opC, p.rowsC), layoutOf(p.d, p.m, p.n, p.ldd, CUBLAS_OP_N, p.rowsD)};
  cublasLtMatmulHeuristicResult_t result;
  int found = 0;
  const int status = cublasLtMatmulAlgoGetHeuristic(handle, product, layouts[0], layouts[1], layouts[2], layouts[3],
                                                    preference, 1, &result, &found);
  for (const auto layout : layouts) cublasLtMatrixLayoutDestroy(layout);
  cublasLtMatmulDescDestroy(product);
  return status == 0 && found == 0 ? -1 : status;
}

void mark(const Product& product) {
  const int status = statusOf(product);
  std::putchar(status == 0 ? '.' : status == 7 ? 'v' : status == 15 ? '-' : '?');
}

void types() {
  std::printf(
      "a group for each type of C and D, with an answer for each of 16F/f16, 32F/f32, 32F/c32, TF32/f32, 64F/f64, "
      "64F/c64, 32I/i32, 32I/f32\n");
  const std::pair<int, Type> kPrecisions[] = {{64, f16}, {68, f32}, {68, c32}, {77, f32},
                                              {70, f64}, {70, c64}, {72, i32}, {72, f32}};
  for (const Type& in : kTypes) {
    std::printf("%-5s", in.name);
    for (const Type& out : kTypes) {
      std::printf(" ");
      for (const auto& [compute, scale] : kPrecisions) mark({in, in, out, out, compute, scale});
    }
    std::printf("\n");
  }
  std::printf("a group for each of C in f16, bf16 and f32, with an answer for each type of D\n");
  for (const auto& [a, b] :
       {std::pair(e4m3, e4m3), {e4m3, e5m2}, {e5m2, e4m3}, {f16, f16}, {f32, f32}, {f16, bf16}, {f16, e4m3}}) {
    std::printf("%s by %s:", a.name, b.name);
    for (const Type& c : {f16, bf16, f32}) {
      std::printf(" ");
      for (const Type& d : kTypes) mark({a, b, c, d});
    }
    std::printf("\n");
  }
}

/// A group of answers, for the product with each of these values in one member.
void vary(Product product, int Product::* member, std::initializer_list<int> values, int base = 0) {
  std::printf(" ");
  for (const int value : values) product.*member = base + value, mark(product);
}

void variations(const Product& plain) {
  using P = Product;
  const auto epilogues = {2, 130, 4, 6, 134, 136, 152, 32, 160, 36, 164, 192, 208, 256, 512, 0, 3, 34, 128};
  std::printf("== %s to %s\nepilogues, then with rows in C and D, then with rows in A and B:", plain.a.name,
              plain.d.name);
  vary(plain, &P::epilogue, epilogues);
  P changed = plain;
  changed.rowsC = changed.rowsD = 1;
  vary(changed, &P::epilogue, epilogues);
  changed = plain;
  changed.rowsA = changed.rowsB = 1;
  std::swap(changed.opA, changed.opB);
  vary(changed, &P::epilogue, epilogues);

  std::printf("\nbias types, the ld of a mask and of GELU's input, scales of A, B, C and D and the maximum:");
  changed = plain;
  changed.epilogue = CUBLASLT_EPILOGUE_BIAS;
  vary(changed, &P::biasType, {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_R_32I});
  for (const int epilogue : {CUBLASLT_EPILOGUE_RELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX})
    changed = plain, changed.epilogue = epilogue, vary(changed, &P::auxLd, {0, 129, 132, 136, 192});
  vary(
      plain, &P::pointer,
      {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, CUBLASLT_MATMUL_DESC_C_SCALE_POINTER,
       CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER});

  std::printf("\nthe other operation on A, B and C, and the other order of A, B, C and D: ");
  for (const auto member : {&P::opA, &P::opB, &P::opC, &P::rowsA, &P::rowsB, &P::rowsC, &P::rowsD})
    changed = plain, changed.*member ^= 1, mark(changed);
  std::printf("\n1, 2, 4, 8 and 16 added to m, n, k, lda, ldb, ldc, ldd, and both of those:");
  for (const auto member : {&P::m, &P::n, &P::k, &P::lda, &P::ldb, &P::ldc, &P::ldd})
    vary(plain, member, {1, 2, 4, 8, 16}, plain.*member);
  std::printf(" ");
  for (const int more : {1, 2, 4, 8, 16}) changed = plain, changed.ldc = changed.ldd += more, mark(changed);
  std::printf("\n");
}

int main() {
  cublasLtCreate(&handle);
  memory = device<char>(1 << 20);
  cublasLtMatmulPreferenceCreate(&preference);
  const uint64_t bytes = 32 << 20;
  cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
  types();
  for (const Product& plain : {Product{f32, f32, f32, f32},
                               {f16, f16, f16, f16},
                               {bf16, bf16, bf16, bf16},
                               {bf16, bf16, f32, f32},
                               {f64, f64, f64, f64, CUBLAS_COMPUTE_64F, f64},
                               {c32, c32, c32, c32, CUBLAS_COMPUTE_32F, c32},
                               {i8, i8, i32, i32, CUBLAS_COMPUTE_32I, i32},
                               {i8, i8, i8, i8, CUBLAS_COMPUTE_32I, f32},
                               {e4m3, e4m3, bf16, bf16},
                               {e4m3, e4m3, f32, f32},
                               {e4m3, e4m3, bf16, e4m3}})
    variations(plain);
}
