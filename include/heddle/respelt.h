// What heddle's compiler puts into a source in the place of forms that nvcc has and clang does not.
#pragma once

#include <heddle/attributes.h>
#include <stddef.h>

namespace __heddle {

/// For alignas, whose operand is a type or a number.
template <class Type>
constexpr size_t alignmentOf() {
  return alignof(Type);
}
template <size_t Bytes>
constexpr size_t alignmentOf() {
  return Bytes;
}

/// A void* in arithmetic, which counts bytes. `Held` is the pointer, or a reference to it.
template <class Held>
struct InBytes {
  using Pointer = __remove_cvref(Held);
  Held pointer;

  __HEDDLE_HOST_DEVICE Pointer operator+(ptrdiff_t bytes) const { return (char*)pointer + bytes; }
  __HEDDLE_HOST_DEVICE Pointer operator-(ptrdiff_t bytes) const { return *this + -bytes; }
  __HEDDLE_HOST_DEVICE friend Pointer operator+(ptrdiff_t bytes, const InBytes& from) { return from + bytes; }
  template <class Other>
  __HEDDLE_HOST_DEVICE ptrdiff_t operator-(const InBytes<Other>& other) const {
    return (char*)pointer - (char*)other.pointer;
  }
  __HEDDLE_HOST_DEVICE Held operator+=(ptrdiff_t bytes) const { return pointer = *this + bytes; }
  __HEDDLE_HOST_DEVICE Held operator-=(ptrdiff_t bytes) const { return *this += -bytes; }
  __HEDDLE_HOST_DEVICE Held operator++() const { return *this += 1; }
  __HEDDLE_HOST_DEVICE Held operator--() const { return *this -= 1; }
  __HEDDLE_HOST_DEVICE Pointer operator++(int) const { return (char*)++*this - 1; }
  __HEDDLE_HOST_DEVICE Pointer operator--(int) const { return (char*)--*this + 1; }
};
template <class Held>
__HEDDLE_HOST_DEVICE InBytes<Held> inBytes(Held&& pointer) {
  return {pointer};
}

}  // namespace __heddle
