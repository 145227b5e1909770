// `heddle-jit --serve`: answers the device's requests until its program ends. See abi/jit.h.
#pragma once

#include "engine/ir/stages.h"
#include "engine/target/target.h"

namespace heddle::jit {

void serve(ir::StageRunner& runner, const Target& target);

}  // namespace heddle::jit
