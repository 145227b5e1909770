add_library(heddle-torch MODULE loans.cpp)
target_link_libraries(heddle-torch PRIVATE heddle_os)
set_target_properties(heddle-torch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)
