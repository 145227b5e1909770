#include "device/observe/timing.h"

#include <fmt/format.h>

#include <atomic>

#include "support/hints.h"

namespace heddle::device {

void hintAtClock(const Model& model) {
  static constinit std::atomic_flag isTold;
  if (isTold.test_and_set()) return;
  const std::string clock = os::variable("HEDDLE_CLOCK");
  if (clock == "gpu") {
    os::writeToStandardError(
        "heddle: warning: this time is the CPU's in spite of --clock gpu, which does not apply under `check` or "
        "`trace`, nor while earlier work waits for the host\n");
  } else if (clock.empty() && wantsHints()) {
    os::writeToStandardError(fmt::format(
        "heddle: hint: this time is the CPU's; `heddle run --clock gpu`, or HEDDLE_CLOCK=gpu, predicts the {}'s\n",
        model.name));
  }
}

}  // namespace heddle::device
