# The settings that all targets share, and the functions that folders describe themselves with.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# The build tree is laid out as an installation is: bin/heddle, and a toolkit in lib/heddle.
set(HEDDLE_TOOLKIT ${PROJECT_BINARY_DIR}/lib/heddle)
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/bin ${HEDDLE_TOOLKIT}/lib64)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${HEDDLE_TOOLKIT}/include SYMBOLIC)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/lib/cmake/llvm)

# Link to heddle_llvm to use LLVM. Such code spends its time inside the library, so -O1 is enough for it.
add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(heddle_llvm INTERFACE $<$<CONFIG:Release>:-O1>)
# A program with the property HEDDLE_STATIC_LLVM names LLVM's archives itself.
target_link_libraries(heddle_llvm INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:HEDDLE_STATIC_LLVM>>>:LLVM>)

# heddle_sources(VARIABLE): every .cpp file in and below the current folder.
function(heddle_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# heddle_library(NAME [USES target...] [PRECOMPILE <header>...]): the current folder, as the static library heddle_NAME.
function(heddle_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRECOMPILE")
  heddle_sources(sources)
  add_library(heddle_${name} STATIC ${sources})
  target_include_directories(heddle_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(heddle_${name} PUBLIC ${arg_USES})
  if(arg_PRECOMPILE)
    target_precompile_headers(heddle_${name} PRIVATE ${arg_PRECOMPILE})
  endif()
endfunction()

# heddle_cpu_library(TARGET FILE PATTERNS): makes a shared library one of NVIDIA's that only the CPU device's programs
# find, and exports the symbols that match, with that file's name as their version.
function(heddle_cpu_library target file patterns)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${file}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "${file} { global: ${patterns}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX "" LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/cpu BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/..)
endfunction()

# heddle_unit_tests(NAME USES target...): the current folder's GoogleTest files, as the program and the test NAME_test.
function(heddle_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*_test.cpp)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest_main)
  add_test(NAME ${name}_test COMMAND ${name}_test)
  set_tests_properties(${name}_test PROPERTIES ENVIRONMENT
    "HEDDLE_HOME=${PROJECT_BINARY_DIR};HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache;HEDDLE_DEVICE=cpu;HEDDLE_JIT_VERIFY=1")
endfunction()
