#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// Clang names the storage after the variable; LLVM adds suffixes such as .addr and .i behind a dot.
std::string variableName(llvm::AllocaInst& local) {
  for (const llvm::DbgVariableRecord* record : llvm::findDVRDeclares(&local))
    return record->getVariable()->getName().str();
  const llvm::StringRef name = local.getName();
  const bool isTemporary = name.contains(".tmp") || name.starts_with("tmp") || name.starts_with("retval");
  return isTemporary ? "" : name.split('.').first.str();
}

/// Where its lifetime starts, or else its function's first line.
std::string tableLine(llvm::AllocaInst& local) {
  const llvm::DIScope* scope = local.getFunction()->getSubprogram();
  unsigned line = scope != nullptr ? local.getFunction()->getSubprogram()->getLine() : 0;
  for (const llvm::User* user : local.users()) {
    const auto* start = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (start == nullptr || start->getIntrinsicID() != llvm::Intrinsic::lifetime_start || !start->getDebugLoc())
      continue;
    scope = start->getDebugLoc()->getScope();
    line = start->getDebugLoc().getLine();
  }
  return std::to_string(line) + "\t" + variableName(local) + "\t" +
         (scope != nullptr ? scope->getFilename().str() : "") + "\n";
}

void replaceLocal(llvm::AllocaInst& local, unsigned id) {
  llvm::IRBuilder<> ir(&local);
  llvm::Module& module = *local.getModule();
  const llvm::FunctionCallee make =
      module.getOrInsertFunction("__heddle_local", ir.getPtrTy(), ir.getInt64Ty(), ir.getInt32Ty(), ir.getInt32Ty());
  llvm::Value* address = ir.CreateCall(make, {ir.getInt64(*local.getAllocationSize(module.getDataLayout())),
                                              ir.getInt32(local.getAlign().value()), ir.getInt32(id)});
  for (llvm::User* user : llvm::make_early_inc_range(local.users())) {
    auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (instruction->isLifetimeStartOrEnd()) instruction->eraseFromParent();
  }
  local.replaceAllUsesWith(address);
  local.eraseFromParent();
}

}  // namespace

std::string nameLocalObjects(llvm::Module& module) {
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && local->isStaticAlloca()) locals.push_back(local);
    }
  }
  std::string table;
  for (unsigned id = 0; id < locals.size(); ++id) {
    table += tableLine(*locals[id]);
    replaceLocal(*locals[id], id);
  }
  return table;
}

bool hasFullDebugInfo(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

void keepFramesAndArguments(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    llvm::IRBuilder<> ir(&function.getEntryBlock().front());
    for (llvm::Argument& argument : function.args()) {
      if (!argument.hasByValAttr() || isGridConstant(argument)) continue;
      llvm::AllocaInst* copy = ir.CreateAlloca(argument.getParamByValType(), nullptr, argument.getName() + ".copy");
      copy->setAlignment(argument.getParamAlign().value_or(copy->getAlign()));
      argument.replaceAllUsesWith(copy);
      ir.CreateMemCpy(copy, copy->getAlign(), &argument, copy->getAlign(),
                      *copy->getAllocationSize(module.getDataLayout()));
    }
  }
}

void keepOnlyLines(llvm::Module& module) {
  if (!hasFullDebugInfo(module)) return;
  llvm::stripNonLineTableDebugInfo(module);
  // With a unit of any other kind, the PTX gets DWARF sections, and the driver does not optimise it.
  const llvm::DICompileUnit* first = *module.debug_compile_units_begin();
  auto* unit = llvm::DICompileUnit::getDistinct(
      module.getContext(), first->getSourceLanguage(), first->getFile(), first->getProducer(), true, "", 0, "",
      llvm::DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr, nullptr, 0, false, false,
      llvm::DICompileUnit::DebugNameTableKind::None, false, "", "");
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DISubprogram* subprogram : finder.subprograms()) {
    if (subprogram->getUnit() != nullptr) subprogram->replaceUnit(unit);
  }
  llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  units->clearOperands();
  units->addOperand(unit);
}

}  // namespace heddle::compiler
