# What lib/heddle needs, beyond the libraries and headers, to pass for a CUDA toolkit with build tools.

# The command acts as the program whose name it is called by.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK heddle ${PROJECT_BINARY_DIR}/bin/heddle-nvcc SYMBOLIC)
foreach(name nvcc nvidia-smi __nvcc_device_query heddle-link)
  file(CREATE_LINK ../../../bin/heddle ${HEDDLE_TOOLKIT}/bin/${name} SYMBOLIC)
endforeach()

# CMake links these into every program. heddle has no code for them, and without the files the linker would fail or
# take NVIDIA's.
foreach(name cudadevrt culibos)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/lib64/lib${name}.a CONTENT "!<arch>\n")
endforeach()

file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/version.json @ONLY
  CONTENT [[{"cuda": {"name": "heddle @PROJECT_VERSION@", "version": "13.0.0"}}
]])

add_custom_target(cccl ALL
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-cccl.sh ${HEDDLE_TOOLKIT}/cccl
  COMMENT "Checking the CCCL headers" VERBATIM)
