// cuSOLVER's dense routines: results, what `info` says, and refusals. Vectors that have no fixed sign show magnitudes
// link: -lcusolver
#include <cusolverDn.h>

#include "probe.h"

using Numbers = std::vector<double>;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
constexpr auto kVectors = CUSOLVER_EIG_MODE_VECTOR, kValues = CUSOLVER_EIG_MODE_NOVECTOR;
constexpr auto kDouble = CUDA_R_64F;
constexpr int kWork = 1 << 22;
const Numbers kGeneral = {1, 4, 2, 2, 5, 1, 3, 7, 8}, kDefinite = {4, 2, 1, 2, 6, 3, 1, 3, 9},
              kTall = {1, 4, 2, 2, 5, 1}, kSingular = {1, 2, 4, 2, 4, 8, 1, 0, 1};

cusolverDnHandle_t h;
cusolverDnParams_t params;
double *a, *b, *w, *u, *v, *work;
int *pivots, *info;
std::vector<char> onHost(1 << 20);

void load(const Numbers& matrix, const Numbers& right = {1, 2, 3}) {
  cudaDeviceSynchronize();
  std::copy(matrix.begin(), matrix.end(), a);
  std::copy(right.begin(), right.end(), b);
}

void report(const char* call, int status) {
  cudaDeviceSynchronize();
  std::printf("%.100s -> %d, info %d\n", call, status, *info);
  *info = 77;
}
#define RUN(...) report(#__VA_ARGS__, __VA_ARGS__)

void showMagnitudes(const char* title, const double* values, size_t count) {
  Numbers sizes(values, values + count);
  for (double& size : sizes) size = std::fabs(size);
  showValues(title, sizes.data(), count);
}

void cholesky() {
  load(kDefinite);
  RUN(cusolverDnDpotrf(h, kLower, 3, a, 3, work, kWork, info));
  showValues("L", a, 9);
  RUN(cusolverDnDpotrs(h, kLower, 3, 1, a, 3, b, 3, info));
  showValues("x", b, 3);
  RUN(cusolverDnDpotri(h, kLower, 3, a, 3, work, kWork, info));
  showValues("the inverse", a, 9);
  load(kDefinite);
  RUN(cusolverDnXpotrf(h, params, kUpper, 3, kDouble, a, 3, kDouble, work, kWork, onHost.data(), onHost.size(), info));
  RUN(cusolverDnDlauum(h, kUpper, 3, a, 3, work, kWork, info));
  showValues("U times its transpose", a, 9);
  RUN(cusolverDnXtrtri(h, kUpper, CUBLAS_DIAG_NON_UNIT, 3, kDouble, a, 3, work, kWork, onHost.data(), onHost.size(),
                       info));
  showValues("the inverse of that triangle", a, 9);
  load(kSingular);
  RUN(cusolverDnDpotrf(h, kLower, 3, a, 3, work, kWork, info));
  load(kDefinite);
  double** list = managedCopy<double*>({a, b});
  RUN(cusolverDnDpotrfBatched(h, kLower, 3, list, 3, info, 1));
  RUN(cusolverDnDpotrsBatched(h, kLower, 3, 1, list, 3, list + 1, 3, info, 1));
  showValues("x", b, 3);
  RUN(cusolverDnDpotrsBatched(h, kLower, 3, 2, list, 3, list + 1, 3, info, 1));
}

