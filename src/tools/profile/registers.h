// The registers that NVIDIA's assembler gives a kernel, where it is installed.
#pragma once

#include <cstdint>
#include <optional>

#include "device/code/module.h"

namespace heddle::profile {

/// The path of a ptxas, or "none". Without it, ptxas is sought in PATH, in $CUDA_HOME and in /usr/local/cuda.
inline constexpr const char* kPtxasVariable = "HEDDLE_PTXAS";

/// Nothing if there is no ptxas, or if it refuses the PTX or the model. Answers are kept in the cache folder.
std::optional<uint32_t> registersByPtxas(const device::Function& function, const device::Model& model);

}  // namespace heddle::profile
