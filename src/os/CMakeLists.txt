# The implementation for this system. The static runtime takes these objects along, so they need no library but C++'s.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB sources CONFIGURE_DEPENDS ${system}/*.cpp ${system}/${CMAKE_SYSTEM_PROCESSOR}/*.cpp)
add_library(heddle_os STATIC ${sources})
target_include_directories(heddle_os PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(heddle_os PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(heddle_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# `heddle run --clock gpu` preloads it.
add_library(heddle-clock MODULE ${system}/preload/clock.cpp)
target_include_directories(heddle-clock PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(heddle-clock PRIVATE -fno-exceptions -fasynchronous-unwind-tables)
target_link_libraries(heddle-clock PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(heddle-clock PRIVATE LINKER:--as-needed)
set_target_properties(heddle-clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)
