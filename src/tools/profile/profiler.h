// The observer behind `heddle profile`. docs/profile.md describes what it counts and how it predicts.
#pragma once

#include <memory>

#include "device/observe/observer.h"

namespace heddle::profile {

/// It appends its results to a file in the folder that the environment names.
Result<std::unique_ptr<device::Observer>> createProfiler();

}  // namespace heddle::profile
