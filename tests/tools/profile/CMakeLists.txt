heddle_unit_tests(profile USES heddle_profile)
