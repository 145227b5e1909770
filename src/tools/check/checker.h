// `heddle check`, inside the program's process. docs/check.md tells how it works.
#pragma once

#include <memory>

#include "device/observe/observer.h"
#include "support/error.h"

namespace heddle::check {

/// It writes its findings to the folder that the environment names: see findings/results.h.
Result<std::unique_ptr<device::Observer>> createChecker();

}  // namespace heddle::check
