#include "tools/findings/place.h"

#include <algorithm>
#include <array>

#include "os/library.h"
#include "tools/findings/python_stack.h"

namespace heddle::findings {
namespace {

constexpr size_t kMostFramesWalked = 40;
constexpr size_t kMostFramesKept = 20;

/// The frames from the one at `start`. Without unwind tables the walk may not get there, and then `start` is all.
std::vector<HostFrame> stackFrom(const void* start) {
  std::array<void*, kMostFramesWalked> addresses{};
  const auto end = addresses.begin() + os::walkStack(addresses).size();
  auto next = start != nullptr ? std::find(addresses.begin(), end, start) : addresses.begin();
  // A return address may belong to the next line; the byte before it is part of the call.
  const auto frameOf = [](const void* address) { return HostFrame{reinterpret_cast<uintptr_t>(address) - 1}; };
  if (next == end && start != nullptr) return {frameOf(start)};
  std::vector<HostFrame> frames;
  for (; next != end && frames.size() < kMostFramesKept; ++next) frames.push_back(frameOf(*next));
  return frames;
}

}  // namespace

HostCall HostCall::capture(std::string api, const void* returnAddress) {
  return {std::move(api), stackFrom(returnAddress), pythonStack()};
}

HostCall HostCall::captureNative(const void* returnAddress) { return {.stack = stackFrom(returnAddress)}; }

HostCall HostCall::captureFault(const os::Fault& fault) {
  HostCall call{.stack = stackFrom(fault.instruction())};
  if (!call.stack.empty()) ++call.stack.front().address;
  return call;
}

void locateModules(HostCall& call) {
  for (HostFrame& frame : call.stack) {
    if (!frame.module.empty()) continue;
    if (const std::optional<os::LoadedFile> file = os::fileHolding(reinterpret_cast<void*>(frame.address))) {
      frame.module = file->path();
      frame.address -= file->bias;
    }
  }
}

}  // namespace heddle::findings
