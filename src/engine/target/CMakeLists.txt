heddle_library(target USES heddle_support heddle_llvm)
set_target_properties(heddle_target PROPERTIES UNITY_BUILD ON)
