#include "engine/widen/emit/exchange.h"

namespace heddle::widen {

using llvm::Value;

Exchange::Exchange(Group& group) : group_(group) {
  for (const llvm::BasicBlock* block : group.divergence().order().blocks()) {
    for (const llvm::Instruction& inst : *block) {
      const ir::Operation operation(&inst);
      if (!operation.usesExchange()) continue;
      words_ = std::max({words_, 1U, operation.operandCount(), inst.getType()->getNumContainedTypes()});
    }
  }
}

Value* Exchange::word(unsigned index) {
  llvm::IRBuilder<>& ir = group_.ir();
  Value* first = ir.CreateMul(group_.parameter(Parameter::Group), ir.getInt32(words_));
  return ir.CreateGEP(group_.vectorOf(ir.getInt64Ty()),
                      group_.frame().blockField(ir.getPtrTy(), offsetof(abi::Block, exchange)),
                      ir.CreateAdd(first, ir.getInt32(index)));
}

void Exchange::send(const ir::Operation& operation) {
  llvm::IRBuilder<>& ir = group_.ir();
  for (const auto& [index, operand] : llvm::enumerate(operation.operands())) {
    group_.blendInto(word(index), ir.CreateZExt(group_.lanes(operand), group_.vectorOf(ir.getInt64Ty())),
                     AliasScope::Scratch);
  }
}

ir::Values Exchange::receive(const ir::Operation& operation) {
  llvm::IRBuilder<>& ir = group_.ir();
  ir::Values results;
  for (llvm::Type* type : operation.call()->getType()->subtypes()) {
    Value* wide = group_.within({AliasScope::Scratch}, ir.CreateAlignedLoad(group_.vectorOf(ir.getInt64Ty()),
                                                                            word(results.size()), llvm::Align(64)));
    results.push_back(ir.CreateTrunc(wide, group_.vectorOf(type)));
  }
  return results;
}

ir::Values Exchange::call(const ir::Operation& operation) {
  llvm::IRBuilder<>& ir = group_.ir();
  send(operation);
  const size_t member = operation.is(ir::Op::Service) ? offsetof(abi::Host, serve) : offsetof(abi::Host, collect);
  group_.frame().callHost(member, ir.getVoidTy(),
                          {group_.parameter(Parameter::Group), group_.mask(), ir.getInt32(operation.detail())});
  return receive(operation);
}

}  // namespace heddle::widen
