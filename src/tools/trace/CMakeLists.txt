heddle_library(trace USES heddle_device heddle_findings)
target_compile_options(heddle_trace PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(heddle_trace PROPERTIES UNITY_BUILD ON)
