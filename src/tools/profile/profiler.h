// The observer behind `heddle profile` and `--clock gpu`. docs/profile.md describes what it counts and how it predicts.
#pragma once

#include <memory>

#include "device/observe/observer.h"

namespace heddle::profile {

/// It appends its results to a file in the folder that the environment names, and keeps the GPU's clock if the
/// environment asks for that.
Result<std::unique_ptr<device::Observer>> createProfiler();

/// One that only keeps the GPU's clock.
Result<std::unique_ptr<device::Observer>> createClock();

}  // namespace heddle::profile
