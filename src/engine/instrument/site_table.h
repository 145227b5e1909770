// A kernel's abi::ProbeTable, while its probes are being inserted.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <map>
#include <vector>

#include "abi/check_sites.h"
#include "abi/probe.h"
#include "engine/ir/kernel.h"

namespace heddle::ir {

class SiteTable {
 public:
  /// The kernel must be lifted.
  explicit SiteTable(const ThreadKernel& kernel) : objects_(kernel.sharedVariables) {}

  /// Fills in the place from `at`, and gives the site's index.
  uint32_t add(abi::ProbeSite site, const llvm::Instruction& at);
  const abi::ProbeSite& site(uint32_t index) const { return sites_[index]; }
  /// Shared variables are told apart by their start, since all dynamic ones are the same memory.
  uint32_t indexOf(const abi::ProbeObject& object);
  const abi::ProbeObject& object(uint32_t index) const { return objects_[index]; }
  /// The range of that object, or for kNoIndex a new one.
  uint32_t rangeFor(uint32_t object);

  /// Defines abi::kProbeTableSymbol.
  void define(llvm::Module& module) const;

  abi::Likeness likeness = abi::Likeness::None;

 private:
  struct Place {
    const llvm::DILocation* location;
    uint32_t caller;
  };

  uint32_t placeOf(const llvm::DILocation* location);

  std::vector<abi::ProbeSite> sites_;
  std::vector<Place> places_;
  std::vector<abi::ProbeObject> objects_;
  llvm::DenseMap<const llvm::DILocation*, uint32_t> placeIndices_;
  std::map<uint32_t, uint32_t> objectRanges_;
  uint32_t ranges_ = 0;
};

/// A site of this kind that has no object and no range.
inline abi::ProbeSite siteOf(abi::ProbeKind kind) {
  return {.object = abi::kNoIndex, .range = abi::kNoIndex, .kind = kind, .space = abi::Space::Global};
}

inline abi::ProbeSite siteOf(abi::CheckedValue what) {
  abi::ProbeSite site = siteOf(abi::ProbeKind::Value);
  site.sync = static_cast<uint16_t>(what);
  return site;
}

}  // namespace heddle::ir
