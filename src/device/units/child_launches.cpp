#include "device/units/child_launches.h"

#include "device/device.h"
#include "device/observe/observer.h"

namespace heddle::device {
namespace {

// The runtime API's values.
constexpr uint64_t kSuccess = 0;
constexpr uint64_t kMemoryAllocation = 2;
constexpr uint64_t kInvalidConfiguration = 9;
constexpr uint64_t kPendingCountExceeded = 69;
constexpr uint64_t kInvalidDeviceFunction = 98;
constexpr uint64_t kTailLaunchStream = 3;
constexpr uint64_t kFireAndForgetStream = 4;

abi::Extent extentAt(Caller& caller, uint32_t word) {
  return {static_cast<uint32_t>(caller.word(word)), static_cast<uint32_t>(caller.word(word + 1)),
          static_cast<uint32_t>(caller.word(word + 2))};
}

}  // namespace

ChildLaunches::ThreadId ChildLaunches::idOf(const Caller& caller) {
  const abi::Extent block = caller.blockIndex(), thread = caller.threadIndex();
  return {block.x, block.y, block.z, thread.x, thread.y, thread.z};
}

uint64_t ChildLaunches::makeBuffer(Caller& caller) {
  const std::lock_guard lock(mutex_);
  const auto refuse = [&](uint64_t error) {
    errors_[idOf(caller)] = error;
    return uint64_t{0};
  };
  const Result<Function*> found = module_.function(module_.source().kernelAt(caller.word(0)));
  Function* function = found ? *found : nullptr;
  if (function == nullptr) return refuse(kInvalidDeviceFunction);
  const LaunchShape shape = {extentAt(caller, 1), extentAt(caller, 4), static_cast<uint32_t>(caller.word(7))};
  if (!function->check(shape)) return refuse(kInvalidConfiguration);

  Device& device = module_.device();
  auto buffer =
      device.memory().allocateInternal(device.ordinal(), MemoryKind::Device, function->facts().parameterBytes + 1);
  if (!buffer) return refuse(kMemoryAllocation);
  const uint64_t address = (*buffer)->address.value();
  prepared_[address] = {function, shape, std::move(*buffer)};
  return address;
}

uint64_t ChildLaunches::launch(Caller& caller) {
  const std::lock_guard lock(mutex_);
  auto prepared = prepared_.extract(caller.word(0));
  if (!prepared) return errors_.try_emplace(idOf(caller), kInvalidConfiguration).first->second;
  // Other children may end while their parent runs, so only these are sure to be pending on a GPU too.
  const bool isTail = caller.word(1) == kTailLaunchStream;
  if (isTail && ++tailLaunches_ > module_.device().limit(Limit::PendingLaunches))
    return errors_[idOf(caller)] = kPendingCountExceeded;
  Child& child = launched_.emplace_back(std::move(prepared.mapped()));
  const std::byte* arguments = Arena::locate(child.buffer->address);
  child.arguments.assign(arguments, arguments + child.function->facts().parameterBytes);
  if (observer_ != nullptr) {
    using enum ChildRequest::Stream;
    const ChildRequest::Stream stream = isTail                                   ? Tail
                                        : caller.word(1) == kFireAndForgetStream ? FireAndForget
                                                                                 : OfBlock;
    child.descent = observer_->onChild({child.buffer->address, caller.blockIndex(), stream});
  }
  child.buffer = nullptr;
  child.isTail = isTail;
  return kSuccess;
}

uint64_t ChildLaunches::lastError(Caller& caller) {
  const std::lock_guard lock(mutex_);
  const auto found = errors_.find(idOf(caller));
  if (found == errors_.end()) return kSuccess;
  const uint64_t error = found->second;
  if (caller.word(0) != 0) errors_.erase(found);
  return error;
}

Status ChildLaunches::submitTo(Queue& queue) {
  for (const bool isTail : {false, true}) {
    for (const Child& child : launched_) {
      if (child.isTail == isTail)
        HEDDLE_TRY(queue.launch(*child.function, child.shape, {.packed = child.arguments}, child.descent));
    }
  }
  return {};
}

}  // namespace heddle::device
