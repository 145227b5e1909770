heddle_unit_tests(device USES heddle_device)
