// What a compiled kernel and the device hand to each other. Generated code reads these structures by their offsets.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/address.h"
#include "abi/service.h"
#include "abi/sync.h"

namespace heddle::abi {

struct Block;
struct ProbeSink;

struct Extent {
  uint32_t x, y, z;

  bool operator==(const Extent&) const = default;
};

/// Code for one block size counts on `gridDim.x * blockDim.x` being at most this, so that an index is never negative.
inline constexpr uint32_t kMostThreadsAlongX = 1U << 31;

/// Why a kernel ends early.
enum class Fault : uint32_t { IllegalAddress, Misaligned, Trap, StackOverflow, BadCall, IllegalInstruction };

/// A load or store of up to 32 lanes that failed the quick test in generated code.
struct alignas(64) Transfer {
  /// Element `k` of `lane` is at byte `(k * 32 + lane) * elementBytes`.
  std::byte values[8 * kWarpSize * 4];
  uint64_t addresses[kWarpSize];
  /// For a windowed space, the memory that `addresses` are offsets into, and its size. Null for global memory.
  std::byte* window;
  uint32_t windowBytes;
  uint32_t lanes;
  uint32_t elementBytes;
  uint32_t elements;  ///< An access has at most 32 bytes, and must be aligned to its whole size.
  uint32_t isStore;
};

/// The device's side. A call that ends the kernel does not return; generated code has nothing to unwind.
struct Host {
  /// Where `bytes` bytes of global memory lie for the CPU. Ends the kernel if they are misaligned or belong to nothing.
  std::byte* (*translate)(Block* block, uint64_t address, uint32_t bytes);
  /// Does the access lane by lane in ascending order, or ends the kernel.
  void (*transfer)(Block* block, Transfer* transfer);
  /// Ends the kernel.
  void (*fault)(Block* block, Fault fault, uint64_t address);
  void (*serve)(Block* block, uint32_t warp, uint32_t lanes, Service service);
  /// Computes a collective, all of whose live members are among `lanes`. The lanes may name different masks.
  void (*collect)(Block* block, uint32_t warp, uint32_t lanes, Sync sync);
  /// Makes `lanes` wait at `point`, which is above 0 and grows along the program. For Form::Warps it returns at once.
  /// For Form::Threads it is called for one lane, and returns when that thread may go on.
  void (*park)(Block* block, uint32_t warp, uint32_t lanes, uint32_t point, Sync sync);
};

/// What all blocks of a launch share. It does not change while they run.
struct Launch {
  Host host;
  Extent grid;
  Extent block;
  Extent cluster;
  uint32_t isExplicitCluster;
  /// Aligned to 16, and readable for Kernel::parameterBytes rounded up to 16.
  const std::byte* parameters;
  /// The addresses of the module's global and constant variables, by their index in the module.
  const uint64_t* variables;
  /// A global address `a` is good if `(a & ~deviceBit) - arenaBase < arenaBytes`, and then `a & ~deviceBit` is where
  /// the CPU finds it. Any other goes to `translate` or `transfer`. At least 4096 spare bytes follow the arena, and
  /// its first 4096 are spare too: they can be read and written, and belong to no allocation.
  uint64_t arenaBase;
  uint64_t arenaBytes;
  uint64_t deviceBit;
  uint64_t gridId;
  /// Zeroed device memory for the grid barrier of a cooperative launch, or 0.
  uint64_t gridWorkspace;
  uint32_t dynamicSharedBytes;
  uint32_t sharedWindowBytes;
  uint32_t clusterWindowBytes;  ///< From the start of the first block's window to the end of the last one's.
  /// The local memory that a thread gets besides its own, where Kernel::recurses.
  uint32_t stackBytes;
  uint32_t multiprocessors;
  /// Not 0 if the parameters point at more memory than the CPU's caches hold, so that stores had better bypass them.
  uint32_t exceedsCache;
  /// Not 0 if the launch has thousands of threads.
  uint32_t isLarge;
  /// `arenaBytes` as it grows.
  const uint64_t* arenaBytesNow;
};

/// One running block. Its buffers are aligned to 64, are followed by 4096 readable bytes, and need no initial value.
struct Block {
  const Launch* launch;
  Extent index;
  uint32_t localBytes;       ///< Of a thread.
  std::byte* shared;         ///< Launch::sharedWindowBytes.
  std::byte* clusterShared;  ///< `shared` of the cluster's first block.
  uint32_t* tiles;           ///< See tiles.h.
  uint32_t rank;             ///< In the cluster.
  /// `localBytes` for each of Kernel::lanes. A thread's lies in one piece for Form::Threads; for the other forms
  /// each warp has one piece, see `interleavedOffset`.
  std::byte* local;
  std::byte* saved;  ///< Kernel::savedBytes, for values that live across a suspension.
  /// Word `k` of `lane` of `warp` is at `(warp * Kernel::exchangeWords + k) * 32 + lane`. Narrow values are
  /// zero-extended. Generated code writes only the lanes that take part.
  uint64_t* exchange;
  ProbeSink* sink;  ///< Only for code with probes. See probe.h.
};

enum class Form : uint32_t {
  Blocks,   ///< Warp tier. The code runs whole blocks by itself, and never parks.
  Warps,    ///< Warp tier. The device resumes warps.
  Threads,  ///< Thread tier. The device gives each thread a stack.
};

/// Runs `count` blocks in a row along x, from `block->index` on. It changes `block->index.x` as it goes.
using RunBlocks = void(Block* block, uint32_t count);
/// Runs lanes that wait at `point` (0 is the start) until each has exited or parked. It may take only some of `lanes`,
/// at least one, and returns which; the rest still wait. `live` has the warp's lanes that have not exited.
using ResumeWarp = uint32_t(Block* block, uint32_t warp, uint32_t point, uint32_t lanes, uint32_t live);
/// Runs the thread with this linear index to its end.
using RunThread = void(Block* block, uint32_t thread);

/// What the device needs to know of a compiled kernel.
struct Kernel {
  void* entry;  ///< RunBlocks, ResumeWarp or RunThread, by `form`.
  /// For --verbose: a few words on how the kernel runs, and why.
  const char* note;
  /// The offsets of the parameters that the code takes to be within Reach::Arena.
  const uint32_t* pointerParameters;
  Form form;
  /// The block's threads, with the padding that the code needs. 0 in a version for any block size: then it is the
  /// threads rounded up to whole warps.
  uint32_t lanes;
  uint32_t parameterBytes;
  uint32_t localBytes;
  uint32_t savedBytes;
  uint32_t exchangeWords;
  uint32_t tileWords;  ///< Of a warp.
  uint32_t recurses;
  uint32_t polls;  ///< Not 0 if a block may wait for another.
  uint32_t pointerParameterCount;
};

inline constexpr const char* kKernelSymbol = "heddle_kernel";

}  // namespace heddle::abi
