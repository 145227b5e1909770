// What the programs of this folder share. They print what each call answers, and judge nothing.
#pragma once

#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

// A crash then loses no line.
inline const int kIsLineBuffered = std::setvbuf(stdout, nullptr, _IOLBF, 0);

inline void showAnswer(const char* call, cudaError_t error) {
  std::printf("%.110s -> %s\n", call, cudaGetErrorName(error));
  cudaGetLastError();
}
inline void showAnswer(const char* call, int status) { std::printf("%.110s -> %d\n", call, status); }

/// Prints a call, and the name of the runtime's error or the number of another API's.
#define SHOW(...) showAnswer(#__VA_ARGS__, (__VA_ARGS__))

/// Runs a probe in a process of its own, so that a fault spoils no other. The caller must not have used CUDA.
template <class Probe>
void apart(const char* title, Probe probe) {
  std::printf("== %s\n", title);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    probe();
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) std::printf("ended by signal %d\n", status & 127);
}

/// Arrays of zeros, which are never freed.
template <class T>
T* managed(size_t count) {
  void* array = nullptr;
  cudaMallocManaged(&array, count * sizeof(T));
  return static_cast<T*>(std::memset(array, 0, count * sizeof(T)));
}

template <class T>
T* device(size_t count) {
  T* array = nullptr;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

template <class T>
T* managedCopy(const std::vector<T>& values) {
  return static_cast<T*>(
      std::memcpy(managed<char>(values.size() * sizeof(T) + 1), values.data(), values.size() * sizeof(T)));
}

/// Waits for the device, and prints the numbers to three decimals.
template <class T>
void showValues(const char* title, const T* values, size_t count) {
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("%s:", title);
  for (size_t i = 0; i < count && error == cudaSuccess; ++i)
    std::printf(" %g", std::round(double(values[i]) * 1000) / 1000 + 0.0);
  std::printf("%s\n", error == cudaSuccess ? "" : cudaGetErrorName(error));
}

inline unsigned bitsOf(float value) {
  unsigned bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}
