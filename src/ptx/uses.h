// The registers that an instruction writes, and those that it reads, by their numbers in the function.
#pragma once

#include <vector>

#include "ptx/body.h"

namespace heddle::ptx {

std::vector<uint32_t> writtenBy(const Instruction& instruction);
std::vector<uint32_t> readBy(const Instruction& instruction);

}  // namespace heddle::ptx
