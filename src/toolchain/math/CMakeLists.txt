# The math library of device code, as bitcode that the compiler links into kernels. What it needs of libclc is inside.
find_file(HEDDLE_LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc REQUIRED)
set(library ${HEDDLE_TOOLKIT}/nvvm/libdevice/heddle_math.bc)
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/nvvm/libdevice)
heddle_sources(sources)
file(GLOB headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/include/heddle/math_declarations.h
  ${PROJECT_SOURCE_DIR}/include/heddle/math_functions.def)

set(parts)
foreach(source IN LISTS sources)
  get_filename_component(stem ${source} NAME_WE)
  add_custom_command(OUTPUT ${stem}.bc DEPENDS ${source} ${headers} VERBATIM
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ --target=nvptx64-nvidia-cuda -march=sm_50 --cuda-path=/nonexistent
      -std=c++20 -O2 -Wall -Wextra -ffreestanding -fno-exceptions -ffp-contract=off -fwrapv
      -fno-vectorize -fno-slp-vectorize -fno-convergent-functions -fno-ident
      -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include -emit-llvm -c ${source} -o ${stem}.bc)
  list(APPEND parts ${stem}.bc)
endforeach()

add_custom_command(OUTPUT ${library} DEPENDS ${parts} ${HEDDLE_LIBCLC} VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o own.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link --only-needed --internalize --suppress-warnings own.bc ${HEDDLE_LIBCLC}
    -o whole.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt --passes=always-inline,globaldce whole.bc -o ${library})
add_custom_target(heddle_math ALL DEPENDS ${library})
