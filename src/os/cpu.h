// The CPU that heddle's own code runs on. What kernels are compiled for is the business of engine/target.
//
// The header of each architecture defines:
//
//   kArchitecture          its name, as in a target triple
//   relax()                tells the core that this thread only spins
//   withWidestVectors(f)   gives f(Vectors()), for the widest vectors that this CPU has
//
// A Vectors type has a `kName`, a width `kBits`, whether it `kConvertsHalves`, and `call<function, Parameters...>`: the
// function, which must be `always_inline`, compiled for those vectors.
#pragma once

#if defined(__x86_64__)
#include "os/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "os/aarch64/cpu.h"
#else
#error "src/os has no folder for this architecture"
#endif

#include <cstdint>

namespace heddle::os {

/// While it lives, the thread rounds to nearest and keeps subnormals, whatever the program has set.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  uint64_t saved_;
};

/// Takes every register and stack word that may hold an argument. In the C calling conventions of both architectures,
/// such a function can stand in for one whose parameters are unknown, and hand them all on.
using AnyFunction = int(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                        uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                        uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, double,
                        double, double, double, double, double, double, double);

}  // namespace heddle::os
