#include "api/driver/core/context.h"

#include <array>

#include "api/driver/core/host_thread.h"
#include "api/driver/core/system.h"
#include "api/driver/graph/capture.h"
#include "api/driver/memory/textures.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {
namespace {

constinit std::atomic<uint64_t> lastContextId = 0;

/// For each device, a bit for each device whose pools or mappings it has been given access to.
constinit std::array<std::atomic<uint32_t>, device::kMaxDevices> sharedWith = {};

bool isShared(CUdevice holder, CUdevice user) { return (sharedWith[user] >> holder & 1) != 0; }

struct Primaries {
  Primaries() {
    for (CUdevice ordinal = 0; ordinal < deviceCount(); ++ordinal) contexts.push_back(&Context::create(ordinal, true));
  }

  std::vector<Context*> contexts;
};

Error calledFromCallback() {
  return failure(CUDA_ERROR_NOT_PERMITTED, "a function that runs in a stream must not call CUDA");
}

Error destroyed() { return failure(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context has been destroyed or reset"); }

}  // namespace

Result<Context*> Context::current() {
  const HostThread& thread = HostThread::current();
  const std::vector<CUcontext>& stack = thread.contexts;
  if (thread.isInCallback) return calledFromCallback();
  if (stack.empty()) return failure(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  Context* context = tryFind(stack.back());
  if (context == nullptr || !context->isActive()) return destroyed();
  return context;
}

Result<Context*> Context::resolve(CUcontext handle) {
  if (handle == nullptr) return current();
  HEDDLE_LET(context, find(handle));
  if (!context->isActive()) return destroyed();
  return context;
}

Result<Context*> Context::primary(CUdevice ordinal) {
  HEDDLE_TRY(checkDevice(ordinal));
  return immortal<Primaries>().contexts[ordinal];
}

Context* Context::of(const device::Allocation& allocation) {
  const auto owns = [&](const Context& context) { return context.isActive() && &context.device() == allocation.owner; };
  Context* primary = immortal<Primaries>().contexts[allocation.ordinal];
  if (allocation.owner == nullptr || owns(*primary)) return primary->isActive() ? primary : nullptr;
  for (const auto& context : all()) {
    if (owns(*context)) return context.get();
  }
  return nullptr;
}

void Context::drainAll() {
  for (const auto& context : all()) {
    std::unique_lock lock(context->mutex_);
    const std::shared_ptr<device::Device> device = context->device_;
    lock.unlock();
    if (device) (void)device->synchronize();
  }
}

void Context::shareMemory(CUdevice holder, CUdevice user) {
  if (holder == user) return;
  sharedWith[user] |= 1U << holder;
  for (const auto& context : all()) {
    const std::scoped_lock lock(context->mutex_);
    if (context->isActive() && context->ordinal() == user) context->device().setPeerAccess(holder, true);
  }
}

Stream& Context::ownStream() {
  auto& streams = HostThread::current().ownStreams;
  for (const HostThread::OwnStream& entry : streams) {
    if (entry.contextId == id()) return *Stream::tryFind(entry.stream);
  }
  std::erase_if(streams, [](const HostThread::OwnStream& entry) { return Stream::tryFind(entry.stream) == nullptr; });
  Stream& stream = Stream::create(*this, device::StreamKind::Blocking, 0);
  streams.push_back({id(), stream.handle()});
  return stream;
}

Status Context::checkUsable() const {
  if (HostThread::current().isInCallback) return calledFromCallback();
  return device_->status();
}

Status Context::synchronize() {
  HEDDLE_TRY(checkNothingCaptures(*this));
  return device_->synchronize();
}

void Context::retain() {
  const std::scoped_lock lock(mutex_);
  ++users_;
  if (isActive()) return;
  device_ = std::make_shared<device::Device>(platform(), ordinal_);
  legacyStream_ = &Stream::create(*this, device::StreamKind::Legacy, 0);
  for (CUdevice holder = 0; holder < deviceCount(); ++holder) {
    if (isShared(holder, ordinal_)) device_->setPeerAccess(holder, true);
  }
  id_.store(++lastContextId, std::memory_order_release);
}

Status Context::release() {
  const std::scoped_lock lock(mutex_);
  if (users_ == 0) return failure(CUDA_ERROR_INVALID_CONTEXT, "the context has not been retained");
  if (--users_ == 0) deactivate();
  return {};
}

void Context::reset() {
  const std::scoped_lock lock(mutex_);
  deactivate();
}

void Context::deactivate() {
  if (!isActive()) return;
  (void)device_->synchronize();  // A fault ends with its context.
  id_.store(0, std::memory_order_release);
  destroyTexturesOf(*this);
  for (const auto& object : allPublished()) {
    if (object->owner() != this) continue;
    if (object->kind() == Kind::Stream) abandonCapture(static_cast<Stream&>(*object));
    object->retire();
  }
  // A graph may still hold the device through one of its kernels, but not its memory.
  memory().freeAllOf(*device_);
  legacyStream_ = nullptr;
  device_.reset();
  peerIds_.clear();
  flags = 0;
}

Status Context::enablePeer(const Context& peer) {
  if (peer.ordinal() == ordinal_) {
    return failure(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "the peer is a context of the same device");
  }
  const std::scoped_lock lock(mutex_);
  if (!peerIds_.insert(peer.id()).second) {
    return failure(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "access to this peer is enabled already");
  }
  device_->setPeerAccess(peer.ordinal(), true);
  return {};
}

Status Context::disablePeer(const Context& peer) {
  const std::scoped_lock lock(mutex_);
  if (peerIds_.erase(peer.id()) == 0) {
    return failure(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "access to this peer is not enabled");
  }
  HEDDLE_TRY(device_->synchronize());  // Kernels that are queued keep their access.
  device_->setPeerAccess(peer.ordinal(), isShared(peer.ordinal(), ordinal_));
  return {};
}

}  // namespace heddle::driver
