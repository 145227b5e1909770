// What the host and NVIDIA's driver add to a GPU's own times, in microseconds. They are fitted to bench/clock/costs.cu
// on an H100 in a virtual machine, and stand for every model.
#pragma once

#include <cstdint>

namespace heddle::profile::costs {

/// A cost for each use, and one for the bytes.
struct Linear {
  double fixed;
  double bytesPerMicrosecond;

  constexpr double of(uint64_t bytes) const { return bytes != 0 ? fixed + bytes / bytesPerMicrosecond : 0; }
};

inline constexpr double kArrival = 1.5;  ///< From a call until an idle GPU starts its work.
inline constexpr double kWaking = 4.6;   ///< From the end of work until a host that waits for it goes on.
inline constexpr double kAsking = 0.4;   ///< A wait for work that has ended.
inline constexpr double kRecord = 1.3;
inline constexpr double kSavedInGraph = 1.9;  ///< Of each node's time on the GPU.

/// A copy takes this much longer for each microsecond that it shares with one the other way.
inline constexpr double kDuplexDelay = 0.58;
/// Pageable memory is staged this many times faster while it fits the CPU's cache.
inline constexpr double kCachedStaging = 1.55;
inline constexpr uint64_t kCachedStagingBytes = 8 << 20;

inline constexpr double kDeviceAllocation = 42;  ///< And as much to free it.
inline constexpr Linear kPinning = {20, 2750}, kUnpinning = {20, 9700};

// Managed memory: a kernel's faults on pages that the host has, and on pages that nobody has touched.
inline constexpr Linear kFaults = {120, 7600}, kFirstTouch = {85, 10300};
inline constexpr Linear kPrefetchToDevice = {40, 46000}, kPrefetchToHost = {20, 14300};

/// A library's product starts more slowly than a plain kernel, and reaches this share of the peak.
inline constexpr double kProductStart = 9, kProductShare = 0.76;

}  // namespace heddle::profile::costs
