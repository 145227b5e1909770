// cuBLAS against plain loops, on small whole numbers so that the results are exact.
// link: -lcublas
#include <cublas_v2.h>

#include <complex>

#include "check.h"

constexpr auto kN = CUBLAS_OP_N, kT = CUBLAS_OP_T, kC = CUBLAS_OP_C;
constexpr float kOne = 1, kZero = 0, kTwo = 2;
cublasHandle_t handle;

template <class T>
void expectValues(const Managed<T>& actual, std::initializer_list<double> expected, int line) {
  cudaDeviceSynchronize();
  const T* next = actual;
  for (double value : expected) expectNear(static_cast<float>(*next++), value, 1e-5, "an element", __FILE__, line);
}
#define CHECK_VALUES(actual, ...) expectValues(actual, {__VA_ARGS__}, __LINE__)

void vectors() {
  Managed<float> x{3, -4, 1}, y{10, 20, 30};
  float value = 0;
  int64_t index = 0;
  CHECK_OK(cublasSnrm2(handle, 2, x, 1, &value));
  CHECK_EQ(value, 5);
  CHECK_OK(cublasIsamin_64(handle, 3, x, 1, &index));
  CHECK_EQ(index, 3);
  CHECK_OK(cublasSaxpy(handle, 3, &kTwo, x, -1, y, 1));
  CHECK_VALUES(y, 12, 12, 36);
  CHECK_OK(cublasSrot(handle, 1, x, 1, y, 1, &kZero, &kOne));
  CHECK_VALUES(x, 12, -4, 1);
  CHECK_OK(cublasSswap(handle, 2, x, 2, y, 1));
  CHECK_VALUES(y, 12, 1, 36);

  Managed<cuDoubleComplex> z{{1, 2}, {3, -1}};
  cuDoubleComplex dot;
  CHECK_OK(cublasZdotc(handle, 2, z, 1, z, 1, &dot));
  CHECK(dot.x == 15 && dot.y == 0);
  Managed<cuComplex> c{{1, 2}, {3, -1}};
  cuComplex square;
  CHECK_OK(cublasCsscal(handle, 2, &kTwo, c, 1));
  CHECK_OK(cublasCdotu(handle, 2, c, 1, c, 1, &square));
  CHECK(square.x == 20 && square.y == -8);
  CHECK_NEAR(cuCabsf(cuCdivf(square, cuConjf(square))), 1, 1e-6);
}

void triangles() {
  const auto upper = CUBLAS_FILL_MODE_UPPER;
  const auto general = CUBLAS_DIAG_NON_UNIT;
  Managed<float> a{2, 99, 3, 4}, packed{2, 3, 4}, band{99, 2, 3, 4}, x{1, 2}, y(2), c(4), b{1, 2, 3, 4};
  CHECK_OK(cublasSsymv(handle, upper, 2, &kOne, a, 2, x, 1, &kZero, y, 1));
  CHECK_OK(cublasSspmv(handle, upper, 2, &kOne, packed, x, 1, &kOne, y, 1));
  CHECK_OK(cublasSsbmv(handle, upper, 2, 1, &kOne, band, 2, x, 1, &kOne, y, 1));
  CHECK_VALUES(y, 24, 33);
  CHECK_OK(cublasStrmv(handle, upper, kN, general, 2, a, 2, x, 1));
  CHECK_VALUES(x, 8, 8);
  CHECK_OK(cublasStpsv(handle, upper, kN, general, 2, packed, x, 1));
  CHECK_VALUES(x, 1, 2);
  CHECK_OK(cublasStrmm(handle, CUBLAS_SIDE_LEFT, upper, kN, general, 2, 2, &kOne, a, 2, b, 2, c, 2));
  CHECK_VALUES(c, 8, 8, 18, 16);
  CHECK_OK(cublasStrsm(handle, CUBLAS_SIDE_LEFT, upper, kN, general, 2, 2, &kOne, a, 2, c, 2));
  CHECK_VALUES(c, 1, 2, 3, 4);
  CHECK_OK(cublasSsyrk(handle, upper, kT, 2, 2, &kOne, b, 2, &kZero, c, 2));
  CHECK_VALUES(c, 5, 2, 11, 25);
  CHECK_OK(cublasSger(handle, 2, 2, &kOne, x, 1, x, 1, c, 2));
  CHECK_VALUES(c, 6, 4, 13, 29);
  CHECK_OK(cublasSgeam(handle, kT, kN, 2, 2, &kTwo, b, 2, &kZero, nullptr, 2, c, 2));
  CHECK_VALUES(c, 2, 6, 4, 8);
  CHECK_OK(cublasSdgmm(handle, CUBLAS_SIDE_RIGHT, 2, 2, b, 2, x, 1, c, 2));
  CHECK_VALUES(c, 1, 2, 6, 8);
  CHECK_OK(cublasSgemvStridedBatched(handle, kT, 2, 1, &kOne, b, 2, 2, x, -1, 0, &kZero, y, 1, 1, 2));
  CHECK_VALUES(y, 4, 10);
}

