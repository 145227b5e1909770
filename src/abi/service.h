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

  Texture,       ///< (see TextureWord in texture.h) -> (four components)
  TextureQuery,  ///< (TextureQuery, texture or surface, level) -> (the answer)
  SurfaceLoad,   ///< (see TextureWord) -> (the elements)
  SurfaceStore,  ///< (see TextureWord)

  /// (kernel, grid x, y, z, block x, y, z, dynamic shared bytes) -> (where to write the parameters, or 0).
  /// The kernel is named by its function address, and the parameters are laid out as for a launch from the host.
  LaunchBuffer,
  Launch,          ///< (what LaunchBuffer gave, stream) -> (a cudaError_t)
  LastError,       ///< (whether to clear it) -> (the cudaError_t of the thread's last launch that failed)
  SetConditional,  ///< (a graph's conditional handle, which is the global address of 32 bits; value)
};

}  // namespace heddle::abi
