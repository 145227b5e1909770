// What one probe pass tells a later one about an instruction. It travels as metadata, so dumps show it.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

#include "abi/probe.h"

namespace heddle::ir {

class Note {
 public:
  constexpr explicit Note(llvm::StringLiteral name) : name_(name) {}

  void set(llvm::Instruction& inst, uint32_t value = 0) const {
    auto* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(inst.getContext()), value);
    inst.setMetadata(name_, llvm::MDNode::get(inst.getContext(), llvm::ConstantAsMetadata::get(number)));
  }
  /// abi::kNoIndex if it is not set.
  uint32_t of(const llvm::Instruction& inst) const {
    const llvm::MDNode* node = inst.getMetadata(name_);
    return node != nullptr ? llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue()
                           : abi::kNoIndex;
  }
  bool isOn(const llvm::Instruction& inst) const { return inst.getMetadata(name_) != nullptr; }

 private:
  llvm::StringLiteral name_;
};

inline constexpr Note kObjectNote("heddle.object");  ///< Its index in the table.
inline constexpr Note kQuietNote("heddle.quiet");
inline constexpr Note kGuessNote("heddle.guess");
inline constexpr Note kSteerNote("heddle.steers");
inline constexpr Note kUpdateNote("heddle.update");
inline constexpr Note kAfterChildrenNote("heddle.after-children");
inline constexpr Note kCopyNote("heddle.copy");        ///< The store of a `cp.async`.
inline constexpr Note kShuffleNote("heddle.shuffle");  ///< Its Collective site.

}  // namespace heddle::ir
