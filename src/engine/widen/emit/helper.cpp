#include "engine/widen/emit/helper.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr int64_t kNextTileBytes = 128;

/// Its parameters: base, indices, buffer, lanes.
void emitLaneMover(llvm::IRBuilder<>& ir, llvm::ArrayRef<Value*> parameters, const LaneMove& move, unsigned width) {
  llvm::Type* indexType = move.indices->getType()->getScalarType();
  const unsigned pieceBytes = std::min(move.bytes, 16U);
  llvm::Type* piece = pieceBytes == 16 ? static_cast<llvm::Type*>(llvm::FixedVectorType::get(ir.getInt32Ty(), 4))
                                       : ir.getIntNTy(8 * pieceBytes);
  const auto moveLane = [&](Value* lane) {
    Value* index = ir.CreateLoad(indexType, ir.CreateGEP(indexType, parameters[1], lane));
    Value* far = ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), move.scale), parameters[0], index);
    Value* near = ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), move.bytes), parameters[2], lane);
    if (move.looksAlongRows) {
      ir.CreateIntrinsic(
          llvm::Intrinsic::prefetch, {far->getType()},
          {ir.CreatePtrAdd(far, ir.getInt64(kNextTileBytes)), ir.getInt32(0), ir.getInt32(2), ir.getInt32(1)});
    }
    for (unsigned at = 0; at < move.bytes; at += pieceBytes) {
      Value* value = ir.CreateLoad(piece, ir.CreatePtrAdd(move.isStore ? near : far, ir.getInt64(at)));
      ir.CreateStore(value, ir.CreatePtrAdd(move.isStore ? far : near, ir.getInt64(at)));
    }
  };
  BasicBlock* entry = ir.GetInsertBlock();
  const auto newBlock = [&] { return BasicBlock::Create(ir.getContext(), "", entry->getParent()); };
  BasicBlock* all = newBlock();
  BasicBlock* some = newBlock();
  BasicBlock* done = newBlock();
  ir.CreateCondBr(ir.CreateICmpEQ(parameters[3], ir.getInt32(llvm::maskTrailingOnes<uint32_t>(width))), all, some);

  ir.SetInsertPoint(all);
  for (unsigned lane = 0; lane < width; ++lane) moveLane(ir.getInt64(lane));
  ir.CreateBr(done);

  ir.SetInsertPoint(some);
  llvm::PHINode* left = ir.CreatePHI(ir.getInt32Ty(), 2);
  moveLane(ir.CreateZExt(ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, ir.getTrue()), ir.getInt64Ty()));
  Value* rest = ir.CreateAnd(left, ir.CreateSub(left, ir.getInt32(1)));
  left->addIncoming(parameters[3], entry);
  left->addIncoming(rest, some);
  ir.CreateCondBr(ir.CreateIsNull(rest), done, some);

  ir.SetInsertPoint(done);
  ir.CreateRetVoid();
}

}  // namespace

llvm::CallInst* callHelper(Group& group, const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<Value*> arguments,
                           HelperBody body) {
  llvm::Module& module = *group.ir().GetInsertBlock()->getModule();
  // No name in PTX has a dot.
  const std::string fullName = ("helper." + name).str();
  llvm::Function* function = module.getFunction(fullName);
  // Each argument fills its register, so that all of that is kept.
  ir::Values words;
  for (Value* value : arguments)
    words.push_back(value->getType()->isIntegerTy() ? group.ir().CreateZExt(value, group.ir().getInt64Ty()) : value);
  if (function == nullptr) {
    const auto types = llvm::to_vector(llvm::map_range(words, [](Value* value) { return value->getType(); }));
    auto* type = llvm::FunctionType::get(result != nullptr ? result : group.ir().getVoidTy(), types, false);
    function = llvm::Function::Create(type, llvm::Function::InternalLinkage, fullName, module);
    function->addFnAttr(llvm::Attribute::NoInline);
    function->setDoesNotThrow();
    llvm::IRBuilder<> ir(BasicBlock::Create(module.getContext(), "", function));
    ir::Values parameters;
    for (const auto& [word, value] : llvm::zip(function->args(), arguments))
      parameters.push_back(ir.CreateTrunc(&word, value->getType()));
    body(ir, parameters);
    result == nullptr ? function->setDoesNotReturn() : group.target().preserveRegisters(*function);
  }
  llvm::CallInst* call = group.ir().CreateCall(function, words);
  call->setCallingConv(function->getCallingConv());
  return call;
}

void moveLanes(Group& group, const LaneMove& move, AliasScope scope) {
  llvm::IRBuilder<>& ir = group.ir();
  const std::string name = (move.isStore          ? "scatter."
                            : move.looksAlongRows ? "gather_tile."
                                                  : "gather.") +
                           std::to_string(move.bytes) + ".by." + std::to_string(move.scale) + ".i" +
                           std::to_string(move.indices->getType()->getScalarSizeInBits());
  const ir::Values arguments = {move.base, group.spill(move.indices), move.buffer,
                                ir.CreateZExt(group.mask(), ir.getInt32Ty())};
  const auto body = [&](llvm::IRBuilder<>& inside, llvm::ArrayRef<Value*> parameters) {
    emitLaneMover(inside, parameters, move, group.width());
  };
  llvm::CallInst* call =
      group.within({AliasScope::Scratch, scope}, callHelper(group, name, ir.getVoidTy(), arguments, body));
  call->setOnlyAccessesArgMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
}

}  // namespace heddle::widen