void lu() {
  load(kGeneral);
  RUN(cusolverDnDgetrf(h, 3, 3, a, 3, work, pivots, info));
  showValues("LU", a, 9);
  showValues("pivots", pivots, 3);
  RUN(cusolverDnDgetrs(h, CUBLAS_OP_T, 3, 1, a, 3, pivots, b, 3, info));
  RUN(cusolverDnDlaswp(h, 1, b, 3, 1, 3, pivots, 1));
  showValues("x, exchanged", b, 3);
  load(kGeneral);
  RUN(cusolverDnDgetrf(h, 3, 3, a, 3, work, nullptr, info));
  RUN(cusolverDnDgetrs(h, CUBLAS_OP_N, 3, 1, a, 3, nullptr, b, 3, info));
  showValues("x without pivots", b, 3);
  load(kSingular);
  RUN(cusolverDnDgetrf(h, 3, 3, a, 3, work, pivots, info));
  load(kGeneral);
  int64_t* wide = managed<int64_t>(3);
  RUN(cusolverDnXgetrf(h, params, 3, 3, kDouble, a, 3, wide, kDouble, work, kWork, onHost.data(), onHost.size(), info));
  RUN(cusolverDnXgetrs(h, params, CUBLAS_OP_N, 3, 1, kDouble, a, 3, wide, kDouble, b, 3, info));
  showValues("x", b, 3);
  load({0, 2, 1, 2, 0, 3, 1, 3, 9});
  RUN(cusolverDnDsytrf(h, kLower, 3, a, 3, pivots, work, kWork, info));
  showValues("LDL", a, 9);
  showValues("pivots", pivots, 3);
  std::copy_n(pivots, 3, wide);
  RUN(cusolverDnXsytrs(h, kLower, 3, 1, kDouble, a, 3, wide, kDouble, b, 3, work, kWork, onHost.data(), onHost.size(),
                       info));
  showValues("x", b, 3);
  int iterations;
  load(kGeneral);
  RUN(cusolverDnDSgesv(h, 3, 1, a, 3, pivots, b, 3, w, 3, work, 8 * kWork, &iterations, info));
  showValues("x", w, 3);
  showValues("A", a, 9);
  load(kTall);
  RUN(cusolverDnDDgels(h, 3, 2, 1, a, 3, b, 3, w, 3, work, 8 * kWork, &iterations, info));
  showValues("x", w, 2);
}

void orthogonal() {
  load(kTall);
  RUN(cusolverDnDgeqrf(h, 3, 2, a, 3, w, work, kWork, info));
  showValues("QR", a, 6);
  showValues("tau", w, 2);
  RUN(cusolverDnDormqr(h, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, 3, 1, 2, a, 3, w, b, 3, work, kWork, info));
  showValues("Q'b", b, 3);
  RUN(cusolverDnDormqr(h, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, 3, 1, 2, a, 3, w, b, 3, work, kWork, info));
  RUN(cusolverDnDorgqr(h, 3, 2, 2, a, 3, w, work, kWork, info));
  showValues("Q", a, 6);
  RUN(cusolverDnDorgqr(h, 2, 3, 2, a, 3, w, work, kWork, info));
  load(kTall);
  RUN(cusolverDnDgebrd(h, 3, 2, a, 3, w, w + 2, u, v, work, kWork, info));
  showValues("the two diagonals", w, 3);
  RUN(cusolverDnDorgbr(h, CUBLAS_SIDE_LEFT, 3, 2, 2, a, 3, u, work, kWork, info));
  showValues("Q", a, 6);
  RUN(cusolverDnDgebrd(h, 2, 3, a, 3, w, w + 2, u, v, work, kWork, info));
  load(kDefinite);
  RUN(cusolverDnDsytrd(h, kLower, 3, a, 3, w, w + 3, u, work, kWork, info));
  showValues("the diagonals", w, 5);
  RUN(cusolverDnDormtr(h, CUBLAS_SIDE_LEFT, kLower, CUBLAS_OP_N, 3, 1, a, 3, u, b, 3, work, kWork, info));
  showValues("Qb", b, 3);
  RUN(cusolverDnDorgtr(h, kLower, 3, a, 3, u, work, kWork, info));
  showValues("Q", a, 9);
}

