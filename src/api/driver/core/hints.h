// What the driver says unasked, to a person at a terminal or to a supervisor: see docs/running.md.
#pragma once

namespace heddle::driver {

/// Has a running kernel named when --timeout or Ctrl-C ends the process.
void prepareLastWords();
/// HeddleExtension explains it.
void stopKernelsOnInterrupt();

}  // namespace heddle::driver
