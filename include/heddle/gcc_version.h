// As with nvcc, __GNUC__ is that of the host compiler, so that a header means the same in .cu and .cpp files.
#pragma once
#pragma clang system_header

#if defined(__HEDDLE_GCC_PATCH) && !defined(__CUDACC_RTC__) && __has_include(<features.h>)
// glibc would use what only GCC has, so it goes on seeing the version that clang claims.
#include <features.h>
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(major, minor) ((major) * 100 + (minor) <= 402)

#undef __GNUC__
#undef __GNUG__
#undef __GNUC_MINOR__
#undef __GNUC_PATCHLEVEL__
#define __GNUC__ __HEDDLE_GCC_MAJOR
#define __GNUG__ __HEDDLE_GCC_MAJOR
#define __GNUC_MINOR__ __HEDDLE_GCC_MINOR
#define __GNUC_PATCHLEVEL__ __HEDDLE_GCC_PATCH
#endif
