heddle_library(ir USES heddle_abi heddle_support heddle_llvm PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
