// Everything that device code may use without an #include. cuda_runtime.h includes it last when it compiles CUDA.
#pragma once
#pragma clang system_header

#ifdef __CUDACC_RTC__
#include <heddle/nvrtc_builtins.h>
#else
// What nvcc includes by itself, and programs therefore leave out.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include <heddle/math_host.h>
#include <heddle/texture_references.h>
#endif

#include <heddle/address_spaces.h>
#include <heddle/atomics.h>
#include <heddle/builtin_variables.h>
#include <heddle/cache_hints.h>
#include <heddle/clusters.h>
#include <heddle/device_runtime.h>
#include <heddle/float_intrinsics.h>
#include <heddle/integer_intrinsics.h>
#include <heddle/math_overloads.h>
#include <heddle/respelt.h>
#include <heddle/scoped_atomics.h>
#include <heddle/simd_intrinsics.h>
#include <heddle/surface_functions.h>
#include <heddle/synchronization.h>
#include <heddle/texture_functions.h>
#include <heddle/warp.h>
