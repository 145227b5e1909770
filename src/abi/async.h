// The constant operands of the asynchronous operations in service.def, and the state of an mbarrier.
#pragma once

#include <cstdint>

#include "abi/atomic_kind.h"
#include "abi/ordering.h"
#include "abi/packing.h"

namespace heddle::abi {

/// A thread commits and awaits each of these apart: `cp.async`, bulk copies to global memory, and `wgmma`.
enum class GroupKind : uint32_t { Copies, BulkCopies, Products };

/// What a fence orders with the accesses of ordinary instructions. `Products` is `wgmma.fence`, for registers.
enum class ProxyFence : uint32_t { Async, AsyncShared, AsyncGlobal, TensorMapRelease, TensorMapAcquire, Products };

/// A copy to global memory completes by a group, and one to shared memory by an mbarrier.
enum class Direction : uint8_t { GlobalToShared, SharedToGlobal, SharedToShared };

/// What a reducing tensor copy does. Its map gives the type.
enum class TensorReduction : uint8_t { Add, Min, Max, Increment, Decrement, And, Or, Xor };

struct CopyForm {
  Direction direction : 2 = Direction::GlobalToShared;
  bool reduces : 1 = false;
  bool isMulticast : 1 = false;
  bool isIm2col : 1 = false;
  uint8_t rank : 3 = 0;  ///< Of a tensor copy.
  TensorReduction tensorReduction = {};
  AtomicKind reduction = {};  ///< For any other that reduces.
  /// Of an element of that. Of an AsyncStore, which has one, all its bytes.
  uint8_t elementBytes = 0;
};

enum class MbarrierAction : uint8_t { Initialise, Invalidate, Arrive, ArriveAndDrop, ExpectBytes, CompleteBytes };

/// An arrival may expect bytes too.
struct MbarrierChange {
  MbarrierAction action;
  Order order;
  Scope scope;
  uint8_t unused = 0;
};

/// The 64 bits of an mbarrier, whose layout PTX leaves open.
struct Mbarrier {
  static constexpr unsigned kCountBits = 20;
  static constexpr unsigned kPhaseBit = 2 * kCountBits;

  uint64_t pending : kCountBits;
  uint64_t expected : kCountBits;
  uint64_t phase : 1;
  int64_t bytes : 23;  ///< Still to come. It is negative if they have come before they were expected.
};

}  // namespace heddle::abi