void eigenvalues() {
  load(kDefinite);
  RUN(cusolverDnDsyevd(h, kVectors, kLower, 3, a, 3, w, work, kWork, info));
  showValues("values", w, 3);
  showMagnitudes("vectors", a, 9);
  int found = 0;
  load(kDefinite);
  RUN(cusolverDnDsyevdx(h, kVectors, CUSOLVER_EIG_RANGE_I, kUpper, 3, a, 3, 0, 0, 2, 3, &found, w, work, kWork, info));
  showValues("values", w, found);
  showMagnitudes("vectors", a, 3 * found);
  load(kDefinite);
  RUN(cusolverDnDsyevdx(h, kValues, CUSOLVER_EIG_RANGE_V, kLower, 3, a, 3, 0, 6, 0, 0, &found, w, work, kWork, info));
  showValues("values", w, found);
  RUN(cusolverDnDsyevdx(h, kValues, CUSOLVER_EIG_RANGE_I, kLower, 3, a, 3, 0, 0, 2, 4, &found, w, work, kWork, info));
  load(kDefinite, {2, 1, 0, 1, 3, 0, 0, 0, 1});
  RUN(cusolverDnDsygvd(h, CUSOLVER_EIG_TYPE_1, kVectors, kLower, 3, a, 3, b, 3, w, work, kWork, info));
  showValues("values", w, 3);
  showMagnitudes("vectors", a, 9);
  showValues("B", b, 9);
  load(kDefinite, kSingular);
  RUN(cusolverDnDsygvd(h, CUSOLVER_EIG_TYPE_2, kVectors, kLower, 3, a, 3, b, 3, w, work, kWork, info));
  syevjInfo_t jacobi;
  cusolverDnCreateSyevjInfo(&jacobi);
  load(kDefinite);
  RUN(cusolverDnDsyevj(h, kVectors, kLower, 3, a, 3, w, work, kWork, info, jacobi));
  showValues("values", w, 3);
  double residual = 1;
  SHOW(cusolverDnXsyevjGetResidual(h, jacobi, &residual));
  showValues("residual", &residual, 1);
  load(kDefinite);
  RUN(cusolverDnDsyevjBatched(h, kValues, kLower, 3, a, 3, w, work, kWork, info, jacobi, 1));
  SHOW(cusolverDnXsyevjGetResidual(h, jacobi, &residual));
  load({2, 1, 0, 1, 1, -1, 5, 0});
  RUN(cusolverDnZheevd(h, kValues, kLower, 2, reinterpret_cast<cuDoubleComplex*>(a), 2, w,
                       reinterpret_cast<cuDoubleComplex*>(work), kWork / 2, info));
  showValues("values", w, 2);
  for (const auto type : {kDouble, CUDA_C_64F}) {
    load({1, 2, -2, 1});
    RUN(cusolverDnXgeev(h, params, kValues, kVectors, 2, kDouble, a, 2, type, w, kDouble, nullptr, 2, kDouble, v, 2,
                        kDouble, work, 8 * kWork, onHost.data(), onHost.size(), info));
    showValues("values", w, 4);
  }
}

void singularValues() {
  load(kTall);
  RUN(cusolverDnDgesvd(h, 'A', 'A', 3, 2, a, 3, w, u, 3, v, 2, work, kWork, nullptr, info));
  showValues("values", w, 2);
  showMagnitudes("U", u, 9);
  showMagnitudes("V'", v, 4);
  RUN(cusolverDnDgesvd(h, 'A', 'A', 2, 3, a, 2, w, u, 2, v, 3, work, kWork, nullptr, info));
  RUN(cusolverDnDgesvd(h, 'O', 'O', 3, 2, a, 3, w, u, 3, v, 2, work, kWork, nullptr, info));
  RUN(cusolverDnDgesvd(h, 'X', 'N', 3, 2, a, 3, w, u, 3, v, 2, work, kWork, nullptr, info));
  RUN(cusolverDnDgesvd(h, 'N', 'N', 3, 2, a, 3, w, nullptr, 1, nullptr, 1, work, kWork, nullptr, info));
  gesvdjInfo_t jacobi;
  cusolverDnCreateGesvdjInfo(&jacobi);
  load(kTall);
  RUN(cusolverDnDgesvdj(h, kVectors, 1, 2, 3, a, 2, w, u, 2, v, 3, work, kWork, info, jacobi));
  showValues("values", w, 2);
  showMagnitudes("V", v, 6);
  load(kTall);
  RUN(cusolverDnDgesvdjBatched(h, kVectors, 3, 2, a, 3, w, u, 3, v, 2, work, kWork, info, jacobi, 1));
  showValues("values", w, 2);
  RUN(cusolverDnDgesvdjBatched(h, kVectors, 33, 2, a, 33, w, u, 33, v, 2, work, kWork, info, jacobi, 1));
  load(kGeneral);
  double residual = -1;
  RUN(cusolverDnDgesvdaStridedBatched(h, kVectors, 2, 3, 3, a, 3, 9, w, 3, u, 3, 9, v, 3, 9, work, kWork, info,
                                      &residual, 1));
  showValues("values", w, 2);
  showMagnitudes("V", v, 6);
  showValues("residual", &residual, 1);
}

