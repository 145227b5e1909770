# `cmake --build build --target fuzzers` makes libFuzzer programs for the parsers, under ASan and UBSan.
set(sanitizers address,undefined)
file(GLOB parser_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/ptx/*.cpp)
add_library(fuzzed_ptx STATIC EXCLUDE_FROM_ALL ${parser_sources})
target_link_libraries(fuzzed_ptx PUBLIC $<TARGET_PROPERTY:heddle_ptx,LINK_LIBRARIES>)
target_compile_options(fuzzed_ptx PUBLIC -O1 -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
target_link_options(fuzzed_ptx PUBLIC -fsanitize=fuzzer,${sanitizers})
# clang-tidy sees these files through heddle_ptx.
set_target_properties(fuzzed_ptx PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_custom_target(fuzzers)
foreach(name ptx_fuzzer fatbin_fuzzer)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE fuzzed_ptx)
  add_dependencies(fuzzers ${name})
endforeach()
