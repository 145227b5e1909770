heddle_library(report USES heddle_findings)
target_compile_options(heddle_report PRIVATE $<$<CONFIG:Release>:-O1>)
