// Function attributes by which the front end hands nvcc's math options on to heddle-lower, inside the bitcode.
#pragma once

namespace heddle::compiler {

/// In the toolkit.
inline constexpr const char* kMathLibrary = "nvvm/libdevice/heddle_math.bc";

inline constexpr const char* kFastFunctions = "heddle-fast-functions";
inline constexpr const char* kApproximateDivision = "heddle-approximate-division";
inline constexpr const char* kApproximateSquareRoot = "heddle-approximate-square-root";
inline constexpr const char* kNoFusion = "heddle-no-fusion";

}  // namespace heddle::compiler
