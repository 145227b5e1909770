// See os/cpu.h.
#pragma once

namespace heddle::os {

inline constexpr const char* kArchitecture = "aarch64";

inline void relax() { asm volatile("yield"); }

struct Neon {
  static constexpr const char* kName = "NEON";
  static constexpr unsigned kBits = 128;
  static constexpr bool kConvertsHalves = true;

  template <auto kFunction, class... Parameters>
  [[gnu::noinline]] static auto call(Parameters... arguments) {
    return kFunction(arguments...);
  }
};

template <class Function>
auto withWidestVectors(Function function) {
  return function(Neon());
}

}  // namespace heddle::os
