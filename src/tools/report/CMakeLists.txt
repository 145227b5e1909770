heddle_library(report USES heddle_findings
  PRECOMPILE <algorithm> <filesystem> <map> <optional> <set> <span> <sstream> <string> <variant> <vector> <fmt/core.h>)
target_compile_options(heddle_report PRIVATE $<$<CONFIG:Release>:-O1>)

# The parts of the web pages, and the plotting library that goes into the profile's.
file(GLOB parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */page/*)
foreach(part IN LISTS parts)
  string(REPLACE /page/ / copy ${part})
  configure_file(${part} ${HEDDLE_TOOLKIT}/pages/${copy} COPYONLY)
endforeach()
find_file(HEDDLE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
configure_file(${HEDDLE_CHART_JS} ${HEDDLE_TOOLKIT}/pages/profile/chart.min.js COPYONLY)
configure_file(check/libraries.supp ${HEDDLE_TOOLKIT}/libraries.supp COPYONLY)
