// A global address as a sum, in which the 32-bit indices that it was made from can still be seen.
#pragma once

#include "engine/ir/ops.h"

namespace heddle::widen {

/// `pointer + offset + scale * extend(index) + ...`, modulo 2^64. It travels as the operands of an Op::Address.
struct AddressSum {
  struct Term {
    llvm::Value* index;  ///< An i32 or an i64.
    int64_t scale;
    bool isSigned;
  };

  /// The sum of the addends that may be pointers. Nothing but speed depends on the choice.
  llvm::Value* pointer = nullptr;
  int64_t offset = 0;
  /// Those that change least often come first.
  llvm::SmallVector<Term, 4> terms;
  /// An i64 that is no part of the sum: how many bytes further on the same access is likely to go soon, or 0.
  llvm::Value* ahead = nullptr;

  llvm::Value* write(ir::Builder& ir) const {
    ir::Values operands = {pointer, ir.getInt64(offset), ahead != nullptr ? ahead : ir.getInt64(0)};
    for (const Term& term : terms) operands.append({term.index, ir.getInt64(term.scale), ir.getInt1(term.isSigned)});
    return ir::create(ir, ir::Op::Address, 0, ir.getInt64Ty(), operands);
  }

  static AddressSum read(const llvm::Value* address) {
    const ir::Operation operation(address);
    const auto constant = [&](unsigned at) {
      return llvm::cast<llvm::ConstantInt>(operation.operand(at))->getSExtValue();
    };
    AddressSum sum{.pointer = operation.operand(0), .offset = constant(1), .ahead = operation.operand(2)};
    for (unsigned at = 3; at < operation.operandCount(); at += 3) {
      sum.terms.push_back({operation.operand(at), constant(at + 1), constant(at + 2) != 0});
    }
    return sum;
  }
};

}  // namespace heddle::widen
