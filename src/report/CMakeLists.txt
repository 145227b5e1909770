heddle_library(report USES heddle_findings
  PRECOMPILE <algorithm> <filesystem> <map> <optional> <set> <span> <sstream> <string> <variant> <vector> <fmt/core.h>)
target_compile_options(heddle_report PRIVATE $<$<CONFIG:Release>:-O1>)
