// Branches, calls and returns.
#include <fmt/core.h>

#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using Kind = Operand::Kind;

struct CallSite {
  llvm::ArrayRef<Operand> results;
  const Operand& target;
  llvm::ArrayRef<Operand> arguments;

  bool hasCountsOf(const ptx::Function& callee) const {
    return arguments.size() == callee.parameters.size() && results.size() <= callee.results.size();
  }
};

CallSite takeApart(const Instruction& inst) {
  const size_t target = inst.operand(0).is(Kind::List) ? 1 : 0;
  const auto listAt = [&](size_t index) {
    const bool isList = index < inst.operandCount() && inst.operand(index).is(Kind::List);
    return isList ? elementsOf(inst.operand(index)) : llvm::ArrayRef<Operand>();
  };
  return {listAt(0), inst.operand(target), listAt(target + 1)};
}

void callDefined(Lifter& lifter, const CallSite& site, uint32_t index) {
  const ptx::Function& callee = lifter.program().module.functions[index];
  if (callee.isKernel) fail("a kernel can be launched, but not called");
  if (!site.hasCountsOf(callee)) fail(fmt::format("its operands do not match the parameters of '{}'", callee.name));
  Values arguments;
  for (const auto& [actual, formal] : llvm::zip(site.arguments, callee.parameters)) {
    arguments.append(lifter.parameters().gather(actual, formal));
  }
  llvm::CallInst* call = lifter.builder().CreateCall(lifter.program().functions[index], unwrap(arguments));
  const auto field = [&](unsigned position) {
    return lifter.wrap(lifter.builder().CreateExtractValue(call, position));
  };

  unsigned next = 0;
  for (const auto& [actual, formal] : llvm::zip(site.results, callee.results)) {
    Values chunks;
    while (chunks.size() < Chunks(formal).count) chunks.push_back(field(next++));
    lifter.parameters().scatter(actual, chunks);
  }
  if (!lifter.program().calleesExit) return;
  lifter.onlyIf(field(call->getType()->getStructNumElements() - 1), [&] { lifter.leave(true); });
}

void callDirectly(Lifter& lifter, const CallSite& site, uint32_t named) {
  const uint32_t index = lifter.program().module.resolveAlias(named);
  const ptx::Function& callee = lifter.program().module.functions[index];
  if (callee.isDefined()) return callDefined(lifter, site, index);
  const std::optional<Value> result = callSystem(lifter, callee.name, site.arguments);
  if (result && !site.results.empty()) lifter.parameters().scatter(site.results[0], {*result});
}

/// Whether a call through a pointer can mean `callee`. Sizes count in words, because compilers widen small parameters.
bool mayCall(Lifter& lifter, const CallSite& site, const ptx::Function& callee) {
  const auto agrees = [&](const auto& pair) {
    const auto& [actual, formal] = pair;
    if (!actual.is(Kind::Parameter)) return true;
    return llvm::divideCeil(lifter.body().parameters[actual.index].bytes, 4) == llvm::divideCeil(formal.bytes, 4);
  };
  return callee.isDefined() && !callee.isKernel && site.hasCountsOf(callee) &&
         llvm::all_of(llvm::zip(site.arguments, callee.parameters), agrees) &&
         llvm::all_of(llvm::zip(site.results, callee.results), agrees);
}

/// A switch over the functions whose address is taken and whose parameters fit.
void callIndirectly(Lifter& lifter, const CallSite& site) {
  const ptx::Module& module = lifter.program().module;
  ir::Builder& builder = lifter.builder();
  llvm::BasicBlock* unknown = lifter.newBlock();
  llvm::BasicBlock* next = lifter.newBlock();
  llvm::SwitchInst* choice = builder.CreateSwitch(lifter.read(site.target, Type::B64).get(), unknown);
  lifter.continueIn(unknown);
  ir::fault(builder, abi::Fault::BadCall);
  for (const auto& [index, function] : llvm::enumerate(module.functions)) {
    if (!function.isAddressTaken || function.isKernel) continue;
    if (!mayCall(lifter, site, module.functions[module.resolveAlias(index)])) continue;
    llvm::BasicBlock* block = lifter.newBlock();
    choice->addCase(builder.getInt64(ptx::functionAddress(lifter.program().module.functions[index])), block);
    lifter.continueIn(block);
    callDirectly(lifter, site, index);
    builder.CreateBr(next);
  }
  lifter.continueIn(next);
}

}  // namespace

void liftBranch(Lifter& lifter, const Instruction& inst) {
  lifter.builder().CreateBr(lifter.blockAt(inst.operand(0)));
  lifter.continueIn(lifter.newBlock());
}

void liftIndexedBranch(Lifter& lifter, const Instruction& inst) {
  inst.require({"idx"});
  const auto& instructions = lifter.body().instructions;
  const uint32_t table = inst.operand(1).index;
  if (table >= instructions.size() || instructions[table].opcode != Opcode::BranchTargets) {
    fail("its label is not that of a .branchtargets");
  }
  llvm::BasicBlock* outside = lifter.newBlock();
  llvm::SwitchInst* choice = lifter.builder().CreateSwitch(lifter.read(inst, 0, Type::U32).get(), outside);
  for (const auto& [index, label] : llvm::enumerate(instructions[table].operands)) {
    choice->addCase(lifter.builder().getInt32(index), lifter.blockAt(label));
  }
  lifter.continueIn(outside);
  lifter.fault(abi::Fault::BadCall);
}

void liftCall(Lifter& lifter, const Instruction& inst) {
  const CallSite site = takeApart(inst);
  if (site.target.is(Kind::Function)) return callDirectly(lifter, site, site.target.index);
  if (!site.target.is(Kind::Register)) fail("its target is neither a function nor a register");
  callIndirectly(lifter, site);
}

void liftReturn(Lifter& lifter, const Instruction& inst) { lifter.leave(inst.is(Opcode::Exit)); }

void liftTrap(Lifter& lifter, const Instruction&) { lifter.fault(abi::Fault::Trap); }

void liftSleep(Lifter& lifter, const Instruction&) { ir::sync(lifter.builder(), abi::Sync::Sleep); }

void liftHint(Lifter&, const Instruction&) {}

}  // namespace heddle::lift
