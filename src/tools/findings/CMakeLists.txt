heddle_library(findings USES heddle_support)
set_source_files_properties(finding_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
