# For a long run: tests/engine/random_kernels/compare.py
set(compare ${CMAKE_CURRENT_SOURCE_DIR}/compare.py)
add_test(NAME random_kernels COMMAND ${compare} --count 200 --engines warp changing warp-any-block warp-avx2 warp-baseline)
set_tests_properties(random_kernels PROPERTIES TIMEOUT 1200 COST 50
  ENVIRONMENT "HEDDLE_TEST_HOME=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
