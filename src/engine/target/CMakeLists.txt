heddle_library(target USES heddle_support heddle_llvm)
