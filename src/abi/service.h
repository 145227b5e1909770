// What kernels ask of the device. service.def lists it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/signature.h"

namespace heddle::abi {

/// A service is called for several lanes at once, serves them in ascending order, and never suspends them.
enum class Service : uint32_t {
#define SERVICE(name, server, effect, operands, results) name,
#include "abi/service.def"
};

/// Who serves it: the launch, for the whole device, or the cluster that the caller runs in.
enum class Server : uint8_t { Device, Cluster };

enum class ServiceEffect : uint8_t {
  Reads,
  TellsTime,  ///< Its result changes by itself, so a loop may wait for it.
  Changes,    ///< The order of its callers shows.
  Issues,     ///< It starts work that only its own thread can wait for.
  Orders,     ///< It does nothing where all work is done as it is issued.
};

struct ServiceFacts {
  std::string_view name;
  Server server;
  ServiceEffect effect;
  Signature signature;
};

inline constexpr ServiceFacts kServices[] = {
#define SERVICE(name, server, effect, operands, results) \
  {#name, Server::server, ServiceEffect::effect, {operands, results}},
#include "abi/service.def"
};

constexpr Server serverOf(Service service) { return kServices[static_cast<size_t>(service)].server; }
constexpr ServiceEffect effectOf(Service service) { return kServices[static_cast<size_t>(service)].effect; }

}  // namespace heddle::abi
