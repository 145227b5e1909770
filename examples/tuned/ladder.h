// What the ladders share: their size, their data, and the timing of a step.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../check.h"

// The program's one argument. Without it the size is small, which suits a CPU but leaves a GPU mostly idle.
inline int sizeFromArguments(int count, char** arguments, int fallback, int multiple, int largest) {
  if (count < 2) return fallback;
  char* end = nullptr;
  const long size = std::strtol(arguments[1], &end, 10);
  if (count == 2 && *end == '\0' && size > 0 && size <= largest && size % multiple == 0) return static_cast<int>(size);
  std::fprintf(stderr, "usage: %s [SIZE], a multiple of %d up to %d\n", arguments[0], multiple, largest);
  std::exit(2);
}

// Numbers in [-1, 1). Zeros would hide mistakes, and a GPU computes faster with them.
inline std::vector<float> randomFloats(size_t count) {
  static uint64_t state = 1;
  std::vector<float> values(count);
  for (float& value : values) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    value = static_cast<float>(state >> 40) / (1 << 23) - 1;
  }
  return values;
}

template <class Element>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) { CUDA_CHECK(cudaMalloc(&data_, bytes())); }
  explicit DeviceArray(const std::vector<Element>& values) : DeviceArray(values.size()) {
    CUDA_CHECK(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { CUDA_CHECK(cudaFree(data_)); }

  operator Element*() const { return data_; }
  size_t bytes() const { return count_ * sizeof(Element); }

  // Copies the values out and leaves NaNs, so that the next step cannot pass with this one's results.
  void moveTo(std::vector<Element>& values) {
    values.resize(count_);
    CUDA_CHECK(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaMemset(data_, 0xff, bytes()));
  }

 private:
  Element* data_ = nullptr;
  size_t count_;
};

using DeviceFloats = DeviceArray<float>;

// The best of up to 20 runs, or of as many as fit in 50 ms. The first run also loads the kernel, and is not timed.
template <class Run>
double bestMicroseconds(Run run) {
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  run();
  float best = 1e30f, total = 0;
  for (int runs = 0; runs < 20 && total < 50; ++runs) {
    float milliseconds;
    CUDA_CHECK(cudaEventRecord(start));
    run();
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventSynchronize(stop));
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    best = std::min(best, milliseconds);
    total += milliseconds;
  }
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return 1000.0 * best;
}

// Prints a step's line. `work` counts bytes or operations. A wrong result ends the program.
inline void report(const char* step, double microseconds, double work, const char* unit, bool isRight) {
  std::printf("%-16s %10.1f us %10.1f %s%s\n", step, microseconds, work / microseconds / 1000, unit,
              isRight ? "" : "  WRONG");
  if (!isRight) std::exit(1);
}
