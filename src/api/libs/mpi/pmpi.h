// Reaches the Open MPI that the program has loaded. heddle does not link it, so it is needed only by programs that do.
#pragma once

#define OMPI_SKIP_MPICXX 1
#include <dlfcn.h>
#include <mpi.h>

namespace heddle::libs {

/// Null if the program has no MPI.
inline void* mpiSymbol(const char* name) {
  if (void* found = dlsym(RTLD_DEFAULT, name)) return found;
  // Python loads it privately.
  void* library = dlopen("libmpi.so.40", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name) : nullptr;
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
