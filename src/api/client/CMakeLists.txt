# The static runtime takes these objects along, so they need no library but C++'s.
heddle_library(client USES heddle_os)
target_include_directories(heddle_client PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(heddle_client PUBLIC HEDDLE_EXACT_DRIVER_NAMES)
target_compile_options(heddle_client PRIVATE -ffunction-sections -fdata-sections)
