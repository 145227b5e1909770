heddle_unit_tests(compiler USES heddle_compiler heddle_respelling LLVM
  ${LLVM_LIBRARY_DIR}/libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
