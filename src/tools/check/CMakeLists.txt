heddle_library(check USES heddle_abi heddle_device heddle_findings)
set_target_properties(heddle_check PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
# Its vectors are wider than the baseline's registers, but are passed only to functions that are always inlined.
set_source_files_properties(memory/quick_access.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-psabi)
