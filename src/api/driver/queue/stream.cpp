#include "api/driver/queue/stream.h"

#include <fmt/core.h>
#include <algorithm>

#include "api/driver/core/host_thread.h"
#include "api/driver/core/system.h"
#include "api/driver/graph/capture.h"

namespace heddle::driver {
namespace {

constinit std::atomic<uint64_t> lastStreamId = 0;

std::shared_ptr<device::Stream> makeQueue(device::Device& device, device::StreamKind kind, int priority) {
  if (kind == device::StreamKind::Legacy) return device.legacyStream().shared_from_this();
  return device.createStream(kind, priority);
}

Status checkAttribute(CUstreamAttrID id, const CUstreamAttrValue& value) {
  if (id == CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW) {
    const CUaccessPolicyWindow& window = value.accessPolicyWindow;
    const size_t most = model().attribute(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE).value_or(0);
    if (window.num_bytes > most) return invalidValue(fmt::format("an access policy window has at most {} bytes", most));
    if (window.hitRatio < 0 || window.hitRatio > 1) return invalidValue("the hit ratio is not between 0 and 1");
    if (window.missProp == CU_ACCESS_PROPERTY_PERSISTING) return invalidValue("a miss cannot persist");
  }
  const int domains = model().attribute(CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT).value_or(0);
  const bool isOutOfRange =
      (id == CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY &&
       (value.syncPolicy < CU_SYNC_POLICY_AUTO || value.syncPolicy > CU_SYNC_POLICY_BLOCKING_SYNC)) ||
      (id == CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN && value.memSyncDomain > CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE) ||
      (id == CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP &&
       std::max(value.memSyncDomainMap.default_, value.memSyncDomainMap.remote) >= domains);
  return isOutOfRange ? Status(invalidValue("the attribute has no such value")) : Status();
}

}  // namespace

void Frontier::add(CUgraphNode node, CUgraphEdgeData edge) {
  if (std::ranges::find(nodes, node) != nodes.end()) return;
  nodes.push_back(node);
  edges.push_back(edge);
}

Stream::Stream(Context& context, device::StreamKind kind, int priority)
    : Handled(&context),
      device_(context.sharedDevice()),
      queue_(makeQueue(*device_, kind, priority)),
      id_(++lastStreamId) {
  attributes_[CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW] = {};
  attributes_[CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY].syncPolicy = CU_SYNC_POLICY_AUTO;
  attributes_[CU_STREAM_ATTRIBUTE_PRIORITY].priority = priority;
  attributes_[CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP].memSyncDomainMap = {0, 1};
  attributes_[CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN] = {};
}

Result<Stream*> Stream::resolve(CUstream handle) {
  if (handle != nullptr && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) return find(handle);
  HEDDLE_LET(context, Context::current());
  const bool isOwn = handle == nullptr ? HostThread::current().nullStreamIsOwn : handle == CU_STREAM_PER_THREAD;
  return isOwn ? &context->ownStream() : &context->legacyStream();
}

Status Stream::checkDirect() {
  if (!anyCaptureIsOpen()) [[likely]] {
    return {};
  }
  return checkOutsideCapture(*this);
}

Status Stream::checkUnsafe() {
  HEDDLE_TRY(checkDirect());
  return checkUnsafeCall();
}

Status Stream::submit(Operation operation) {
  if (isCapturing()) return captureOperation(*this, std::move(operation));
  HEDDLE_TRY(checkDirect());
  return enqueue(operation, *queue_);
}

Status Stream::synchronize() {
  HEDDLE_TRY(checkDirect());
  return queue_->synchronize();
}

void Stream::setCapturePoint(CapturePoint point) {
  capturePoint_ = std::move(point);
  isCapturing_.store(capturePoint_.capture != nullptr, std::memory_order_release);
}

Result<CUstreamAttrValue> Stream::attribute(CUstreamAttrID id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = attributes_.find(id);
  if (found == attributes_.end()) return invalidValue("streams have no such attribute");
  return found->second;
}

Status Stream::setAttribute(CUstreamAttrID id, const CUstreamAttrValue& value) {
  HEDDLE_TRY(attribute(id));
  HEDDLE_TRY(checkAttribute(id, value));
  const std::scoped_lock lock(mutex_);
  CUstreamAttrValue& kept = attributes_[id] = value;
  if (id == CU_STREAM_ATTRIBUTE_PRIORITY) kept.priority = std::clamp(value.priority, kGreatestPriority, kLeastPriority);
  return {};
}

void Stream::copyAttributesFrom(const Stream& other) {
  if (&other == this) return;
  const std::scoped_lock lock(mutex_, other.mutex_);
  attributes_ = other.attributes_;
}

}  // namespace heddle::driver
