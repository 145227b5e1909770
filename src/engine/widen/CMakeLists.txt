heddle_library(widen USES heddle_ir heddle_target PRECOMPILE <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/Target/TargetMachine.h>)
