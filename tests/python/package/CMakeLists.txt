# These import the package, so they run inside `heddle run`, as a user's tests may.
add_test(NAME python_package
  COMMAND heddle run --device cpu ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest -- -q -p no:cacheprovider --noconftest
    tests/python/package
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python_package PROPERTIES ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache TIMEOUT 600)