void complexProducts() {
  using Z = std::complex<double>;
  const int m = 3, n = 4, k = 5, ld = 6;
  Managed<Z> a(ld * ld), b(ld * ld), c(ld * n);
  for (int i = 0; i < ld * ld; ++i) a[i] = Z(i % 5, i % 3), b[i] = Z(i % 7, -i % 4);
  const Z alpha(1, 2), beta;
  const auto at = [](const Z* p, cublasOperation_t op, int i, int j) {
    return op == kN ? p[i + j * ld] : op == kT ? p[j + i * ld] : std::conj(p[j + i * ld]);
  };
  const auto raw = [](const Z* p) { return reinterpret_cast<cuDoubleComplex*>(const_cast<Z*>(p)); };
  for (auto opA : {kN, kT, kC}) {
    for (auto opB : {kN, kT, kC}) {
      CHECK_OK(cublasZgemm(handle, opA, opB, m, n, k, raw(&alpha), raw(a), ld, raw(b), ld, raw(&beta), raw(c), ld));
      cudaDeviceSynchronize();
      for (int i = 0; i < m * n; ++i) {
        Z sum;
        for (int l = 0; l < k; ++l) sum += at(a, opA, i % m, l) * at(b, opB, l, i / m);
        CHECK(at(c, kN, i % m, i / m) == alpha * sum);
      }
    }
  }
}

