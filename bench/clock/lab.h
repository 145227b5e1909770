// What the programs that time themselves share. Each prints lines of a lab, a variant and its microseconds.
//
// Arguments: the labs to run, or none for all. LAB_RUNS is the number of timings whose median counts.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

using Work = std::function<void()>;

inline void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

__device__ inline int threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ inline unsigned scramble(unsigned x) {
  x *= 0x9e3779b1u;
  x = (x ^ x >> 15) * 0x85ebca6bu;
  return x ^ x >> 13;
}

/// Device memory that holds `value(index)`, or zeros.
template <class T>
class Array {
 public:
  explicit Array(size_t count) {
    require(cudaMalloc(&data_, count * sizeof(T)));
    require(cudaMemset(data_, 0, count * sizeof(T)));
  }
  template <class Value>
  Array(size_t count, Value value) : Array(count) {
    std::vector<T> values(count);
    for (size_t index = 0; index < count; ++index) values[index] = value(index);
    require(cudaMemcpy(data_, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data_); }
  operator T*() const { return data_; }
  T* get() const { return data_; }

 private:
  T* data_ = nullptr;
};

inline float noise(size_t index) { return static_cast<float>(scramble(index) % 1024) / 512 - 1; }

inline const char* currentLab = "";

/// The first timing loads the kernels, and does not count.
inline void reportMedian(const std::string& variant, const Work& prepare, const std::function<double()>& timing) {
  const char* runs = std::getenv("LAB_RUNS");
  std::vector<double> times(1 + (runs != nullptr ? std::atoi(runs) : 1));
  for (double& time : times) {
    if (prepare) prepare();
    require(cudaDeviceSynchronize());
    time = timing();
    require(cudaGetLastError());
  }
  std::sort(times.begin() + 1, times.end());
  std::printf("%s\t%s\t%.2f\n", currentLab, variant.c_str(), times[(times.size() + 1) / 2]);
}

inline void byEvents(const std::string& variant, const Work& work, const Work& prepare = {}) {
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  reportMedian(variant, prepare, [&] {
    float milliseconds = 0;
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    require(cudaEventSynchronize(stop));
    require(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000.0 * milliseconds;
  });
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
}

/// Until the device is idle.
inline void byHostClock(const std::string& variant, const Work& work, const Work& prepare = {}) {
  reportMedian(variant, prepare, [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    require(cudaDeviceSynchronize());
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  });
}

inline void prefetch(const void* data, size_t bytes, cudaMemLocationType where) {
  require(cudaMemPrefetchAsync(data, bytes, cudaMemLocation{where, 0}, 0));
}

struct Lab {
  const char* name;
  void (*run)();
};

inline int runLabs(int count, char** arguments, std::initializer_list<Lab> labs) {
  for (const Lab& lab : labs) {
    currentLab = lab.name;
    if (count == 1 || std::count(arguments + 1, arguments + count, std::string(lab.name)) != 0) lab.run();
  }
  return 0;
}
