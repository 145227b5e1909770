// The operations in which threads wait for each other. sync.def lists them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/signature.h"

namespace heddle::abi {

enum class Sync : uint32_t {
#define SYNC(name, kind, operands, results) name,
#include "abi/sync.def"
};

/// Whom a thread waits for. The tiers, the scheduler and the probes go by this, not by the operation.
enum class SyncKind : uint8_t {
  Poll,            ///< Nobody in particular.
  Convergence,     ///< The lanes of its warp that can run, and stand earlier in the program.
  HandOver,        ///< The warps of its block that can run.
  BlockBarrier,    ///< All live threads of the block, at barrier 0.
  NamedBarrier,    ///< As many threads as the second operand says, at the barrier that the first names.
  Collective,      ///< The live lanes of the first operand, at the same operation and mask, anywhere in the program.
  Warpgroup,       ///< The live threads of four warps.
  Mbarrier,        ///< Whoever ends the phase. The wait times out when nothing else in the cluster can go on.
  ClusterBarrier,  ///< All live threads of the cluster, who need only have arrived.
};

struct SyncFacts {
  std::string_view name;
  SyncKind kind;
  Signature signature;
};

inline constexpr SyncFacts kSyncs[] = {
#define SYNC(name, kind, operands, results) {#name, SyncKind::kind, {operands, results}},
#include "abi/sync.def"
};

constexpr SyncKind kindOf(Sync sync) { return kSyncs[static_cast<size_t>(sync)].kind; }
constexpr bool isBarrier(Sync sync) {
  return kindOf(sync) == SyncKind::BlockBarrier || kindOf(sync) == SyncKind::NamedBarrier;
}
constexpr bool isCollective(Sync sync) { return kindOf(sync) == SyncKind::Collective; }

enum class Reduction : uint32_t { Add, MinSigned, MinUnsigned, MaxSigned, MaxUnsigned, And, Or, Xor };

}  // namespace heddle::abi
