// cuBLAS: which types, alignments, increments and modes it takes. In a row of answers, . is success, v an invalid value
// and - not supported
// link: -lcublas
#include <cublas_v2.h>

#include "probe.h"

struct Type {
  const char* name;
  cudaDataType type;
};
constexpr Type kTypes[] = {{"f16", CUDA_R_16F}, {"bf16", CUDA_R_16BF}, {"f32", CUDA_R_32F},
                           {"f64", CUDA_R_64F}, {"i8", CUDA_R_8I},     {"i32", CUDA_R_32I},
                           {"c32", CUDA_C_32F}, {"c64", CUDA_C_64F},   {"e4m3", CUDA_R_8F_E4M3}};
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
constexpr auto kDefault = CUBLAS_GEMM_DEFAULT;
const double kFactor[2] = {1.0000002, 0};
cublasHandle_t h;
char *a, *b, *c;

void mark(int status) { std::putchar(status == 0 ? '.' : status == 7 ? 'v' : status == 15 ? '-' : '?'); }

void productTypes() {
  std::printf("GemmEx: a group for each type of C, with an answer for each compute type\n");
  for (const Type& in : kTypes) {
    std::printf("%-5s", in.name);
    for (const Type& out : kTypes) {
      std::printf(" ");
      for (const int compute : {64, 65, 68, 69, 74, 75, 77, 78, 70, 71, 72, 73})
        mark(cublasGemmEx(h, T, N, 16, 16, 16, kFactor, a, in.type, 16, b, in.type, 16, kFactor, c, out.type, 16,
                          cublasComputeType_t(compute), kDefault));
    }
    std::printf("\n");
  }
  SHOW(cublasGemmEx(h, T, N, 16, 16, 16, kFactor, a, CUDA_R_16F, 16, b, CUDA_R_32F, 16, kFactor, c, CUDA_R_32F, 16,
                    CUBLAS_COMPUTE_32F, kDefault));
}

struct IntegerProduct {
  cublasOperation_t opA, opB;
  int m = 16, n = 16, k = 16, lda = 32, ldb = 32, ldc = 32, atA = 0, atB = 0, atC = 0;
};

void integerLayouts() {
  using P = IntegerProduct;
  std::printf("8-bit products with 1, 2 and 4 added to m, n, k, lda, ldb, ldc, and the addresses of A, B and C\n");
  for (const auto result : {CUDA_R_32I, CUDA_R_32F}) {
    for (const P plain : {P{N, N}, P{N, T}, P{T, N}, P{T, T}}) {
      std::printf("type %d, %c%c:", result, "NT"[plain.opA], "NT"[plain.opB]);
      for (const auto member : {&P::m, &P::n, &P::k, &P::lda, &P::ldb, &P::ldc, &P::atA, &P::atB, &P::atC}) {
        std::printf(" ");
        for (const int more : {1, 2, 4}) {
          P p = plain;
          p.*member += more;
          mark(cublasGemmEx(h, p.opA, p.opB, p.m, p.n, p.k, kFactor, a + p.atA, CUDA_R_8I, p.lda, b + p.atB, CUDA_R_8I,
                            p.ldb, kFactor, c + 4 * p.atC, result, p.ldc,
                            result == CUDA_R_32I ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, kDefault));
        }
      }
      std::printf("\n");
    }
  }
}

/// Prints the combinations of three types that a routine takes.
template <class Call>
void vectorTypes(const char* title, Call call) {
  std::printf("%s takes", title);
  for (const Type& vector : kTypes) {
    for (const Type& scalar : kTypes) {
      for (const Type& execution : kTypes) {
        if (call(vector.type, scalar.type, execution.type) == 0)
          std::printf(" %s/%s/%s", vector.name, scalar.name, execution.name);
      }
    }
  }
  std::printf("\n");
}

void settings() {
  std::printf("math modes: ");
  for (int mode = 0; mode < 34; ++mode) mark(cublasSetMathMode(h, cublasMath_t(mode)));
  cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
  std::printf("\nalgorithms: ");
  for (const int algorithm : {-2, -1, 0, 23, 24, 98, 99, 100, 115, 116})
    mark(cublasGemmEx(h, N, N, 16, 16, 16, kFactor, a, CUDA_R_32F, 16, b, CUDA_R_32F, 16, kFactor, c, CUDA_R_32F, 16,
                      CUBLAS_COMPUTE_32F, cublasGemmAlgo_t(algorithm)));
  std::printf("\n");
  SHOW(cublasSetSmCountTarget(h, 100000));
  cublasSetSmCountTarget(h, 0);
}

