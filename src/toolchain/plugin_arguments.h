// What the compiler tells its plugin, each after -plugin-arg-heddle.
#pragma once

#include <string_view>

namespace heddle::compiler {

/// Followed by a folder. Where clang refuses what nvcc accepts, the plugin leaves its remedies there, with a file named
/// kTryAgain. The same command then gets further.
inline constexpr std::string_view kRemediesArgument = "remedies=";
inline constexpr const char* kTryAgain = "again";

/// For NVRTC, which has no host: what has no qualifier is an error, or else is the device's.
inline constexpr std::string_view kRefuseHostArgument = "refuse-host";
inline constexpr std::string_view kDefaultDeviceArgument = "default-device";

}  // namespace heddle::compiler
