// Where the local objects of one function lie.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "engine/ir/ops.h"

namespace heddle::ir {

/// Places objects one after another, in the order in which they are first asked for. Inlined copies of a function
/// never run at once, so they share its objects.
class LocalLayout {
 public:
  /// `local` is an Op::Local.
  uint32_t offsetOf(const Operation& local) {
    const auto [entry, isNew] = offsets_.try_emplace(local.detail());
    if (isNew) {
      const uint32_t alignment = std::max<uint32_t>(local.constant(1), kWordBytes);
      alignment_ = std::max(alignment_, alignment);
      entry->second = llvm::alignTo(end_, alignment);
      end_ = entry->second + local.constant(0);
    }
    return entry->second;
  }

  /// A multiple of the widest access, so that an aligned access that starts inside also ends inside.
  uint32_t bytes() const { return llvm::alignTo(end_, kWidestAccessBytes); }
  uint32_t alignment() const { return alignment_; }

 private:
  static constexpr uint32_t kWordBytes = 4;
  static constexpr uint32_t kWidestAccessBytes = 32;

  llvm::DenseMap<uint64_t, uint32_t> offsets_;
  uint32_t end_ = 0;
  uint32_t alignment_ = kWordBytes;
};

}  // namespace heddle::ir
