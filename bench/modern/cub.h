// Calls one of CUB's device-wide functions, which first asks for the size of its scratch memory.
#pragma once

#include <memory>

#include "suite.h"

/// Gives what launches `call(scratch, bytes)`.
template <class Call>
std::function<void()> withScratch(Call call) {
  size_t bytes = 0;
  call(nullptr, bytes);
  return [call, scratch = std::make_shared<Array<char>>(bytes)] {
    size_t size = scratch->bytes();
    call(scratch->device, size);
  };
}
