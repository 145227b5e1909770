// A pointer as the CUDA API and kernels see it.
#pragma once

#include <compare>
#include <cstdint>

namespace heddle::device {

/// An address in the unified address space: device memory, which the CPU cannot dereference, or any host memory.
class DeviceAddress {
 public:
  constexpr DeviceAddress() = default;
  constexpr explicit DeviceAddress(uint64_t value) : value_(value) {}
  explicit DeviceAddress(const void* pointer) : value_(reinterpret_cast<uintptr_t>(pointer)) {}

  constexpr uint64_t value() const { return value_; }
  void* pointer() const { return reinterpret_cast<void*>(value_); }

  constexpr DeviceAddress operator+(uint64_t bytes) const { return DeviceAddress(value_ + bytes); }
  constexpr uint64_t operator-(DeviceAddress other) const { return value_ - other.value_; }
  constexpr auto operator<=>(const DeviceAddress&) const = default;

 private:
  uint64_t value_ = 0;
};

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace heddle::device
