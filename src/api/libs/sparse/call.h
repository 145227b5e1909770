// A call of a routine of cuSPARSE: its checks, its operands and its task.
#pragma once

#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

#include "api/libs/sparse/arithmetic.h"

namespace heddle::libs::sparse {

struct Call : cusparseContext {
  /// The element type, where the routine's name gives it.
  cudaDataType type = CUDA_R_32F;
  /// The arguments are checked, and nothing is queued.
  bool isDryRun = false;

  AnyScalar scalar(const void* address, cudaDataType as) const {
    return {address, as, pointerMode == CUSPARSE_POINTER_MODE_HOST ? Location::Host : Location::Device};
  }
  Status wait() const { return HEDDLE_DRIVER(cuStreamSynchronize, stream); }
};
using Handle = const Call&;

/// No routine needs a buffer in device memory, but programs take a size of 0 for a failure.
constexpr int kBufferBytes = 256;

inline Error nullHandle() { return invalidValue("the handle is null; call cusparseCreate first"); }

template <class... Descriptors>
Status checkPresent(const Descriptors*... descriptors) {
  const bool isMissing = ((descriptors == nullptr) || ...);
  if (isMissing) return invalidValue("a descriptor is null");
  return {};
}

template <class T>
bool isAmong(T value, std::initializer_list<std::type_identity_t<T>> values) {
  return std::ranges::find(values, value) != values.end();
}

inline bool isBlasType(cudaDataType type) { return isAmong(realTypeOf(type), {CUDA_R_32F, CUDA_R_64F}); }
inline Error badTypes() { return notSupported("this combination of element types and compute type"); }
inline Error badFormat() { return notSupported("a matrix of this format"); }

inline Status checkOp(Op op, cudaDataType type) {
  if (static_cast<unsigned>(op) > kConjugated) return invalidValue("there is no such operation");
  if (op == kConjugated && !isComplex(type)) return invalidValue("real values have no conjugate; use the transpose");
  return {};
}

inline Status checkSize(const char* what, int64_t size, const char* other, int64_t expected) {
  if (size == expected) return {};
  return invalidValue(std::string(what) + " is " + std::to_string(size) + ", and " + other + " is " +
                      std::to_string(expected));
}

/// op(a), which the task writes if T is void and reads if it is const void.
template <class T = const void>
Batch dense(const Dense& a, Op op = kPlain) {
  const Shape stored{a.type, a.rows, a.columns, std::max<int64_t>(a.ld, 1), a.order == CUSPARSE_ORDER_ROW};
  return Batch::strided(static_cast<T*>(a.values), stored.after(cublasOperation_t(op)), a.stride, a.batches);
}

/// How a task uses each array of a sparse matrix: as the access of a HeddleRange, or 0.
struct Use {
  unsigned offsets, indices, values;
};
constexpr unsigned kReads = HEDDLE_RANGE_READ, kWrites = HEDDLE_RANGE_WRITE;
constexpr Use kReadAll{kReads, kReads, kReads}, kReadPattern{kReads, kReads, 0}, kWriteValues{kReads, kReads, kWrites},
    kWriteOffsets{kWrites, 0, 0}, kWritePattern{kWrites, kWrites, 0}, kWriteAll{kWrites, kWrites, kWrites};

/// An operand of three ranges. The task receives it as a Sparse.
struct Used {
  std::array<Operand, 3> parts() const {
    const auto part = [this](const void* array, int64_t length, int64_t stride, size_t each, unsigned access) {
      const bool isUsed = access != 0 && length > 0 && (array != nullptr || indexCount(matrix) > 0);
      const size_t bytes = isUsed ? (length + stride * (matrix.batches - 1)) * each : 0;
      Operand operand{{reinterpret_cast<CUdeviceptr>(array), bytes, access}};
      if (isUsed && array == nullptr) operand.fault = "an array of a sparse matrix is null";
      if (!isAmong(matrix.indexType, {CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I}))
        operand.fault = "indices must have 32 or 64 bits";
      return operand;
    };
    return {part(matrix.offsets, offsetCount(matrix), matrix.offsetStride, indexBytes(matrix.offsetType), use.offsets),
            part(matrix.indices, indexCount(matrix), matrix.indexStride, indexBytes(matrix.indexType), use.indices),
            part(matrix.values, valueCount(matrix), matrix.valueStride, sizeOf(matrix.type), use.values)};
  }

