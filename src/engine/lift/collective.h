// The warp operations that several families build on. `members` is the mask of the lanes that take part.
#pragma once

#include "engine/lift/lifter.h"

namespace heddle::lift {

/// `value` has 32 bits, and `sourceLane` is below 32.
Value shuffle(Value members, Value value, Value sourceLane);
Value ballot(Value members, Value predicate);

inline Value wholeWarp(Lifter& lifter) { return lifter.word(~0U); }
void syncWarp(Lifter& lifter);

}  // namespace heddle::lift