void mixedTypes() {
  Managed<__nv_bfloat16> a{1.0F, 2.0F, 3.0F, 4.0F}, c{1.0F, 1.0F, 1.0F, 1.0F};
  CHECK_OK(cublasGemmEx(handle, kN, kN, 2, 2, 2, &kOne, a, CUDA_R_16BF, 2, a, CUDA_R_16BF, 2, &kTwo, c, CUDA_R_16BF, 2,
                        CUDA_R_32F, CUBLAS_GEMM_DEFAULT));
  CHECK_VALUES(c, 9, 12, 17, 24);

  Managed<__half> h{1.0F, 2.0F, 3.0F, 4.0F}, product(4);
  const __half one = 1.0F, zero = 0.0F;
  __half dot;
  CHECK_OK(cublasHgemm(handle, kT, kN, 2, 2, 2, &one, h, 2, h, 2, &zero, product, 2));
  CHECK_VALUES(product, 5, 11, 11, 25);
  CHECK_OK(cublasDotEx(handle, 4, h, CUDA_R_16F, 1, h, CUDA_R_16F, 1, &dot, CUDA_R_16F, CUDA_R_32F));
  CHECK_EQ(static_cast<float>(dot), 30);

  const int k = 4004, times = 1, plus = 0;  // The sum needs more bits than a float has.
  Managed<int8_t> bytes(k);
  Managed<int> sum(1);
  for (int8_t& byte : bytes) byte = 127;
  bytes[0] = 2;
  CHECK_OK(cublasGemmEx(handle, kT, kN, 1, 1, k, &times, bytes, CUDA_R_8I, k, bytes, CUDA_R_8I, k, &plus, sum,
                        CUDA_R_32I, 1, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  cudaDeviceSynchronize();
  CHECK_EQ(sum[0], (k - 1) * 127 * 127 + 4);
}

void batches() {
  Managed<float> a{1, 2, 3, 4, /* singular: */ 1, 2, 2, 4}, inverse(8), product(8), b{7, 10};
  Managed<float*> as{a, a + 4}, inverses{inverse, inverse + 4}, products{product, product + 4}, bs{b};
  Managed<int> pivots(4), info(2);
  CHECK_OK(cublasSmatinvBatched(handle, 2, as, 2, inverses, 2, info, 2));
  CHECK_VALUES(info, 0, 2);
  CHECK_OK(cublasSgemmBatched(handle, kN, kN, 2, 2, 2, &kOne, as, 2, inverses, 2, &kZero, products, 2, 1));
  CHECK_VALUES(product, 1, 0, 0, 1);
  CHECK_OK(cublasSgetrfBatched(handle, 2, as, 2, pivots, info, 2));
  CHECK_VALUES(a, 2, 0.5, 4, 1);
  CHECK_VALUES(pivots, 2, 2);
  int status = -1;
  CHECK_OK(cublasSgetrsBatched(handle, kN, 2, 1, as, 2, pivots, bs, 2, &status, 1));
  CHECK_VALUES(b, 1, 2);
  CHECK_OK(cublasSgetriBatched(handle, 2, as, 2, pivots, products, 2, info, 1));
  CHECK_VALUES(product, -2, 1, 1.5, -0.5);
  CHECK_OK(cublasSgetrfBatched(handle, 2, products, 2, nullptr, info, 1));
  CHECK_VALUES(product, -2, -0.5, 1.5, 0.25);
  // The line that fits (0, 1), (1, 3) and (2, 5).
  Managed<float> design{1, 1, 1, 0, 1, 2}, observed{1, 3, 5};
  Managed<float*> designs{design}, observations{observed};
  CHECK_OK(cublasSgelsBatched(handle, kN, 3, 2, 1, designs, 3, observations, 3, &status, info, 1));
  CHECK_VALUES(observed, 1, 2);
}

void transfersAndGraphs() {
  const float host[] = {1, 0, 2, 0};
  float *x, back[2], factor = 3;
  CHECK_OK(cudaMalloc(&x, sizeof back));
  CHECK_OK(cublasSetVector(2, sizeof(float), host, 2, x, 1));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_OK(cudaStreamCreate(&stream));
  CHECK_OK(cublasSetStream(handle, stream));
  CHECK_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_OK(cublasSscal(handle, 2, &factor, x, 1));
  CHECK_OK(cudaStreamEndCapture(stream, &graph));
  factor = 100;  // A factor on the host was read during the call.
  CHECK_OK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; ++i) CHECK_OK(cudaGraphLaunch(executable, stream));
  CHECK_OK(cublasGetMatrix(2, 1, sizeof(float), x, 2, back, 2));
  CHECK(back[0] == 9 && back[1] == 18);
  CHECK_OK(cudaGraphExecDestroy(executable));
  CHECK_OK(cudaGraphDestroy(graph));
  CHECK_OK(cublasSetStream(handle, nullptr));
  CHECK_OK(cudaStreamDestroy(stream));
  CHECK_OK(cudaFree(x));
}

void badArguments() {
  Managed<float> a(4);
  CHECK_EQ(cublasSscal(nullptr, 1, &kOne, a, 1), CUBLAS_STATUS_NOT_INITIALIZED);
  CHECK_EQ(cublasSgemm(handle, kN, kN, 2, 2, 2, &kOne, a, 1, a, 2, &kZero, a, 2), CUBLAS_STATUS_INVALID_VALUE);
  CHECK_EQ(cublasSgemm(handle, kN, kN, -1, 2, 2, &kOne, a, 2, a, 2, &kZero, a, 2), CUBLAS_STATUS_INVALID_VALUE);
  CHECK_OK(cublasSgemv(handle, kN, -2, 2, &kOne, a, 2, a, 1, &kZero, a, 1));
  CHECK_EQ(cublasSgemmEx(handle, kN, kN, 1, 1, 1, &kOne, a, CUDA_R_64F, 1, a, CUDA_R_32F, 1, &kZero, a, CUDA_R_32F, 1),
           CUBLAS_STATUS_NOT_SUPPORTED);
  CHECK_OK(cublasSgemm(handle, kN, kN, 0, 0, 0, &kOne, nullptr, 1, nullptr, 1, &kZero, nullptr, 1));
  // Declared, and refused.
  CHECK_EQ(cublasLoggerConfigure(1, 0, 1, nullptr), CUBLAS_STATUS_NOT_SUPPORTED);
}

int main() {
  CHECK_OK(cublasCreate(&handle));
  for (auto test : {vectors, triangles, complexProducts, mixedTypes, batches, transfersAndGraphs, badArguments}) test();
  CHECK_OK(cublasDestroy(handle));
  return finish();
}
