// Reaches the Open MPI that the program has loaded. heddle does not link it, so it is needed only by programs that do.
#pragma once

#define OMPI_SKIP_MPICXX 1
#include <mpi.h>

#include "os/library.h"

namespace heddle::libs {

/// Null if the program has no MPI.
inline void* mpiSymbol(const char* name) {
  if (void* found = os::findGlobalSymbol(name)) return found;
  // Python loads it privately.
  return os::Library::ifLoaded("libmpi.so.40").find(name);
}

}  // namespace heddle::libs

/// The function of the profiling interface behind `name`, such as MPI_Send.
#define HEDDLE_PMPI(name)                                            \
  ([] {                                                              \
    static void* const found = ::heddle::libs::mpiSymbol("P" #name); \
    return reinterpret_cast<decltype(&::P##name)>(found);            \
  }())

// MPI_COMM_WORLD and its kin are addresses of Open MPI's variables.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) (static_cast<type>(::heddle::libs::mpiSymbol(#global)))
