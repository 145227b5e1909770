# heddle needs clang 19 to compile CUDA, so it builds itself with the same compiler unless told otherwise.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_C_COMPILER clang-19 REQUIRED)
  find_program(CMAKE_CXX_COMPILER clang++-19 REQUIRED)
  find_program(HEDDLE_LLD ld.lld-19)
  if(HEDDLE_LLD)
    foreach(kind EXE SHARED MODULE)
      set(CMAKE_${kind}_LINKER_FLAGS_INIT --ld-path=${HEDDLE_LLD})
    endforeach()
  endif()
endif()

find_program(HEDDLE_CCACHE ccache)
if(HEDDLE_CCACHE)
  # Precompiled headers are cached only with this setting.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${HEDDLE_CCACHE})
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions guard heddle's own invariants, and stay on in releases.
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
