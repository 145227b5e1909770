heddle_library(report USES heddle_findings
  PRECOMPILE <algorithm> <filesystem> <map> <optional> <set> <span> <sstream> <string> <variant> <vector> <fmt/core.h>)
target_compile_options(heddle_report PRIVATE $<$<CONFIG:Release>:-O1>)

# The parts of the profile's web page, and the plotting library that goes into it.
find_file(HEDDLE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB page_parts CONFIGURE_DEPENDS profile/page/*)
add_custom_command(OUTPUT page.stamp
  COMMAND ${CMAKE_COMMAND} -E make_directory ${HEDDLE_TOOLKIT}/profile
  COMMAND ${CMAKE_COMMAND} -E copy ${page_parts} ${HEDDLE_CHART_JS} ${HEDDLE_TOOLKIT}/profile
  COMMAND ${CMAKE_COMMAND} -E touch page.stamp
  DEPENDS ${page_parts} ${HEDDLE_CHART_JS} COMMENT "Copying the profile's web page" VERBATIM)
target_sources(heddle_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.stamp)
