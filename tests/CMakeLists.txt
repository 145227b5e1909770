# Each pytest file is one test, so that ctest runs several at once. Those with many programs start first.
file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py)
# `make test-gpu` and `make test-frameworks` run the first two, and the third has a command of its own.
list(FILTER files EXCLUDE REGEX "/test_gpu.py$|/tests/frameworks/|/python/package/")
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest -q -p no:cacheprovider ${file}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT HEDDLE_TEST_HOME=${PROJECT_BINARY_DIR} TIMEOUT 1200)
endforeach()
set_tests_properties(test_conformance test_programs PROPERTIES COST 100)
set_tests_properties(test_check test_examples test_install test_notebooks test_profile_counts PROPERTIES COST 40)
