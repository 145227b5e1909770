// What an atomic operation, or a copy that reduces, does with what it finds.
#pragma once

#include <cstdint>

namespace heddle::abi {

/// AddFloat is for floats and doubles. The forms with Half or Bfloat work on an i16, or on both halves of an i32.
enum class AtomicKind : uint8_t {
  Exchange,
  CompareExchange,
  Add,
  And,
  Or,
  Xor,
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  Increment,
  Decrement,
  AddFloat,
  AddHalf,
  AddBfloat,
  MinHalf,
  MaxHalf,
  MinBfloat,
  MaxBfloat,
};

}  // namespace heddle::abi
