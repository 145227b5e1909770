// The part of the C library that device code has, as overloads beside the host's functions.
#pragma once
#pragma clang system_header

#include <heddle/attributes.h>
#include <host_defines.h>
#include <stddef.h>

extern "C" {
// The driver supplies these. clang turns a call of printf into one of vprintf.
__device__ int printf(const char* format, ...);
__device__ int vprintf(const char* format, const char* arguments);
__device__ void* malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void* pointer) __attribute__((nothrow));
__device__ void __assertfail(const char* expression, const char* file, unsigned line, const char* function,
                             size_t characterBytes);
}

/// What the C library's assert macro calls.
__HEDDLE_DEVICE void __assert_fail(const char* expression, const char* file, unsigned line, const char* function) {
  __assertfail(expression, file, line, function, sizeof(char));
}

namespace std {
/// What libstdc++'s constexpr functions call under _GLIBCXX_ASSERTIONS.
__HEDDLE_DEVICE void __glibcxx_assert_fail(const char* file, int line, const char* function, const char* condition) {
  __assert_fail(condition, file, line, function);
}
}  // namespace std

__HEDDLE_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__HEDDLE_DEVICE void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

__HEDDLE_DEVICE int abs(int value) { return value < 0 ? static_cast<int>(0U - value) : value; }
__HEDDLE_DEVICE long long llabs(long long value) { return value < 0 ? static_cast<long long>(0ULL - value) : value; }
__HEDDLE_DEVICE long labs(long value) { return llabs(value); }
__HEDDLE_DEVICE long abs(long value) { return llabs(value); }
__HEDDLE_DEVICE long long abs(long long value) { return llabs(value); }

__HEDDLE_DEVICE long clock() { return static_cast<unsigned>(__nvvm_read_ptx_sreg_clock()); }
__HEDDLE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }

__HEDDLE_DEVICE void __trap() { __builtin_trap(); }
__HEDDLE_DEVICE void __brkpt() { asm volatile("brkpt;"); }
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))
