// What a group keeps in abi::Block::saved while it is suspended.
#pragma once

#include <llvm/ADT/EquivalenceClasses.h>

#include "engine/widen/analysis/sites.h"
#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// The words before the groups' frames, for a kernel that reduces to loops.
struct SavedHeader {
  uint32_t counting;  ///< The true predicates so far, at a Sync::BarrierCount.
  uint32_t counted;   ///< Those at the last one.
};

/// Globals that stand for variables of the entry function until the body is inlined there. As such LLVM can keep them
/// in registers. They serve a kernel that reduces to loops, as far as they fit on the stack.
struct StandIns {
  llvm::SmallVector<llvm::GlobalVariable*> all;
  /// A value that is the same in the whole block is kept once. Groups save it in the first of a pair, which the entry
  /// function copies to the second before the next stretch.
  llvm::SmallVector<std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*>> handedOn;
};

/// Where lanes may be suspended apart, each has its own copy of a uniform value too, and on resuming, those lanes go
/// on together whose copies agree. Values that are cheap to compute again are not kept.
class SavedValues {
 public:
  SavedValues(Group& group, const Sites& sites);

  void save(const Site& site);
  /// Defines the site's live values. Gives those of the active lanes that can go on together.
  llvm::Value* restore(const Site& site);
  /// The first active lane of `values`. It clears from `agreeing` the lanes that hold something else.
  llvm::Value* leader(llvm::Value* values, llvm::Value*& agreeing);

  llvm::Value* header(size_t offset);
  /// An i32 for the group's mask.
  llvm::Value* maskSlot() { return slot(nullptr, group_.ir().getInt32Ty()); }
  /// An i32 that counts the iterations of the site's loop, which polls.
  llvm::Value* pollsSlot(const Site& site) { return slot(site.sync.call(), group_.ir().getInt32Ty()); }
  /// Ends the layout. Gives the bytes for a block.
  unsigned finish();
  const StandIns& standIns() const { return standIns_; }

 private:
  static constexpr unsigned kHeaderBytes = 64;

  llvm::Type* slotType(const llvm::Instruction& value, const Site& site) const;
  llvm::Value* slot(const llvm::Value* value, llvm::Type* type);
  void houseLongLived();
  const llvm::Value* ownerOfSlot(const llvm::Instruction& value, const Site& site) const;
  llvm::GlobalVariable* standIn(llvm::Type* type);
  bool isHandedOn(const llvm::Value* value) const { return sites_.reduceToLoops() && sites_.isSameInBlock(value); }
  std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*> handedOn(const llvm::Value* value, llvm::Type* type);
  unsigned costToRecompute(const llvm::Value* value);
  bool isRecomputed(const llvm::Value* value);
  void recompute(llvm::Value* value);

  Group& group_;
  const Sites& sites_;
  llvm::EquivalenceClasses<const llvm::Value*> joined_;  ///< By phis.
  StandIns standIns_;
  unsigned stackBytes_ = 0;
  llvm::DenseMap<std::pair<const llvm::Value*, llvm::Type*>, llvm::GlobalVariable*> onStack_;
  llvm::DenseMap<const llvm::Value*, unsigned> handedOn_;
  llvm::Instruction* frameBytes_;  ///< Stands for the size of a group's frame until that is known.
  llvm::Value* frame_;
  unsigned size_ = 0;
  unsigned scalarsAt_ = 0;  ///< The next free byte in the line that small slots share.
  llvm::DenseMap<std::pair<const llvm::Value*, llvm::Type*>, unsigned> offsets_;
  llvm::DenseMap<const llvm::Value*, unsigned> costs_;
};

}  // namespace heddle::widen
