heddle_library(instrument USES heddle_ir PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
