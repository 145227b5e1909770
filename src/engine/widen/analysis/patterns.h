// Addresses whose lanes lie at fixed distances from the first, even where no one stride describes them.
#pragma once

#include "engine/ir/ops.h"
#include "engine/widen/analysis/divergence.h"

namespace heddle::widen {

/// For each lane of a group, how far it is from the first.
using Offsets = llvm::SmallVector<int64_t, abi::kWarpSize>;

/// A load's or store's address as `constant + scale * extend(first + offsets[lane]) + ...`.
struct Pattern {
  struct Part {
    llvm::Value* first;  ///< It is held as a scalar, which is the part's value in the first lane.
    Offsets offsets;
    int64_t scale = 1;
    bool isSigned = false;

    bool operator==(const Part&) const = default;
  };

  /// Nothing unless each part is linear, or is what `addOffsets` has made.
  static std::optional<Pattern> of(const ir::Operation& access, const Divergence& divergence, unsigned width);

  int64_t lowest() const { return *llvm::min_element(offsets); }
  int64_t span() const { return *llvm::max_element(offsets) - lowest(); }

  llvm::SmallVector<Part, 4> parts;  ///< In global memory, the pointer comes first.
  int64_t constant = 0;
  Offsets offsets;  ///< In bytes, of all parts together.
};

/// `first + offsets[lane]`, as thread IR.
llvm::Value* addOffsets(ir::Builder& ir, llvm::Value* first, const Offsets& offsets);

/// Splits a shared address into what is left without its constant addends, and their sum. With `within`, it looks only
/// at the additions in that basic block, whose operands are sure to be at hand there.
std::pair<llvm::Value*, int64_t> peelConstant(llvm::Value* address, const llvm::BasicBlock* within = nullptr);

llvm::Constant* constantOf(llvm::Type* element, const Offsets& offsets);
Offsets offsetsOfStride(int64_t stride, unsigned width);

}  // namespace heddle::widen
