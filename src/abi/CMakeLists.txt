add_library(heddle_abi INTERFACE)
target_include_directories(heddle_abi INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
