# What lib/heddle needs, beyond the libraries and headers, to pass for a CUDA toolkit with build tools.

# The command acts as the program whose name it is called by.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK heddle ${PROJECT_BINARY_DIR}/bin/heddle-nvcc SYMBOLIC)
foreach(name nvcc ptxas nvidia-smi __nvcc_device_query heddle-link compute-sanitizer cuda-memcheck cuda-gdb ncu nsys nvprof)
  file(CREATE_LINK ../../../bin/heddle ${HEDDLE_TOOLKIT}/bin/${name} SYMBOLIC)
endforeach()

# CMake adds these to what a program asks for. heddle has no code for them, and without the files the linker would fail or
# take NVIDIA's.
foreach(name cudadevrt culibos nvrtc-builtins_static nvptxcompiler_static)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/lib64/lib${name}.a CONTENT "!<arch>\n")
endforeach()

# Builds ask for these by name. Each is a linker script that links the shared library in its place.
foreach(name cublas cublasLt cufft curand cusolver cusparse nccl nvrtc)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/lib64/lib${name}_static.a CONTENT "INPUT(lib${name}.so)\n")
endforeach()
file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/lib64/libcufft_static_nocallback.a CONTENT "INPUT(libcufft.so)\n")

file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/version.json @ONLY
  CONTENT [[{"cuda": {"name": "heddle @PROJECT_VERSION@", "version": "13.0.0"}}
]])

add_custom_target(cccl ALL
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-cccl.sh ${HEDDLE_TOOLKIT}/cccl
  COMMENT "Checking the CCCL headers" VERBATIM)
