file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_jit STATIC ${sources})
target_link_libraries(heddle_jit PUBLIC heddle_debuginfo heddle_lift heddle_prepare heddle_target heddle_thread heddle_widen)
target_precompile_headers(heddle_jit PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/Target/TargetMachine.h>)

add_executable(heddle-jit main/heddle_jit.cpp)
add_executable(heddle-opt main/heddle_opt.cpp)
foreach(program heddle-jit heddle-opt)
  target_link_libraries(${program} PRIVATE heddle_jit)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/bin)
endforeach()

# A first launch waits for heddle-jit, and loading LLVM's shared library would take longer than a small kernel does.
llvm_map_components_to_libnames(llvm_archives jitlink passes x86codegen aarch64codegen)
set_target_properties(heddle-jit PROPERTIES HEDDLE_STATIC_LLVM ON)
target_link_libraries(heddle-jit PRIVATE ${llvm_archives})
target_link_options(heddle-jit PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
