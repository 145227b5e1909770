# The numerical libraries, with NVIDIA's file names and symbol versions. Each has a folder, a table in
# include/heddle/libs, and a copy of common/.
function(heddle_libs_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(heddle_libs_${name} OBJECT ${sources})
  target_link_libraries(heddle_libs_${name} PRIVATE heddle_client)
  target_compile_options(heddle_libs_${name} PRIVATE ${ARGN})
endfunction()

function(heddle_vendor_library name major prefix)
  if(NOT name MATCHES "nvidia-ml|nccl") # NVIDIA's have no symbol version.
    set(version lib${name}.so.${major})
  endif()
  configure_file(exports.map.in ${name}.map @ONLY)
  list(TRANSFORM ARGN PREPEND heddle_libs_ OUTPUT_VARIABLE parts)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE heddle_libs_common ${parts} heddle_client)
  # Queued tasks point into the library, so it is never unloaded.
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(${name} PROPERTIES SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endfunction()

heddle_libs_part(common)
heddle_libs_part(matrix)
# Hundreds of entry points that only check arguments and call OpenBLAS: optimising them would only slow the build.
heddle_libs_part(blas -O0 -DHEDDLE_BUILDING_CUBLAS)
heddle_libs_part(blaslt)
heddle_libs_part(rand -Wno-c23-extensions) # For #embed.
heddle_libs_part(fft -fcx-limited-range)
find_path(HEDDLE_EIGEN_HEADERS Eigen/SparseCore REQUIRED PATH_SUFFIXES eigen3)
heddle_libs_part(sparse -isystem${HEDDLE_EIGEN_HEADERS})
set_source_files_properties(sparse/entry_points.cpp PROPERTIES COMPILE_OPTIONS -O0)
heddle_libs_part(solver -O0)
heddle_libs_part(nvml -DHEDDLE_VERSION="${PROJECT_VERSION}")

heddle_vendor_library(cublas 13 cublas blas matrix)
heddle_vendor_library(cublasLt 13 cublasLt blaslt matrix)
heddle_vendor_library(curand 10 curand rand)
heddle_vendor_library(cufft 12 cufft fft)
heddle_vendor_library(cusparse 12 cusparse sparse matrix)
heddle_vendor_library(cusolver 12 cusolver solver matrix)
heddle_vendor_library(nvidia-ml 1 nvml nvml)

# Both use Open MPI's header alone, and find the library in the running program.
find_path(HEDDLE_OPEN_MPI_HEADERS mpi.h REQUIRED NO_DEFAULT_PATH PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/include
  /usr/include/openmpi-${CMAKE_SYSTEM_PROCESSOR} ENV MPI_INCLUDE)
heddle_libs_part(nccl -isystem${HEDDLE_OPEN_MPI_HEADERS})
heddle_vendor_library(nccl 2 nccl nccl)
heddle_libs_part(mpi -O1 -isystem${HEDDLE_OPEN_MPI_HEADERS})
add_library(heddle-mpi SHARED)
target_link_libraries(heddle-mpi PRIVATE heddle_libs_mpi heddle_client)
target_link_options(heddle-mpi PRIVATE LINKER:-z,defs)
set_target_properties(heddle-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)

# CUDA 12's names for those whose interface is the same.
function(heddle_former_library name major prefix)
  list(TRANSFORM ARGN PREPEND heddle_libs_ OUTPUT_VARIABLE parts)
  add_library(${name}${major} SHARED)
  target_link_libraries(${name}${major} PRIVATE heddle_libs_common ${parts} heddle_client)
  heddle_cpu_library(${name}${major} lib${name}.so.${major} "${prefix}[A-Z]*")
endfunction()
heddle_former_library(cublas 12 cublas blas matrix)
heddle_former_library(cublasLt 12 cublasLt blaslt matrix)
heddle_former_library(cufft 11 cufft fft)

# Frameworks call these whether or not a program needs them.
foreach(major 12 13)
  add_library(cupti${major} SHARED absent/cupti.cpp)
  heddle_cpu_library(cupti${major} libcupti.so.${major} "cupti*")
endforeach()
# Only JAX is given this one, so its file lies on no search path: others link NVIDIA's, and need all its symbols.
add_library(cudnn SHARED absent/cudnn.cpp)
heddle_cpu_library(cudnn libcudnn.so.9 "cudnn*")
set_target_properties(cudnn PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/jax)
# Triton opens libcublas.so, and looks for cuBLASLt's functions in it, which NVIDIA's brings along. heddle's cannot: on a
# GPU, NVIDIA's cuBLAS would then get heddle's cuBLASLt. So Triton is given an empty library of that name that links both.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(triton_cublas SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(triton_cublas PRIVATE -Wl,--no-as-needed cublas cublasLt)
set_target_properties(triton_cublas PROPERTIES OUTPUT_NAME cublas LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/triton
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/..)

# NVTX is all in its headers, but older makefiles still link it.
file(WRITE ${HEDDLE_TOOLKIT}/lib64/libnvToolsExt.a "!<arch>\n")