/// The element types other than double, as parts of type Real.
template <class Real>
void otherType(cudaDataType type, cudaDataType realType) {
  const int parts = type == realType ? 1 : 2;
  Real *matrix = reinterpret_cast<Real*>(a), *values = reinterpret_cast<Real*>(w), *right = reinterpret_cast<Real*>(v);
  const auto fill = [&] {
    for (int i = 0; i < 18; ++i)
      matrix[i] = i >= 9 * parts ? 0 : i % parts == 0 ? kDefinite[i / parts] : i / 2 % 3 - i / 6;
  };
  const auto showSizes = [&](const char* title, const Real* elements, int count) {
    Numbers sizes;
    for (int i = 0; i < count; ++i)
      sizes.push_back(std::hypot(elements[i * parts], parts == 2 ? elements[i * 2 + 1] : 0));
    showValues(title, sizes.data(), count);
  };
  const auto run = [&](auto routine, auto... arguments) {
    fill();
    report("the next routine",
           routine(h, params, arguments..., type, work, 8 * kWork, onHost.data(), onHost.size(), info));
  };
  std::printf("== type %d\n", type);
  run(cusolverDnXpotrf, kLower, 3, type, a, 3);
  showValues("L", matrix, 9 * parts);
  run(cusolverDnXgetrf, 3, 2, type, a, 3, nullptr);
  showValues("LU", matrix, 6 * parts);
  run(cusolverDnXgeqrf, 3, 3, type, a, 3, type, w);
  showSizes("the last column of R", matrix + 6 * parts, 3);
  run(cusolverDnXsyevd, kVectors, kUpper, 3, type, a, 3, realType, w);
  showValues("values", values, 3);
  showSizes("vectors", matrix, 9);
  run(cusolverDnXgesvd, 'S', 'A', 3, 2, type, a, 3, realType, w, type, u, 3, type, v, 2);
  showValues("values", values, 2);
  showSizes("V'", right, 4);
  run(cusolverDnXgesvdr, 'S', 'S', 3, 3, 1, 2, 2, type, a, 3, realType, w, type, u, 3, type, v, 3);
  showValues("the largest value", values, 1);
  showSizes("its vector", right, 3);
}

void otherTypes() {
  otherType<float>(CUDA_R_32F, CUDA_R_32F);
  otherType<float>(CUDA_C_32F, CUDA_R_32F);
  otherType<double>(CUDA_C_64F, kDouble);
}

void refusals() {
  load(kDefinite);
  int size = 0;
  RUN(cusolverDnDpotrf(h, kLower, -1, a, 3, work, kWork, info));
  RUN(cusolverDnDpotrf(h, kLower, 3, a, 2, work, kWork, info));
  RUN(cusolverDnDpotrf(h, CUBLAS_FILL_MODE_FULL, 3, a, 3, work, kWork, info));
  RUN(cusolverDnDpotrf(h, kLower, 0, a, 1, work, kWork, info));
  RUN(cusolverDnDpotrf_bufferSize(h, kLower, 3, a, 2, &size));
  RUN(cusolverDnDgetrf(h, 3, 3, a, 2, work, pivots, info));
  RUN(cusolverDnDgetrs(h, CUBLAS_OP_N, 3, 1, a, 3, pivots, b, 2, info));
  RUN(cusolverDnDgeqrf(h, 3, -1, a, 3, w, work, kWork, info));
  RUN(cusolverDnDsyevd(h, kVectors, kLower, 3, a, 2, w, work, kWork, info));
  RUN(cusolverDnXpotrf(h, params, kUpper, 3, CUDA_R_16F, a, 3, CUDA_R_16F, work, kWork, onHost.data(), onHost.size(),
                       info));
  RUN(cusolverDnXpotrf(h, params, kUpper, 3, kDouble, a, 3, CUDA_R_32F, work, kWork, onHost.data(), onHost.size(),
                       info));
  RUN(cusolverDnXpotrf(h, nullptr, kUpper, 3, kDouble, a, 3, kDouble, work, kWork, onHost.data(), onHost.size(), info));
  RUN(cusolverDnDsyevd(h, kVectors, kLower, 3, a, 3, w, work, 0, info));
  RUN(cusolverDnDgeqrf(h, 3, 3, a, 3, w, work, 0, info));
  load(kDefinite);
  RUN(cusolverDnDpotrf(h, kLower, 3, a, 3, work, 0, info));
}

int main() {
  cusolverDnCreate(&h);
  cusolverDnCreateParams(&params);
  for (double** array : {&a, &b, &w, &u, &v}) *array = managed<double>(2048);
  work = device<double>(kWork);
  pivots = managed<int>(16);
  info = managed<int>(1);
  *info = 77;
  for (const auto probe : {cholesky, lu, orthogonal, eigenvalues, singularValues, otherTypes, refusals}) probe();
}
