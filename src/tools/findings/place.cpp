#include "tools/findings/place.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "tools/findings/python_stack.h"

namespace heddle::findings {
namespace {

constexpr size_t kMostFramesWalked = 40;
constexpr size_t kMostFramesKept = 20;

/// The frames from the one at `start`. Without unwind tables the walk may not get there, and then `start` is all.
std::vector<HostFrame> stackFrom(const void* start) {
  std::array<void*, kMostFramesWalked> addresses{};
  const auto end = addresses.begin() + backtrace(addresses.data(), addresses.size());
  auto next = start != nullptr ? std::find(addresses.begin(), end, start) : addresses.begin();
  // A return address may belong to the next line; the byte before it is part of the call.
  const auto frameOf = [](const void* address) { return HostFrame{reinterpret_cast<uintptr_t>(address) - 1}; };
  if (next == end && start != nullptr) return {frameOf(start)};
  std::vector<HostFrame> frames;
  for (; next != end && frames.size() < kMostFramesKept; ++next) frames.push_back(frameOf(*next));
  return frames;
}

const void* faultingInstruction(const ucontext_t& context) {
#if defined(__x86_64__)
  return reinterpret_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<const void*>(context.uc_mcontext.pc);
#else
#error "this CPU's signal context is not known"
#endif
}

}  // namespace

HostCall HostCall::capture(std::string api, const void* returnAddress) {
  return {std::move(api), stackFrom(returnAddress), pythonStack()};
}

HostCall HostCall::captureFault(const void* context) {
  HostCall call{.stack = stackFrom(faultingInstruction(*static_cast<const ucontext_t*>(context)))};
  if (!call.stack.empty()) ++call.stack.front().address;
  return call;
}

void locateModules(HostCall& call) {
  for (HostFrame& frame : call.stack) {
    Dl_info symbol{};
    link_map* module = nullptr;
    if (!frame.module.empty() || dladdr1(reinterpret_cast<void*>(frame.address), &symbol,
                                         reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
      continue;
    }
    std::error_code ignored;
    frame.module = std::filesystem::canonical(module->l_name[0] != '\0' ? module->l_name : "/proc/self/exe", ignored);
    frame.address -= module->l_addr;
  }
}

}  // namespace heddle::findings
