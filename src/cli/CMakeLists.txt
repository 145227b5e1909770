heddle_sources(sources)
add_executable(heddle ${sources})
target_link_libraries(heddle PRIVATE heddle_client heddle_compiler heddle_device heddle_report)
target_compile_options(heddle PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(heddle PRIVATE <algorithm> <filesystem> <functional> <map> <mutex> <optional> <set> <thread>
  <variant> <fmt/format.h>)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(heddle PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib/heddle/lib64)
add_dependencies(heddle heddle-lower heddle-plugin)

# The problems of `heddle grade`.
file(GLOB_RECURSE problems RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/problems/*)
foreach(file IN LISTS problems)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${HEDDLE_TOOLKIT}/${file} COPYONLY)
endforeach()
