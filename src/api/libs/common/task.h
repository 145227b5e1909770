// Work that the CPU does on device memory, in stream order.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

#include "api/libs/common/entry.h"

namespace heddle::libs {

/// The memory that an argument of a routine stands for. A kind of operand adds `resolve(void* memory)`, which makes
/// what the task receives from the place where the CPU finds that memory, which is null if the range is empty.
struct Operand {
  HeddleRange range{};
  /// Why the argument is invalid, or null.
  const char* fault = nullptr;
};

/// Memory that the task only reads if T is const, and otherwise writes.
template <class T>
HeddleRange rangeOf(T* address, size_t bytes) {
  const unsigned access = std::is_const_v<T> ? HEDDLE_RANGE_READ : HEDDLE_RANGE_WRITE;
  return {reinterpret_cast<CUdeviceptr>(address), bytes, access};
}

template <class T>
struct Array : Operand {
  Array(T* address, size_t count, const char* why = nullptr) : Operand{rangeOf(address, count * sizeof(T)), why} {
    if (count > SIZE_MAX / sizeof(T)) fault = "an array is larger than the address space";
  }
  T* resolve(void* memory) const { return static_cast<T*>(memory); }
};

/// Where the CPU finds an address that a task has read from device memory. If it is wild, the task ends with the error
/// that a kernel would get.
void* hostAddress(const void* address, size_t bytes);

/// While one exists, the operands of this thread's tasks may lie in any memory of the host. Its owner waits for them.
class HostOperands {
 public:
  HostOperands();
  HostOperands(const HostOperands&) = delete;
  HostOperands& operator=(const HostOperands&) = delete;
  ~HostOperands();
};

using TaskBody = std::function<void(void* const* memory)>;
Status launchTask(CUstream stream, std::span<const Operand> operands, TaskBody body);

/// Queues `body(resolved operands...)`. Under capture it may run later, and many times.
template <class Body, class... Operands>
Status launch(CUstream stream, Body body, const Operands&... operands) {
  const std::array<Operand, sizeof...(operands)> memory{operands...};
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return launchTask(stream, memory, [=](void* const* places) {
      body(operands.resolve(operands.range.bytes == 0 ? nullptr : places[kIndex])...);
    });
  }(std::index_sequence_for<Operands...>());
}

}  // namespace heddle::libs
