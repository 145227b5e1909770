// What kernels ask of the device, because generated code cannot do it alone.
#pragma once

#include <cstdint>

namespace heddle::abi {

/// Operands and results travel in the block's exchange words, from word 0 on. Pointers are generic addresses.
/// A service is called for several lanes at once, serves them in ascending order, and never suspends them.
enum class Service : uint32_t {
  Print,   ///< (format, arguments) -> (the number of arguments)
  Assert,  ///< (message, file, line, function). Ends the kernel.
  Malloc,  ///< (bytes) -> (address)
  Free,    ///< (address)
  Clock,   ///< () -> (cycles of the modelled multiprocessor)
  Timer,   ///< () -> (nanoseconds)
};

}  // namespace heddle::abi
