#include <llvm/IR/InstIterator.h>

#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// The access's bytes as pieces of `piece`: its own elements, or the halves of 64-bit ones.
struct Pieces {
  explicit Pieces(const ir::Operation& access)
      : halves(access.elementType()->getScalarSizeInBits() == 64),
        type(halves ? llvm::Type::getInt32Ty(access.call()->getContext()) : access.elementType()),
        start(access.operand(0)) {}

  Value* address(ir::Builder& ir, unsigned index) const {
    return ir.CreateAdd(start, ir.getInt32(index * type->getScalarSizeInBits() / 8));
  }

  bool halves;
  llvm::Type* type;
  Value* start;
};

void splitLoad(ir::Builder& ir, const ir::Operation& load) {
  const Pieces pieces(load);
  const auto piece = [&](unsigned index) {
    return ir::load(ir, load.access(), pieces.address(ir, index), pieces.type)[0];
  };
  for (llvm::User* user : llvm::make_early_inc_range(load.call()->users())) {
    auto* field = llvm::cast<llvm::ExtractValueInst>(user);
    const unsigned index = field->getIndices().front();
    Value* value = piece(pieces.halves ? 2 * index : index);
    if (pieces.halves) {
      Value* high = ir.CreateShl(ir.CreateZExt(piece(2 * index + 1), ir.getInt64Ty()), 32);
      value = ir.CreateBitCast(ir.CreateOr(ir.CreateZExt(value, ir.getInt64Ty()), high), field->getType());
    }
    field->replaceAllUsesWith(value);
    field->eraseFromParent();
  }
}

void splitStore(ir::Builder& ir, const ir::Operation& store) {
  const Pieces pieces(store);
  unsigned index = 0;
  const auto put = [&](Value* piece) { ir::store(ir, store.access(), pieces.address(ir, index++), piece); };
  for (Value* element : store.operands(1)) {
    if (pieces.halves) {
      Value* bits = ir.CreateBitCast(element, ir.getInt64Ty());
      put(ir.CreateTrunc(bits, pieces.type));
      put(ir.CreateTrunc(ir.CreateLShr(bits, 32), pieces.type));
    } else {
      put(element);
    }
  }
}

}  // namespace

void splitLocalAccesses(llvm::Function& kernel) {
  llvm::SmallVector<ir::Operation> wide;
  for (llvm::Instruction& inst : llvm::instructions(kernel)) {
    const ir::Operation operation(&inst);
    if ((operation.is(ir::Op::Load) || operation.is(ir::Op::Store)) && operation.access().space == abi::Space::Local &&
        operation.bytes() > 4) {
      wide.push_back(operation);
    }
  }
  for (const ir::Operation& access : wide) {
    llvm::IRBuilder<> ir(access.call());
    if (access.is(ir::Op::Load)) {
      splitLoad(ir, access);
    } else {
      splitStore(ir, access);
    }
    access.call()->eraseFromParent();
  }
}

}  // namespace heddle::widen
