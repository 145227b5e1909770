heddle_unit_tests(os USES heddle_support)
