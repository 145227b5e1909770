// How the command tells a program which clock to keep, and that its time is limited.
#pragma once

namespace heddle::findings {

/// "cpu" or "gpu".
inline constexpr const char* kClockVariable = "HEDDLE_CLOCK";
/// Set under --timeout.
inline constexpr const char* kTimeoutVariable = "HEDDLE_IS_TIMED";

}  // namespace heddle::findings
