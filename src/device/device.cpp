#include "device/device.h"

#include <fmt/core.h>

#include "abi/result.h"
#include "device/observe/observer.h"
#include "device/queue/scheduler.h"
#include "device/units/heap.h"
#include "device/units/print.h"
#include "ptx/layout.h"

namespace heddle::device {

Device::Device(Platform& platform, int ordinal)
    : platform_(platform),
      ordinal_(ordinal),
      deviceBits_(Arena::deviceBit(ordinal)),
      heap_(std::make_unique<Heap>(*this)),
      printBuffer_(std::make_unique<PrintBuffer>(*this)),
      legacy_(createStream(StreamKind::Legacy)) {}

Device::~Device() {
  platform_.scheduler().wait(*this);
  printBuffer_->flush();
  memory().freeAllOf(*this);
}

std::shared_ptr<Stream> Device::createStream(StreamKind kind, int priority) {
  auto stream = std::make_shared<Stream>(*this, kind, priority);
  if (observer() != nullptr) observer()->onStreamCreate(*stream);
  return stream;
}

Status Device::synchronize() {
  platform_.scheduler().wait(*this);
  if (observer() != nullptr) observer()->onDeviceDone(*this);
  return report();
}

Status Device::report() {
  printBuffer_->flush();
  if (!hasFailed()) return {};
  faultIsKnown_.store(true, std::memory_order_release);
  return *fault_;
}

void Device::fail(Error error) {
  std::call_once(faultOnce_, [&] {
    fault_ = std::move(error);
    hasFailed_.store(true, std::memory_order_release);
  });
}

Status Device::setLimit(Limit limit, uint64_t value) {
  if (isFixed_[static_cast<size_t>(limit)]) {
    return failure(CUDA_ERROR_INVALID_VALUE, "the size cannot change after the launch of a kernel that may use it");
  }
  if (limit == Limit::StackBytes && value >= ptx::kMaxLocalBytes) {
    return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("a thread's stack has under {} bytes", ptx::kMaxLocalBytes));
  }
  if (limit == Limit::StackBytes &&
      value * model().threadsPerMultiprocessor * model().multiprocessors > model().memoryBytes) {
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "the GPU's memory does not hold such a stack for each resident thread");
  }
  limits_[static_cast<size_t>(limit)].store(value, std::memory_order_relaxed);
  return {};
}

void Device::setPeerAccess(int peer, bool allowed) {
  if (peer == ordinal_) return;
  allowed ? deviceBits_ |= Arena::deviceBit(peer) : deviceBits_ &= ~Arena::deviceBit(peer);
}

}  // namespace heddle::device
