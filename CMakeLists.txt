cmake_minimum_required(VERSION 3.22)
include(cmake/Toolchain.cmake)
project(heddle VERSION 0.1.0 LANGUAGES C CXX)

option(HEDDLE_TESTS "Build the tests" ON)
include(cmake/Targets.cmake)

# Each folder of src/ and of tests/ describes itself.
function(heddle_add_folders parent)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${parent}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

heddle_add_folders(src)
include(cmake/Toolkit.cmake)
include(cmake/Install.cmake)
if(HEDDLE_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  heddle_add_folders(tests)
endif()
