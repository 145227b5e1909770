// The observer behind `heddle trace`: it writes down what each thread of a small launch reads and writes.
#pragma once

#include "device/observe/observer.h"

namespace heddle::trace {

/// Appends a findings::TracedLaunch to this process's results for each launch.
Result<std::unique_ptr<device::Observer>> makeRecorder();

}  // namespace heddle::trace
