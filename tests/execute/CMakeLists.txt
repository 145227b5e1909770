heddle_unit_tests(execute USES heddle_device)
