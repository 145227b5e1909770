heddle_unit_tests(report USES heddle_report)
