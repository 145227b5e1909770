#include "device/code/price.h"

#include <algorithm>

namespace heddle::device {

using namespace std::chrono_literals;

Price Price::of(const ptx::Module& slice, const abi::CodeOptions& options) {
  double instructions = 0, accesses = 0;
  for (const ptx::Function& function : slice.functions) {
    instructions += std::ranges::count(function.body, ';');
    accesses += std::ranges::count(function.body, '[');
  }
  const double factor = options.probes != 0 ? 2 : 1;
  return {.warpCode = factor * (instructions * 300us + accesses * 2ms),
          .threadCode = factor * (instructions * 15us + accesses * 50us),
          .threadOfRun = factor * instructions * 1ns};
}

bool Price::isCheap() const { return warpCode - threadCode < 100ms; }

}  // namespace heddle::device
