// How an access or a fence is ordered with those of other threads, in the terms of PTX's memory model.
#pragma once

#include <cstdint>

namespace heddle::abi {

enum class Order : uint8_t { Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease, Sequential };
enum class Scope : uint8_t { Block, Cluster, Device, System };

constexpr bool acquires(Order order) {
  return order == Order::Acquire || order == Order::AcquireRelease || order == Order::Sequential;
}
constexpr bool releases(Order order) {
  return order == Order::Release || order == Order::AcquireRelease || order == Order::Sequential;
}
/// Whether the threads of the scope all run on one worker.
constexpr bool isWithinCluster(Scope scope) { return scope == Scope::Block || scope == Scope::Cluster; }
/// Whether it orders other accesses too.
constexpr bool synchronises(Order order) { return acquires(order) || releases(order); }
/// Whether the instruction names a scope. Weak and volatile ones do not.
constexpr bool hasScope(Order order) { return order == Order::Relaxed || synchronises(order); }

}  // namespace heddle::abi
