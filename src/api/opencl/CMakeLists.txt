# The OpenCL platform: an installable client driver, and the bitcode of the built-in functions.
set(folder ${HEDDLE_TOOLKIT}/opencl)
# `heddle run` names this folder to the loader, and puts lib64 on the library path.
file(CONFIGURE OUTPUT ${folder}/heddle.icd CONTENT "libheddle-opencl.so\n")
find_file(HEDDLE_LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc REQUIRED)
configure_file(${HEDDLE_LIBCLC} ${folder}/libclc.bc COPYONLY)

file(GLOB builtins CONFIGURE_DEPENDS builtins/*.cl)
set(parts)
foreach(source IN LISTS builtins)
  get_filename_component(stem ${source} NAME_WE)
  add_custom_command(OUTPUT ${stem}.bc DEPENDS ${source} builtins/builtins.h VERBATIM
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -cc1 -triple nvptx64-nvidia-cuda -target-cpu sm_75 -target-feature +ptx85
      -x cl -cl-std=CL3.0 -finclude-default-header -fdeclare-opencl-builtins -O1 -Wall -ffp-contract=off
      -cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue
      -D__opencl_c_atomic_scope_device -relaxed-aliasing -fno-delete-null-pointer-checks -fno-ident
      -emit-llvm-bc ${source} -o ${stem}.bc)
  list(APPEND parts ${stem}.bc)
endforeach()

# The math library is inside, under private names, since a program may define its own `expf`.
set(math ${HEDDLE_TOOLKIT}/nvvm/libdevice/heddle_math.bc)
add_custom_command(OUTPUT ${folder}/builtins.bc DEPENDS ${parts} heddle_math ${math} VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o own.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link --only-needed --internalize --suppress-warnings own.bc ${math}
    -o ${folder}/builtins.bc)
add_custom_target(opencl_builtins DEPENDS ${folder}/builtins.bc)

heddle_sources(sources)
add_library(opencl MODULE ${sources})
target_compile_definitions(opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(opencl PRIVATE -fvisibility=default -Wno-deprecated-declarations $<$<CONFIG:Release>:-O1>)
target_link_libraries(opencl PRIVATE heddle_client heddle_compiler)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The loader has functions of the same names, hence -Bsymbolic. The thread for callbacks never ends, hence nodelete.
target_link_options(opencl PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(opencl PROPERTIES
  OUTPUT_NAME heddle-opencl LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64 LINK_DEPENDS ${exports}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
add_dependencies(opencl opencl_builtins heddle-lower)
