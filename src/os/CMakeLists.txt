# The implementation for this system. The static runtime takes these objects along, so they need no library but C++'s.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB sources CONFIGURE_DEPENDS ${system}/*.cpp ${system}/${CMAKE_SYSTEM_PROCESSOR}/*.cpp)
add_library(heddle_os STATIC ${sources})
target_include_directories(heddle_os PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(heddle_os PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(heddle_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
