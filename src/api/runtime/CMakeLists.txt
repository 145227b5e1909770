# libcudart, static and shared. They differ only in whether the entry points are visible: as NVIDIA's do, those of a
# static runtime stay inside the program or library that links it.
heddle_sources(sources)
list(FILTER sources EXCLUDE REGEX "/entry_points\\.cpp$|/cuda12/[^/]*$")
add_library(heddle_runtime OBJECT ${sources})
target_link_libraries(heddle_runtime PUBLIC heddle_client)
target_compile_definitions(heddle_runtime PUBLIC HEDDLE_BUILDING_RUNTIME)
# A program takes the whole runtime, and lets the linker drop what it does not call.
target_compile_options(heddle_runtime PUBLIC -ffunction-sections -fdata-sections)
target_precompile_headers(heddle_runtime PRIVATE <algorithm> <atomic> <mutex> <string> <vector>)

add_library(cudart_static STATIC entry_points.cpp $<TARGET_OBJECTS:heddle_client> $<TARGET_OBJECTS:heddle_os>)
target_compile_definitions(cudart_static PRIVATE HEDDLE_API_VISIBILITY="hidden")

add_library(cudart SHARED entry_points.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The driver holds on to the runtime's objects, so it is never unloaded.
target_link_options(cudart PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(cudart PROPERTIES
  SOVERSION 13 LINK_DEPENDS ${exports} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

foreach(library cudart_static cudart)
  target_link_libraries(${library} PRIVATE heddle_runtime)
  target_include_directories(${library} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${library} PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64 LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)
endforeach()

add_library(cudart12 SHARED cuda12/changed.cpp cuda12/unchanged.cpp)
target_link_libraries(cudart12 PRIVATE heddle_os)
target_include_directories(cudart12 PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cudart12 PRIVATE HEDDLE_BUILDING_RUNTIME)
heddle_cpu_library(cudart12 libcudart.so.12 "cuda*; __cuda*")