void arguments() {
  const float one = 1, zero = 0;
  float *x = managed<float>(64), *y = managed<float>(64), *z = managed<float>(64);
  SHOW(cublasSgemv(h, N, 2, 2, &one, x, 2, y, 1, &one, z, 0));
  SHOW(cublasSgemv(h, T, 2, 2, &one, x, 2, y, 0, &one, z, 1));
  SHOW(cublasSgemv(h, N, 2, -1, &one, x, 2, y, 1, &one, z, 1));
  SHOW(cublasSsymv(h, kLower, 2, &one, x, 2, y, 0, &one, z, 1));
  SHOW(cublasSger(h, 2, 2, &one, x, 0, y, 1, z, 2));
  SHOW(cublasSgemvStridedBatched(h, N, 2, 2, &one, x, 2, 4, y, 0, 2, &one, z, 1, 2, 1));
  SHOW(cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, x, 2, 4, y, 2, 4, &zero, z, 2, 4, -1));
  SHOW(cublasSgeam(h, N, T, 2, 2, &one, x, 2, &one, z, 2, z, 2));
  SHOW(cublasSgeam(h, N, T, 2, 2, &one, x, 2, &zero, z, 2, z, 2));
  SHOW(cublasSgeam(h, N, N, 2, 2, &one, z, 2, &one, y, 2, z, 2));
  SHOW(cublasSdgmm(h, CUBLAS_SIDE_LEFT, 2, 2, z, 4, y, 1, z, 2));
  SHOW(cublasSsyrk(h, CUBLAS_FILL_MODE_FULL, N, 2, 2, &one, x, 2, &one, z, 2));
  SHOW(cublasSetMatrix(4, 2, 4, x, 4, z, 2));
  SHOW(cublasSetMatrix(4, 1, 4, x, 2, z, 2));

  float** list = managedCopy<float*>({x, y});
  int *pivots = managed<int>(8), info = 9;
  const auto showInfo = [&](const char* title, int status) { std::printf("%s: %d, info %d\n", title, status, info); };
  showInfo("getrs, n", cublasSgetrsBatched(h, N, -1, 1, list, 3, pivots, list + 1, 3, &info, 1));
  showInfo("getrs, columns", cublasSgetrsBatched(h, N, 3, -1, list, 3, pivots, list + 1, 3, &info, 1));
  showInfo("getrs, ldb", cublasSgetrsBatched(h, N, 3, 1, list, 3, pivots, list + 1, 2, &info, 1));
  showInfo("geqrf, m", cublasSgeqrfBatched(h, -1, 3, list, 3, list + 1, &info, 1));
  showInfo("geqrf, n", cublasSgeqrfBatched(h, 3, -1, list, 3, list + 1, &info, 1));
  showInfo("gels, wide", cublasSgelsBatched(h, N, 2, 3, 1, list, 3, list + 1, 3, &info, pivots, 1));
  showInfo("gels, transposed", cublasSgelsBatched(h, T, 3, 2, 1, list, 3, list + 1, 3, &info, pivots, 1));
  showInfo("gels, lda", cublasSgelsBatched(h, N, 3, 2, 1, list, 2, list + 1, 3, &info, pivots, 1));
  list = managedCopy<float*>({managedCopy<float>({1, 1, 1, 0, 1, 2}), managedCopy<float>({1, 3, 8})});
  showInfo("gels", cublasSgelsBatched(h, N, 3, 2, 1, list, 3, list + 1, 3, &info, pivots, 1));
  cudaDeviceSynchronize();
  showValues("its solution", list[1], 2);

  int index = 0;
  for (const auto& values :
       std::vector<std::vector<float>>{{NAN, NAN, NAN}, {NAN, 0, 0}, {2, NAN, 1}, {1, INFINITY, NAN}}) {
    const float* vector = managedCopy(values);
    cublasIsamax(h, 3, vector, 1, &index);
    std::printf("amax %d", index);
    cublasIsamin(h, 3, vector, 1, &index);
    std::printf(", amin %d\n", index);
  }
}

int main() {
  cublasCreate(&h);
  a = device<char>(1 << 16);
  b = device<char>(1 << 16);
  c = device<char>(1 << 16);
  settings();
  arguments();
  double result[2];
  vectorTypes("AxpyEx", [&](auto x, auto s, auto e) { return cublasAxpyEx(h, 4, kFactor, s, a, x, 1, b, x, 1, e); });
  vectorTypes("ScalEx", [&](auto x, auto s, auto e) { return cublasScalEx(h, 4, kFactor, s, a, x, 1, e); });
  vectorTypes("DotEx", [&](auto x, auto s, auto e) { return cublasDotEx(h, 4, a, x, 1, b, x, 1, result, s, e); });
  vectorTypes("Nrm2Ex", [&](auto x, auto s, auto e) { return cublasNrm2Ex(h, 4, a, x, 1, result, s, e); });
  productTypes();
  integerLayouts();
  SHOW(cudaDeviceSynchronize());
}
