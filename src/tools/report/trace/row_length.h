// Finds the matrix behind a pointer, whose type does not tell of one.
#pragma once

#include "tools/report/trace/view.h"

namespace heddle::report::trace {

/// In a launch of several axes, the commonest step between neighbouring threads, or between a loop's turns, that cuts
/// the array into whole rows. The array's count if there is none.
int64_t guessRowLength(const LaunchView& launch, const ArrayView& array);

}  // namespace heddle::report::trace
