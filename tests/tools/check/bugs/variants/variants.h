// Each program here holds many small mistakes, which the argument `fixed` cures. A comment `// BUG kind` marks each
// line at which the checker must report that kind, and it may report nothing else.
#pragma once

#include <cstdio>
#include <cstring>
#include <vector>

template <class T>
class Array {
 public:
  explicit Array(size_t count, bool isCleared = true) : count_(count) {
    cudaMalloc(&data_, count * sizeof(T));
    if (isCleared) cudaMemset(data_, 0, count * sizeof(T));
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  operator T*() const { return data_; }
  std::vector<T> read() const {
    std::vector<T> copy(count_);
    cudaMemcpy(copy.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

inline bool isFixed(int argc, char** argv) { return argc > 1 && std::strcmp(argv[1], "fixed") == 0; }
