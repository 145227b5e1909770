// Guesses at what a kernel costs to compile and to run, from its PTX alone. Only speed depends on them.
#pragma once

#include <chrono>

#include "abi/code_options.h"
#include "ptx/module.h"

namespace heddle::device {

using Seconds = std::chrono::duration<double>;

struct Price {
  Seconds warpCode;     ///< To compile.
  Seconds threadCode;   ///< To compile.
  Seconds threadOfRun;  ///< For one thread to pass through the thread tier's code once.

  static Price of(const ptx::Module& slice, const abi::CodeOptions& options);

  /// Whether the warp tier costs so little more that nobody would notice.
  bool isCheap() const;
};

}  // namespace heddle::device
