heddle_unit_tests(lift USES heddle_lift)
