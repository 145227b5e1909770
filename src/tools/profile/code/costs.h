// What each PTX instruction costs once ptxas has expanded it, or folded it into another.
#pragma once

#include <span>

#include "ptx/body.h"
#include "tools/profile/code/listing.h"

namespace heddle::profile {

/// Sets the cost, the ordering and the flags of each step, from the instruction with the same index. The steps must
/// have their registers and stretches. `isNarrow` tells the instructions that compute shared addresses.
void assignCosts(const ptx::Body& body, const std::vector<bool>& isNarrow, std::span<Step> steps);

}  // namespace heddle::profile
