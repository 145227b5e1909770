heddle_unit_tests(ptx USES heddle_ptx)
