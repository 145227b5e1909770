// What a problem's tests.cu builds on. It defines `void test(Test&)`, which makes the inputs, states the outputs that
// it expects, and last calls the submission's `solve`. docs/teaching.md has an example.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

class Test {
 public:
  explicit Test(std::vector<int> sizes) : sizes_(std::move(sizes)) {}

  /// The numbers of this case in problem.json.
  int size(size_t index = 0) const { return sizes_.at(index); }

  /// Multiples of `step` from `least` up to `most`. They are the same in every run.
  template <class T>
  std::vector<T> random(size_t count, double least, double most, double step = 1) {
    const auto choices = static_cast<unsigned>((most - least) / step) + 1;
    std::vector<T> values(count);
    for (T& value : values) {
      state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
      value = static_cast<T>(least + step * (static_cast<unsigned>(state_ >> 33) % choices));
    }
    return values;
  }

  /// A copy on the device.
  template <class T>
  T* input(const std::vector<T>& values) {
    return static_cast<T*>(upload(values.data(), values.size() * sizeof(T)));
  }

  /// Device memory that starts with rubbish. Each element may miss by `tolerance` times one more than its magnitude.
  template <class T>
  T* output(const char* name, std::vector<T> expected, double tolerance = 0) {
    const size_t bytes = expected.size() * sizeof(T);
    T* memory = static_cast<T*>(upload(std::vector<char>(bytes, 0x5a).data(), bytes));
    checks_.push_back([=, expected = std::move(expected)]() -> std::string {
      std::vector<T> found(expected.size());
      const cudaError_t error = cudaMemcpy(found.data(), memory, bytes, cudaMemcpyDeviceToHost);
      if (error != cudaSuccess) return std::string("its output cannot be read: ") + cudaGetErrorString(error);
      for (size_t at = 0; at < found.size(); ++at) {
        const double actual = found[at], wanted = expected[at];
        if (std::fabs(actual - wanted) <= tolerance * (1 + std::fabs(wanted))) continue;
        char text[200];
        std::snprintf(text, sizeof text, "%s[%zu] is %.9g, and should be %.9g", name, at, actual, wanted);
        return text;
      }
      return "";
    });
    return memory;
  }

  /// Writes how many copies the test has made before and after `solve`, and a line that is empty if all is right.
  bool conclude(const char* file) {
    const cudaError_t launchError = cudaGetLastError(), runError = cudaDeviceSynchronize();
    const cudaError_t error = runError != cudaSuccess ? runError : launchError;
    std::string fault = error != cudaSuccess ? std::string("CUDA reports: ") + cudaGetErrorString(error) : "";
    for (size_t at = 0; at < checks_.size() && fault.empty(); ++at) fault = checks_[at]();
    for (void* memory : allocations_) {
      if (cudaFree(memory) != cudaSuccess && fault.empty()) fault = "it has freed memory that is not its own";
    }
    std::FILE* verdict = std::fopen(file, "w");
    if (verdict == nullptr) return false;
    std::fprintf(verdict, "%zu %zu\n%s\n", allocations_.size(), checks_.size(), fault.c_str());
    return std::fclose(verdict) == 0 && fault.empty();
  }

 private:
  void* upload(const void* values, size_t bytes) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess ||
        cudaMemcpy(memory, values, bytes, cudaMemcpyHostToDevice) != cudaSuccess) {
      std::fprintf(stderr, "the test has no room for an array of %zu bytes\n", bytes);
      std::exit(2);
    }
    allocations_.push_back(memory);
    return memory;
  }

  std::vector<int> sizes_;
  unsigned long long state_ = 1;
  std::vector<void*> allocations_;
  std::vector<std::function<std::string()>> checks_;
};

void test(Test& t);

/// The arguments are the file for the verdict, such as /dev/stdout, and the case's numbers.
int main(int count, char** arguments) {
  if (count < 2) return std::fprintf(stderr, "usage: %s /dev/stdout SIZE...\n", arguments[0]), 2;
  std::vector<int> sizes;
  for (int at = 2; at < count; ++at) sizes.push_back(std::atoi(arguments[at]));
  Test t(sizes);
  test(t);
  return t.conclude(arguments[1]) ? 0 : 1;
}
