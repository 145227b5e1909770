// The operations in which threads wait for each other.
#pragma once

#include <cstdint>

namespace heddle::abi {

/// Operands and results travel in the block's exchange words, from word 0 on; the comments list them.
/// A collective's first operand is its member mask. It completes when every live lane of that mask has arrived at the
/// same operation with the same mask, at any place in the program.
enum class Sync : uint32_t {
  Yield,       ///< (). The lanes poll: let everything else run, in this block and others, and then resume them.
  Step,        ///< (). Thread tier: lanes that stand earlier in the program go first.
  ActiveMask,  ///< () -> (the lanes that are here together)

  Barrier,       ///< (). Barrier 0, for all live threads.
  BarrierCount,  ///< (predicate) -> (how many were true). Barrier 0, for all live threads.
  NamedBarrier,  ///< (barrier, threads or 0 for all, predicate) -> (how many were true)
  NamedArrive,   ///< (barrier, threads). Counts as arrived, and goes on.

  Warp,      ///< (members)
  Shuffle,   ///< (members, value, source lane below 32) -> (the source's value, or 0 if it takes no part)
  Ballot,    ///< (members, predicate) -> (the members here whose predicate is true)
  MatchAny,  ///< (members, 64-bit value) -> (the members here that have the same value)
  Reduce,    ///< (members, Reduction, value) -> (the result over the members here)
  Matrix,    ///< (members, a packed MatrixProduct, registers of A, of B, of C) -> (registers of D)
};

enum class Reduction : uint32_t { Add, MinSigned, MinUnsigned, MaxSigned, MaxUnsigned, And, Or, Xor };

constexpr bool isBarrier(Sync sync) { return sync >= Sync::Barrier && sync <= Sync::NamedArrive; }
constexpr bool isCollective(Sync sync) { return sync >= Sync::Warp; }

}  // namespace heddle::abi
