// What each change does to the state of an mbarrier.
#pragma once

#include "abi/async.h"

namespace heddle::device {

/// Gives whether it ends a phase.
inline bool changeMbarrier(abi::Mbarrier& state, abi::MbarrierAction action, uint32_t count, uint32_t bytes) {
  using enum abi::MbarrierAction;
  if (action == Initialise) state = {.pending = count, .expected = count};
  if (action == Initialise || action == Invalidate) return false;
  state.bytes += action == CompleteBytes ? -int64_t{bytes} : bytes;
  state.pending -= count;
  if (action == ArriveAndDrop) state.expected -= count;
  if (state.pending != 0 || state.bytes != 0) return false;
  state.pending = state.expected;
  state.phase ^= 1;
  return true;
}

}  // namespace heddle::device
