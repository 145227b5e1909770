// Streams. Work that is given to one is queued on the device, or becomes a node while the stream captures.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "api/driver/core/context.h"
#include "api/driver/queue/operation.h"

namespace heddle::driver {

struct Capture;

/// The nodes that the next captured node will depend on, laid out as cuStreamGetCaptureInfo gives them.
struct Frontier {
  std::vector<CUgraphNode> nodes;
  std::vector<CUgraphEdgeData> edges;

  /// Does nothing for a node that is there.
  void add(CUgraphNode node, CUgraphEdgeData edge = {});
};

/// A place in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  Frontier frontier;
};

inline constexpr int kLeastPriority = 0, kGreatestPriority = -5;

class Stream : public Handled<Stream, CUstream, Kind::Stream> {
 public:
  Stream(Context& context, device::StreamKind kind, int priority);

  /// Also knows the handles of the current context's default streams.
  static Result<Stream*> resolve(CUstream handle);

  Context& context() const { return *owner(); }
  device::Stream& queue() const { return *queue_; }
  uint64_t id() const { return id_; }

  bool isCapturing() const { return isCapturing_.load(std::memory_order_acquire); }
  /// Whether work may go to `queue` now: not on a stream that captures, nor on the legacy stream beside one.
  Status checkDirect();
  /// The same for a call that a capture in another stream may forbid too. See checkUnsafeCall.
  Status checkUnsafe();
  Status submit(Operation operation);
  Status synchronize();

  /// Guarded by the graph lock.
  CapturePoint& capturePoint() { return capturePoint_; }
  void setCapturePoint(CapturePoint point);

  int priority() const { return attribute(CU_STREAM_ATTRIBUTE_PRIORITY)->priority; }
  Result<CUstreamAttrValue> attribute(CUstreamAttrID id) const;
  Status setAttribute(CUstreamAttrID id, const CUstreamAttrValue& value);
  void copyAttributesFrom(const Stream& other);

 private:
  std::shared_ptr<device::Device> device_;
  std::shared_ptr<device::Stream> queue_;
  uint64_t id_;
  std::atomic<bool> isCapturing_ = false;
  CapturePoint capturePoint_;

  mutable std::mutex mutex_;
  LaunchAttributes attributes_;
};

}  // namespace heddle::driver
