// ptxas unrolls a short loop that counts in constant steps, unless a pragma forbids it. The loads of several turns
// then overlap, and the loop's own instructions run once for them all.
#pragma once

#include <span>

#include "ptx/body.h"
#include "tools/profile/code/listing.h"

namespace heddle::profile {

inline constexpr uint32_t kUnrolledTurns = 4;

/// `latch` is the index of a branch back. If ptxas would unroll its loop, lowers the costs of the loop's own steps and
/// says so. `steps` are those of the body's instructions.
bool unrollLoop(const ptx::Body& body, uint32_t latch, std::span<Step> steps);

}  // namespace heddle::profile
