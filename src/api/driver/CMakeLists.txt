heddle_sources(sources)
add_library(driver SHARED ${sources})
target_include_directories(driver PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(driver PRIVATE HEDDLE_EXACT_DRIVER_NAMES)
target_link_libraries(driver PRIVATE heddle_check heddle_compiler heddle_device heddle_findings heddle_profile heddle_trace heddle_ptx heddle_support fmt::fmt)
set_target_properties(driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_precompile_headers(driver PRIVATE
  <algorithm> <atomic> <functional> <map> <memory> <mutex> <set> <span> <string> <thread> <unordered_set> <variant>
  <vector> <fmt/format.h>)

# The file's own name never hides NVIDIA's driver. Its soname is libcuda.so.1, so that a process which has loaded it
# finds no second driver. Worker threads run its code until the process ends, hence nodelete.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(driver PROPERTIES
  OUTPUT_NAME heddle-driver LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64 NO_SONAME ON LINK_DEPENDS ${exports})
target_link_options(driver PRIVATE
  LINKER:-soname,libcuda.so.1 LINKER:--version-script,${exports} LINKER:-Bsymbolic LINKER:-z,nodelete)

# stubs/libcuda.so is for -lcuda, and `heddle run` puts cpu/ on the library path.
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/stubs ${HEDDLE_TOOLKIT}/lib64/cpu)
foreach(name stubs/libcuda.so cpu/libcuda.so cpu/libcuda.so.1)
  file(CREATE_LINK ../libheddle-driver.so ${HEDDLE_TOOLKIT}/lib64/${name} SYMBOLIC)
endforeach()
