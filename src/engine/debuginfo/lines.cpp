#include "engine/debuginfo/lines.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

#include "engine/ir/ops.h"

namespace heddle::debugger {
namespace {

void restoreScopesOf(llvm::Function& function, const llvm::Function& original) {
  llvm::DenseMap<std::pair<unsigned, unsigned>, llvm::DILocation*> places;
  for (const llvm::Instruction& instruction : llvm::instructions(original)) {
    if (llvm::DILocation* place = instruction.getDebugLoc())
      places.try_emplace({place->getLine(), place->getColumn()}, place);
  }
  // The function has hidden parameters and returns plain words, so gdb must neither call it nor read its result.
  llvm::DISubprogram* subprogram = original.getSubprogram();
  subprogram->replaceType(
      llvm::MDNode::replaceWithUniqued(subprogram->getType()->cloneWithCC(llvm::dwarf::DW_CC_nocall)));
  function.setSubprogram(subprogram);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* lifted = instruction.getDebugLoc();
    llvm::DILocation* place = lifted != nullptr ? places.lookup({lifted->getLine(), lifted->getColumn()}) : nullptr;
    instruction.setDebugLoc(place != nullptr ? llvm::DebugLoc(place) : noLineIn(function));
  }
}

using LineInScope = std::pair<unsigned, const llvm::DILocalScope*>;

void markLinesOf(llvm::Function& function, llvm::FunctionCallee mark) {
  llvm::DenseMap<const llvm::BasicBlock*, LineInScope> atEnd;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    // A line goes on into a block only if every way there is on that line.
    LineInScope current = llvm::pred_empty(block) ? LineInScope() : atEnd.lookup(*llvm::pred_begin(block));
    for (const llvm::BasicBlock* from : llvm::predecessors(block)) {
      if (atEnd.lookup(from) != current) current = {};
    }
    for (llvm::Instruction& instruction : llvm::make_range(block->getFirstInsertionPt(), block->end())) {
      const llvm::DILocation* place = instruction.getDebugLoc();
      if (place == nullptr || place->getLine() == 0 || LineInScope(place->getLine(), place->getScope()) == current)
        continue;
      llvm::IRBuilder<> ir(&instruction);
      ir.SetCurrentDebugLocation(noLineIn(function));
      if (place->getLine() != current.first) ir::sync(ir, abi::Sync::Step);
      ir.CreateCall(mark)->setDebugLoc(place);
      current = {place->getLine(), place->getScope()};
    }
    atEnd[block] = current;
  }
}

}  // namespace

llvm::DebugLoc noLineIn(const llvm::Function& function) {
  llvm::DISubprogram* subprogram = function.getSubprogram();
  return subprogram != nullptr ? llvm::DILocation::get(function.getContext(), 0, 0, subprogram) : nullptr;
}

void restoreScopes(llvm::Module& module, const llvm::Module& original) {
  if (original.debug_compile_units().empty()) return;
  llvm::SmallSetVector<llvm::DICompileUnit*, 2> units;
  for (llvm::Function& function : module) {
    const llvm::Function* same = original.getFunction(function.getName());
    if (function.isDeclaration() || same == nullptr || same->getSubprogram() == nullptr) {
      llvm::stripDebugInfo(function);
      continue;
    }
    restoreScopesOf(function, *same);
    units.insert(same->getSubprogram()->getUnit());
  }
  llvm::NamedMDNode* list = module.getOrInsertNamedMetadata("llvm.dbg.cu");
  list->clearOperands();
  for (llvm::DICompileUnit* unit : units) {
    // The standard library's using-declarations are most of a unit, and name functions that are not here.
    unit->replaceImportedEntities(nullptr);
    list->addOperand(unit);
  }
}

void markLines(llvm::Module& module) {
  const llvm::FunctionCallee mark = module.getOrInsertFunction(kLineMark, llvm::Type::getVoidTy(module.getContext()));
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) markLinesOf(function, mark);
  }
}

}  // namespace heddle::debugger
