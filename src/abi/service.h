// What kernels ask of the device. service.def lists it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/signature.h"

namespace heddle::abi {

/// A service is called for several lanes at once, serves them in ascending order, and never suspends them.
enum class Service : uint32_t {
#define SERVICE(name, effect, operands, results) name,
#include "abi/service.def"
};

enum class ServiceEffect : uint8_t {
  Reads,
  TellsTime,  ///< Its result changes by itself, so a loop may wait for it.
  Changes,    ///< The order of its callers shows.
};

struct ServiceFacts {
  std::string_view name;
  ServiceEffect effect;
  Signature signature;
};

inline constexpr ServiceFacts kServices[] = {
#define SERVICE(name, effect, operands, results) {#name, ServiceEffect::effect, {operands, results}},
#include "abi/service.def"
};

constexpr ServiceEffect effectOf(Service service) { return kServices[static_cast<size_t>(service)].effect; }

}  // namespace heddle::abi
