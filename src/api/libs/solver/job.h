// A call of a routine of cuSOLVER: its checks, its operands, and the task that calls LAPACK.
#pragma once

#include <cusolverDn.h>

#include <algorithm>
#include <complex>
#include <vector>

#include "api/libs/matrix/matrix.h"

struct cusolverDnContext {
  cudaStream_t stream = nullptr;
  cusolverDeterministicMode_t determinism = CUSOLVER_DETERMINISTIC_RESULTS;
  cusolverMathMode_t mathMode = CUSOLVER_DEFAULT_MATH;
  cudaEmulationStrategy emulation = CUDA_EMULATION_STRATEGY_DEFAULT;
};

namespace heddle::libs::solver {

using Fill = cublasFillMode_t;
using Side = cublasSideMode_t;
using Op = cublasOperation_t;
using Mode = cusolverEigMode_t;

/// LAPACK's letter for an option. That of an invalid one is never used.
inline char letter(Fill fill) { return fill == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U'; }
inline char letter(Side side) { return side == CUBLAS_SIDE_LEFT ? 'L' : 'R'; }
inline char letter(Op op) { return op == CUBLAS_OP_N ? 'N' : op == CUBLAS_OP_T ? 'T' : 'C'; }
inline char letter(Mode mode) { return mode == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N'; }

/// Why an argument is invalid, or null.
using Fault = const char*;
constexpr Fault kUnchecked = nullptr;
inline Fault unless(bool isValid, Fault why) { return isValid ? nullptr : why; }
inline Fault option(unsigned value, unsigned highest = 1) {
  return unless(value <= highest, "there is no such option");
}
inline Fault size(int value) { return unless(value >= 0, "a size is negative"); }
inline Fault between(int value, int least, int most) {
  return unless(value >= least && value <= most, "a size or an index is out of the range that the others allow");
}
inline Fault leading(int ld, int rows) {
  return unless(ld >= std::max(rows, 1), "a leading dimension is less than the number of rows");
}

/// A matrix in the host's memory.
class Scratch : public Matrix {
 public:
  Scratch(cudaDataType type, int64_t rows, int64_t columns);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

 private:
  std::vector<ComplexDouble> storage_;
};

/// The corner of `from` that has the size of `to` is copied.
void copy(const Matrix& from, const Matrix& to);

/// LAPACK for one element type. Its calls return `info`.
struct Lapack {
  /// A stem such as "syevd/heevd" gives the real name and then the complex one.
  Routine routine(std::string_view stem) const;
  cudaDataType realType() const { return realTypeOf(type); }

  int call(std::string_view stem, auto... arguments) const {
    int info = 0;
    routine(stem).call(arguments..., &info);
    return info;
  }

  /// Runs `body(work, length)` twice: to ask how much workspace it likes, and with that much.
  int withWork(const std::function<int(void* work, int length)>& body) const;

  /// For a routine whose last parameters are its workspace.
  int callWithWork(std::string_view stem, auto... arguments) const {
    return withWork([&](void* work, int length) { return call(stem, arguments..., work, length); });
  }

  cudaDataType type;
};

struct Call : cusolverDnContext, Lapack {
  /// These are read if T is const, and otherwise written.
  template <class T>
  Batch matrix(T* a, int rows, int columns, int ld, int64_t stride = 0, int count = 1) const {
    return Batch::strided(a, Shape::of(type, rows, columns, ld), stride, count);
  }
  template <class T>
  Batch vector(T* x, int length) const {
    return matrix(x, std::max(length, 0), 1, std::max(length, 1));
  }
  template <class T>
  Batch reals(T* x, int length, int64_t stride = 0, int count = 1) const {
    return Batch::strided(x, Shape::of(realType(), std::max(length, 0), 1, std::max(length, 1)), stride, count);
  }
  /// An operand that the options leave out.
  Batch nothing() const { return vector(static_cast<const void*>(nullptr), 0); }
};
using Handle = const Call&;

/// What the routines ask for, in elements or bytes. They keep their own data elsewhere.
constexpr int kWorkspaceLength = 64;

class Job {
 public:
  /// `info` lies in device memory, and has an element for each of `count` problems.
  Job(Handle call, int* info, int count = 1) : call_(call), info_(info), count_(count) {}

  /// Takes a fault for each parameter after the handle, as far as any is checked.
  Job& check(const std::vector<Fault>& faults);
  /// The task claims the start of the workspace, so the checker sees one that is shared or freed.
  Job& use(void* work, int64_t length);

  /// Queues `body(matrices...)` for each problem. It returns that problem's `info`.
  template <class Body, class... Batches>
  Status run(Body body, const Batches&... batches) const {
    return queue({batches...}, [body](const Matrix* matrices) {
      return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) -> int {
        return body(matrices[kIndex]...);
      }(std::index_sequence_for<Batches...>());
    });
  }

  /// Fails, and leaves this number in `info`.
  Status reject(int info, Error error) const;

 private:
  Status queue(const std::vector<Batch>& batches, std::function<int(const Matrix*)> body) const;

  Handle call_;
  int* info_;
  int count_;
  int position_ = 0;
  Fault fault_ = nullptr;
  Array<char> work_{nullptr, 0};
};

}  // namespace heddle::libs::solver
