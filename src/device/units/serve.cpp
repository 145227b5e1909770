// Hands each service that a kernel asks for to the code that does it.
#include <fmt/core.h>

#include <atomic>
#include <chrono>

#include "abi/result.h"
#include "device/device.h"
#include "device/execute/launch.h"
#include "device/units/child_launches.h"
#include "device/units/heap.h"
#include "device/units/print.h"
#include "device/units/texture_unit.h"
#include "device/units/warp_fetch.h"

namespace heddle::device {
namespace {

uint64_t cyclesOf(const Model& model) {
  static const Clock::time_point start = Clock::now();
  const std::chrono::duration<double, std::milli> elapsed = Clock::now() - start;
  return static_cast<uint64_t>(elapsed.count() * model.clockKilohertz);
}

std::string assertionText(Caller& caller) {
  const auto text = [&](uint32_t word) { return readString(caller, caller.word(word)).value_or("?"); };
  const abi::Extent block = caller.blockIndex(), thread = caller.threadIndex();
  return fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n", text(1),
                     static_cast<uint32_t>(caller.word(2)), text(3), block.x, block.y, block.z, thread.x, thread.y,
                     thread.z, text(0));
}

}  // namespace

/// Blocks print in index order, so that output is the same in every run. Those that wait for each other print as they
/// go.
uint64_t LaunchTask::printOrder(const Caller& caller) const {
  if (isCooperative_ || residency_.load(std::memory_order_relaxed) != 0) return UINT64_MAX;
  const abi::Extent block = caller.blockIndex();
  return (uint64_t{block.z} * launch_.grid.y + block.y) * launch_.grid.x + block.x;
}

ChildLaunches& LaunchTask::children() {
  std::call_once(childrenOnce_, [&] {
    children_ = std::make_shared<ChildLaunches>(function_.module(), observer_);
    ListQueue(device_, sequel_).expand([children = children_](Queue& queue) { return children->submitTo(queue); });
  });
  return *children_;
}

uint32_t LaunchTask::serveWarp(abi::Service service, WarpWords words, uint32_t lanes) {
  return service == abi::Service::Texture ? fetchForWarp(device_.platform().textures(), words, lanes) : lanes;
}

bool LaunchTask::serve(abi::Service service, Caller& caller) {
  using enum abi::Service;
  const auto answer = [&](uint64_t value) {
    caller.word(0) = value;
    return true;
  };
  const auto badAddress = [&](const char* what) { return failWith(failure(CUDA_ERROR_ILLEGAL_ADDRESS, what)); };

  switch (service) {
    case Print: {
      auto printed = formatPrint(caller, caller.word(0), caller.word(1));
      if (!printed) return badAddress("printf was given a string that is not in device memory");
      device_.printBuffer().add({launch_.gridId, printOrder(caller), stdout, std::move(printed->text)});
      return answer(static_cast<uint32_t>(printed->arguments));
    }
    case Assert:
      device_.printBuffer().add({launch_.gridId, printOrder(caller), stderr, assertionText(caller)});
      return failWith(failure(CUDA_ERROR_ASSERT, "an assertion failed"));
    case Malloc:
      return answer(device_.heap().allocate(caller.word(0)));
    case Free:
      return device_.heap().free(caller.word(0)) || badAddress("free was given an address that malloc did not give");
    case Clock:
      return answer(cyclesOf(device_.model()));
    case Timer:
      return answer(std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    case Texture:
    case TextureQuery:
    case SurfaceLoad:
    case SurfaceStore: {
      const Status status = serveTexture(device_.platform().textures(), service, caller);
      return status || failWith(status.error());
    }
    case LaunchBuffer:
      return answer(children().makeBuffer(caller));
    case Launch:
      return answer(children().launch(caller));
    case LastError:
      return answer(children().lastError(caller));
    case SetConditional: {
      std::byte* flag = caller.word(0) % sizeof(uint32_t) == 0 ? translate(caller.word(0), sizeof(uint32_t)) : nullptr;
      if (flag == nullptr) return badAddress("the conditional handle is not valid");
      std::atomic_ref(*reinterpret_cast<uint32_t*>(flag)).store(caller.word(1));
      return true;
    }
    default:
      return failWith(failure(CUDA_ERROR_LAUNCH_FAILED, "the kernel asks for an unknown service"));
  }
}

}  // namespace heddle::device
