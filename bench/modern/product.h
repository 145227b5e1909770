// A product of square matrices, with cuBLAS's float product as the reference. On the CPU device that is OpenBLAS's.
#pragma once

#include <cublas_v2.h>

#include "suite.h"

/// C = A * B, all by rows.
inline void multiplyByLibrary(const float* a, const float* b, float* c, int m, int n, int k, bool transposesB = false) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "there is no cuBLAS");
  const float one = 1, zero = 0;
  cublasSgemm(handle, transposesB ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, transposesB ? k : n, a, k,
              &zero, c, n);
}

template <class Input>
class Product {
 public:
  /// `b` holds B by rows, or by columns.
  Product(Suite& suite, bool hasColumnsOfB, int least = 128)
      : n(suite.size(1024, least)), hasColumnsOfB_(hasColumnsOfB) {
    suite.reference = [this] { multiplyByLibrary(floats_.device, floats_.device, spare_.device, n, n, n); };
  }

  bool isRight() {
    c.take();
    return samplesHold(c.host.size(), [&](size_t at) {
      double sum = 0;
      for (size_t k = 0; k < n; ++k) {
        const Input other = b.host[hasColumnsOfB_ ? at % n * n + k : k * n + at % n];
        sum += static_cast<double>(static_cast<float>(a.host[at / n * n + k])) * static_cast<float>(other);
      }
      return isClose(c.host[at], sum, 1e-3);
    });
  }

  const unsigned n;
  Array<Input> a{size_t{n} * n, nearZero<Input>}, b{size_t{n} * n, nearZero<Input>};
  Array<float> c{size_t{n} * n};

 private:
  bool hasColumnsOfB_;
  Array<float> floats_{size_t{n} * n, nearZero<float>}, spare_{size_t{n} * n};
};
