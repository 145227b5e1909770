// What the sites of a kernel say under kProbeChecks, beyond probe.h.
#pragma once

#include "abi/probe.h"

namespace heddle::abi {

/// Beside kProbeChecks: tell of unsigned offsets that wrap. That matters only in an allocation of over 4 GiB.
inline constexpr uint32_t kProbeWraps = 32;

/// Beside kProbeChecks, where blocks have a Likeness: one block has been checked, so leave out the probes that are the
/// same in all. The table stays the same.
inline constexpr uint32_t kProbeLaterBlocks = 64;

/// Further bits of ProbeSite::flags.
enum CheckFlag : uint8_t {
  kAsynchronous = 16,  ///< ProbeSite::sync is an AsyncOperation.
  kSteers = 32,        ///< A load or an atomic, not weak, whose value may decide a branch.
  kCompares = 64,      ///< A compare-and-swap.
  kMoves = 128,        ///< A load whose value is only stored.
};

/// The bits of ProbeSite::sync in an access to global memory that is not asynchronous.
enum AccessRole : uint16_t {
  kOfUpdate = 0x4000,  ///< A plain load and the plain store to its address, with nothing between that synchronises.
  kAfterChildren = 0x8000,  ///< In a kernel that launches others, no launch can follow it.
};

constexpr bool has(const ProbeSite& site, AccessRole role) { return (site.sync & role) != 0; }

/// The store of a Copy has a probe as any other. The others have an Issue, which is followed in the table by a site for
/// what it reads and one for what it writes.
enum class AsyncOperation : uint16_t { Copy, BulkCopy, TensorCopy, Store, Product, ReleaseDependents };
inline constexpr uint32_t kSourceSite = 1, kTargetSite = 2;

constexpr bool isAsynchronous(const ProbeSite& site) { return (site.flags & kAsynchronous) != 0; }
constexpr bool is(const ProbeSite& site, AsyncOperation operation) {
  return isAsynchronous(site) && site.sync == static_cast<uint16_t>(operation);
}

/// ProbeSite::sync of a ProbeKind::Value. A thread's products are numbered from 1.
enum class CheckedValue : uint16_t {
  ProductUsed,  ///< The number of the product whose result is used.
  ProductHeld,  ///< The local address at which a result is stored. `stored` is the product's number.
  LocalUsed,    ///< The local address of a load whose value is used.
  Exchanged,    ///< After a shuffle or a vote, in a kernel that has a fence or a release: its mask.
  Stray,  ///< The offset of an access that is outside the object whose index is `stored`. The site before is its own.
  Unset,  ///< A variable that was given no value is used. `stored` is the line that read it first.
  Subscript,      ///< An index that is outside its array, whose length is `stored`.
  SignedIndex,    ///< What an index would be, had it not overflowed. `stored` is what it is.
  UnsignedIndex,  ///< The same.
  Round,  ///< Under kProbeLaterBlocks, before an access or a __syncwarp: how many barriers the thread has passed.
  Child,  ///< Before a launch: the address of its parameters.
};

}  // namespace heddle::abi
