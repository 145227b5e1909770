// What the self-checking programs share. A failed check prints its place, and `main` ends with `return finish();`.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

inline int failures = 0;

inline bool expect(bool holds, const char* text, const char* file, int line) {
  if (!holds && ++failures <= 50) std::printf("%s:%d: failed: %s\n", file, line, text);
  return holds;
}

inline void expectNear(double actual, double expected, double tolerance, const char* text, const char* file, int line) {
  if (actual == expected || std::fabs(actual - expected) <= tolerance) return;
  if (++failures <= 50) std::printf("%s:%d: %s is %.17g, not %.17g\n", file, line, text, actual, expected);
}

#define CHECK(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_NEAR(actual, expected, tolerance) expectNear(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define CHECK_EQ(actual, expected) CHECK_NEAR(actual, expected, 0)
/// For a call of any API whose code for success is 0.
#define CHECK_OK(...) expectNear(static_cast<int>(__VA_ARGS__), 0, 0, #__VA_ARGS__, __FILE__, __LINE__)

/// An array in managed memory, which starts as zeros and converts to a pointer.
template <class T>
class Managed {
 public:
  explicit Managed(size_t count) : count_(count) {
    if (cudaMallocManaged(&data_, count * sizeof(T)) != cudaSuccess) std::abort();
    for (T& element : *this) element = T{};
  }
  Managed(std::initializer_list<T> values) : Managed(values.size()) {
    T* next = data_;
    for (const T& value : values) *next++ = value;
  }
  Managed(const Managed&) = delete;
  Managed& operator=(const Managed&) = delete;
  ~Managed() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + count_; }
  size_t size() const { return count_; }

 private:
  T* data_ = nullptr;
  size_t count_;
};

/// The program's exit status.
inline int finish() {
  CHECK_OK(cudaDeviceSynchronize());
  if (failures != 0) std::printf("%d checks failed\n", failures);
  return failures != 0;
}
