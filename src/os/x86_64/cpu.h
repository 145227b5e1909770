// See os/cpu.h.
#pragma once

namespace heddle::os {

inline constexpr const char* kArchitecture = "x86_64";

inline void relax() { asm volatile("pause"); }

struct Sse {
  static constexpr const char* kName = "SSE";
  static constexpr unsigned kBits = 128;
  static constexpr bool kConvertsHalves = false;

  template <auto kFunction, class... Parameters>
  [[gnu::noinline]] static auto call(Parameters... arguments) {
    return kFunction(arguments...);
  }
};

struct Avx2 {
  static constexpr const char* kName = "AVX2";
  static constexpr unsigned kBits = 256;
  static constexpr bool kConvertsHalves = true;

  template <auto kFunction, class... Parameters>
  [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt"), gnu::noinline]] static auto call(Parameters... arguments) {
    return kFunction(arguments...);
  }
};

struct Avx512 {
  static constexpr const char* kName = "AVX-512";
  static constexpr unsigned kBits = 512;
  static constexpr bool kConvertsHalves = true;

  template <auto kFunction, class... Parameters>
  [[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma,f16c,bmi,bmi2,lzcnt"), gnu::noinline]] static auto call(
      Parameters... arguments) {
    return kFunction(arguments...);
  }
};

template <class Function>
auto withWidestVectors(Function function) {
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) return function(Avx512());
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return function(Avx2());
  return function(Sse());
}

}  // namespace heddle::os
