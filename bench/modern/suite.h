// What the programs of the second suite share. Each runs several kernels of one kind, checks their results, and prints
// a line for each: its name, its time and the reference's, in seconds.
//
// Arguments: `--small` for a tiny input and no timing, or `--once` for no timing; the names of the kernels to run, or
// none for all.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

inline void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what.c_str());
  std::exit(1);
}

inline void finishDevice() {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  require(error == cudaSuccess, cudaGetErrorString(error));
}

/// An array in device memory, with a copy on the host.
template <class T>
class Array {
 public:
  explicit Array(size_t count) : host(count) { require(cudaMalloc(&device, bytes()) == cudaSuccess, "out of memory"); }
  Array(size_t count, const std::function<T()>& next) : Array(count) {
    std::generate(host.begin(), host.end(), next);
    cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice);
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(device); }

  size_t bytes() const { return host.size() * sizeof(T); }
  /// Also spoils the device's copy, so that the next kernel must write it anew.
  const std::vector<T>& take() {
    cudaMemcpy(host.data(), device, bytes(), cudaMemcpyDeviceToHost);
    cudaMemset(device, 0x7f, bytes());
    return host;
  }

  std::vector<T> host;
  T* device = nullptr;
};

inline std::minstd_rand generator;

template <class T>
T between(float least, float most) {
  return static_cast<T>(least + (most - least) * static_cast<float>(generator() % 1024) / 1024);
}

template <class T>
T nearZero() {
  return between<T>(-1, 1);
}

inline bool isClose(double actual, double expected, double tolerance) {
  return std::fabs(actual - expected) <= tolerance * (1 + std::fabs(expected));
}

/// Tests a few hundred of `count` results, the first and the last among them.
inline bool samplesHold(size_t count, const std::function<bool(size_t)>& holds) {
  for (int sample = 0; sample < 300; ++sample) {
    if (!holds(generator() % count)) return false;
  }
  return holds(0) && holds(count - 1);
}

class Suite {
 public:
  Suite(int count, char** arguments) : names_(arguments + 1, arguments + count) {
    isSmall_ = !names_.empty() && names_.front() == "--small";
    isTimed_ = !isSmall_ && (names_.empty() || names_.front() != "--once");
    if (!isTimed_) names_.erase(names_.begin());
  }

  int size(int full, int small) const { return isSmall_ ? small : full; }

  /// The reference is to copy as many bytes as a kernel reads and writes, which is half as many from one place to
  /// another.
  void compareWithCopy(size_t movedBytes) {
    from_.assign(movedBytes / 2, 1);
    to_.assign(movedBytes / 2, 0);
    reference = [this] { std::memcpy(to_.data(), from_.data(), to_.size()); };
  }

  void run(const std::string& name, const std::function<void()>& launch, const std::function<bool()>& isRight) const {
    if (!names_.empty() && std::find(names_.begin(), names_.end(), name) == names_.end()) return;
    double least = timeOf(launch);
    require(isRight(), name + " gives wrong results");
    if (!isTimed_) return;
    // They take turns, so that both see the machine in the same moods.
    double leastOfReference = timeOf(reference), spent = 0;
    for (int round = 0; round < 20 && (round < 2 || spent < 1.5); ++round) {
      const double own = timeOf(launch), other = timeOf(reference);
      least = std::min(least, own);
      leastOfReference = std::min(leastOfReference, other);
      spent += own + other;
    }
    std::printf("%s %.6g %.6g\n", name.c_str(), least, leastOfReference);
  }

  std::function<void()> reference;

 private:
  static double timeOf(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    finishDevice();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<std::string> names_;
  bool isSmall_, isTimed_;
  std::vector<char> from_, to_;
};
