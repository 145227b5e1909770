# Each .ll or .ptx file in or below this folder is a test. See run.sh.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll *.ptx)
foreach(file IN LISTS files)
  add_test(NAME filecheck/${file} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(filecheck/${file} PROPERTIES
    ENVIRONMENT "HEDDLE_TEST_HOME=${PROJECT_BINARY_DIR};LLVM_TOOLS=${LLVM_TOOLS_BINARY_DIR}")
endforeach()
