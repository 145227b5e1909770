// How heddle's libraries tell its driver what a routine computes, for the profiler and the GPU's clock.
#pragma once

#include <cstdint>

namespace heddle::entry {

/// It holds for the next host task that the calling thread launches.
using DescribeArithmetic = void(double operations, uint32_t elementBits);
inline constexpr const char* kDescribeArithmetic = "heddleDescribeArithmetic";

}  // namespace heddle::entry
