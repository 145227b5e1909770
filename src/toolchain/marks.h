// The marks in bitcode by which the front end hands on what clang has no word for.
#pragma once

namespace heddle::compiler {

/// In the toolkit.
inline constexpr const char* kMathLibrary = "nvvm/libdevice/heddle_math.bc";

// Attributes of every function, for nvcc's options.
/// Its value is the architecture, such as sm_120a, which may be newer than any that clang has.
inline constexpr const char* kTarget = "heddle-target";
inline constexpr const char* kFastFunctions = "heddle-fast-functions";
inline constexpr const char* kApproximateDivision = "heddle-approximate-division";
inline constexpr const char* kApproximateSquareRoot = "heddle-approximate-square-root";
inline constexpr const char* kNoFusion = "heddle-no-fusion";

// The annotations that host_defines.h makes of qualifiers.
inline constexpr const char* kClusterDimensions = "heddle.cluster_dims";
inline constexpr const char* kMostRegisters = "heddle.maxnreg";
inline constexpr const char* kGridConstant = "heddle.grid_constant";

/// host_defines.h puts a __managed__ variable in this section, which unlike an annotation reaches declarations too.
inline constexpr const char* kManagedSection = "heddle.managed";
/// Has the functions that this side names and only the other side defines. Each gets a body that stops the program.
inline constexpr const char* kOtherSideSection = "heddle.other_side";

}  // namespace heddle::compiler
