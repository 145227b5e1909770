file(GLOB sources CONFIGURE_DEPENDS cc/*.cpp)
add_library(heddle_compiler STATIC ${sources})
target_link_libraries(heddle_compiler PUBLIC heddle_ptx heddle_support Threads::Threads)
target_compile_definitions(heddle_compiler PRIVATE HEDDLE_LLVM_FOLDER="${LLVM_INSTALL_PREFIX}")
# The time goes in the programs that it starts.
target_compile_options(heddle_compiler PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(heddle_compiler PRIVATE <algorithm> <filesystem> <functional> <mutex> <set> <variant> <fmt/core.h>)

file(GLOB sources CONFIGURE_DEPENDS lower/*.cpp)
add_executable(heddle-lower ${sources})
target_link_libraries(heddle-lower PRIVATE heddle_llvm heddle_support)
target_precompile_headers(heddle-lower PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
set_target_properties(heddle-lower PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/bin)

# Clang, which loads the plugin, supplies the symbols of its own libraries and of LLVM's.
file(GLOB sources CONFIGURE_DEPENDS plugin/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(lexemes|respelling)\\.cpp$")
add_library(heddle_respelling STATIC plugin/lexemes.cpp plugin/respelling.cpp)
target_include_directories(heddle_respelling PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(heddle_respelling PRIVATE heddle_llvm)
add_library(heddle-plugin MODULE ${sources})
target_link_libraries(heddle-plugin PRIVATE heddle_respelling heddle_llvm heddle_os)
target_precompile_headers(heddle-plugin PRIVATE <clang/AST/Attr.h> <clang/Sema/Sema.h> <clang/Sema/SemaCUDA.h>)
set_target_properties(heddle-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)
