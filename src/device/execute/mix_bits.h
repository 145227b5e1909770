// Random numbers that are the same on every machine.
#pragma once

#include <cstdint>

namespace heddle::device {

/// Feeding it its own results gives a sequence. The constants are those of SplitMix64.
constexpr uint64_t mixBits(uint64_t value) {
  value += 0x9e37'79b9'7f4a'7c15;
  value = (value ^ value >> 30) * 0xbf58'476d'1ce4'e5b9;
  value = (value ^ value >> 27) * 0x94d0'49bb'1331'11eb;
  return value ^ value >> 31;
}

}  // namespace heddle::device
