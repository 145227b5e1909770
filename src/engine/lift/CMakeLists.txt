heddle_library(lift USES heddle_ptx heddle_ir
  PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/Analysis/InstSimplifyFolder.h> <llvm/ADT/MapVector.h>
             <fmt/core.h> <map> <unordered_map> <variant>)
