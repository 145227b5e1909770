heddle_library(prepare USES heddle_instrument PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