  Sparse matrix;
  Use use = kReadAll;
};

inline void addRanges(std::vector<Operand>& ranges, const Operand& operand) { ranges.push_back(operand); }
inline void addRanges(std::vector<Operand>& ranges, const Used& used) {
  for (const Operand& part : used.parts()) ranges.push_back(part);
}

/// Gives a task its operands, one after the other.
struct Resolver {
  void* next(const Operand& operand) {
    void* const place = *places++;
    return operand.range.bytes == 0 ? nullptr : place;
  }
  auto operator()(const auto& operand) { return operand.resolve(next(operand)); }
  Sparse operator()(const Used& used) {
    const auto [offsets, indices, values] = used.parts();
    Sparse matrix = used.matrix;
    matrix.offsets = next(offsets);
    matrix.indices = next(indices);
    matrix.values = next(values);
    return matrix;
  }

  void* const* places;
};

/// As `launch`, and an operand may be a Used.
template <class Body, class... Operands>
Status queue(Handle call, const Body& body, const Operands&... operands) {
  if (call.isDryRun) return {};
  std::vector<Operand> ranges;
  (addRanges(ranges, operands), ...);
  return launchTask(call.stream, ranges, [=](void* const* places) {
    Resolver resolve{places};
    // Braces evaluate from left to right.
    std::apply(body, std::tuple{resolve(operands)...});
  });
}

/// Waits for `body`, and gives the count that it returns.
template <class Body, class... Operands>
Result<int64_t> countBy(Handle call, const Body& body, const Operands&... operands) {
  const auto count = std::make_shared<int64_t>();
  HEDDLE_TRY(queue(call, [=](const auto&... all) { *count = body(all...); }, operands...));
  HEDDLE_TRY(call.wait());
  return *count;
}

/// Stores what `body` returns in `result`, which lies where the pointer mode says.
template <class Body, class... Operands>
Status deliver(Handle call, void* result, cudaDataType type, const Body& body, const Operands&... operands) {
  if (call.isDryRun) return {};
  if (result == nullptr) return invalidValue("the pointer that receives the result is null");
  const bool isOnHost = call.pointerMode == CUSPARSE_POINTER_MODE_HOST;
  const auto task = [=](char* place, const auto&... all) {
    const ComplexDouble value = body(all...);
    storeElements(&value, 1, isOnHost ? result : place, type, 1);
  };
  HEDDLE_TRY(queue(call, task, Array(static_cast<char*>(result), isOnHost ? 0 : sizeOf(type)), operands...));
  if (!isOnHost) return {};
  // In a graph, each launch stores it.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  HEDDLE_TRY(HEDDLE_DRIVER(cuStreamIsCapturing, call.stream, &capture));
  return capture == CU_STREAM_CAPTURE_STATUS_NONE ? call.wait() : Status();
}

/// The code of a row whose first parameter is the handle. T is the element type that its name gives.
template <class T = float>
auto on(auto routine, bool isDryRun = false) {
  return [=](cusparseHandle_t handle, auto... rest) -> Status {
    if (handle == nullptr) return nullHandle();
    return routine(Call{*handle, kTypeOf<typename Native<T>::type>, isDryRun}, rest...);
  };
}

/// The code of a row that only prepares for a routine, with the same parameters.
auto preparing(auto routine) { return on(routine, true); }

/// The same, where the last parameter receives the size of the buffer.
auto sizing(auto routine) {
  return [=](auto... all) -> Status {
    HEDDLE_TRY(preparing(routine)(all...));
    return give(std::get<sizeof...(all) - 1>(std::tuple(all...)), kBufferBytes);
  };
}

/// Gives the size of the buffer for a routine that has other parameters.
constexpr auto kGiveSize = [](cusparseHandle_t handle, auto... rest) -> Status {
  if (handle == nullptr) return nullHandle();
  return give(std::get<sizeof...(rest) - 1>(std::tuple(rest...)), kBufferBytes);
};

}  // namespace heddle::libs::sparse
