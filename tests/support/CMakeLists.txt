heddle_unit_tests(support USES heddle_support)
