#include "api/driver/graph/capture.h"

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "api/driver/core/host_thread.h"
#include "api/driver/queue/event.h"

namespace heddle::driver {
namespace {

struct Captures {
  std::vector<std::shared_ptr<Capture>> open;
  uint64_t lastId = 0;
};

constinit std::atomic<size_t> openCount = 0;

Error spoil(Capture& capture, CUresult code, const char* message) {
  capture.isSpoiled = true;
  return failure(code, message);
}

Error spoiledEarlier() {
  return failure(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier call was not allowed during this capture");
}

Error notCapturing() { return failure(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing"); }

/// Spoils each open capture that `forbids` picks, and fails if there is one.
template <class Predicate>
Status spoilIf(const Predicate& forbids, CUresult code, const char* message) {
  if (!anyCaptureIsOpen()) return {};
  const GraphLock lock;
  Status status;
  for (const auto& capture : immortal<Captures>().open) {
    if (forbids(*capture)) status = spoil(*capture, code, message);
  }
  return status;
}

bool isLegacy(const Stream& stream) { return stream.queue().kind() == device::StreamKind::Legacy; }

/// Whether the legacy stream of the context would wait for one of the capture's streams.
bool blocksLegacyStream(const Capture& capture, const Context& context) {
  return std::ranges::any_of(capture.streams, [&](const Stream* stream) {
    return &stream->context() == &context && stream->queue().kind() == device::StreamKind::Blocking;
  });
}

constexpr const char* kImplicitMessage = "the legacy stream would wait for a stream that is capturing";

/// Whether the first stream's end comes after all that the other streams captured.
bool isJoined(const Capture& capture) {
  if (capture.streams.size() == 1) return true;
  std::vector<const Node*> ends;
  for (CUgraphNode handle : capture.streams.front()->capturePoint().frontier.nodes) {
    if (const Node* node = Node::tryFind(handle)) ends.push_back(node);
  }
  const std::unordered_set<const Node*> joined = withAncestors(std::move(ends));
  return std::all_of(capture.streams.begin() + 1, capture.streams.end(), [&](Stream* stream) {
    return std::ranges::all_of(stream->capturePoint().frontier.nodes, [&](CUgraphNode handle) {
      const Node* node = Node::tryFind(handle);
      return node == nullptr || joined.contains(node);
    });
  });
}

/// Ends the capture, and gives its graph unless `verdict` is an error.
Result<CUgraph> closeCapture(const std::shared_ptr<Capture>& capture, const Status& verdict) {
  for (Stream* stream : std::exchange(capture->streams, {})) stream->setCapturePoint({});
  std::erase(immortal<Captures>().open, capture);
  --openCount;
  const std::shared_ptr<Graph> graph = std::move(capture->graph);
  --graph->openCaptures;
  if (!verdict) return verdict.error();
  if (capture->madeGraph) graph->publish();
  return graph->handle();
}

Status judge(const Capture& capture) {
  if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != std::this_thread::get_id()) {
    return failure(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
  }
  if (capture.isSpoiled) return spoiledEarlier();
  if (isJoined(capture)) return {};
  return failure(CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
                 "a stream was forked from the capture, and the first stream has not waited for its work");
}

}  // namespace

bool anyCaptureIsOpen() { return openCount.load(std::memory_order_acquire) != 0; }

Status beginCapture(Stream& stream, CUstreamCaptureMode mode, Graph* graph, Frontier frontier) {
  if (mode > CU_STREAM_CAPTURE_MODE_RELAXED) return invalidValue("there is no such capture mode");
  if (isLegacy(stream)) {
    return failure(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot capture; create a stream");
  }
  const GraphLock lock;
  if (stream.isCapturing()) return failure(CUDA_ERROR_ILLEGAL_STATE, "the stream is capturing already");
  auto& captures = immortal<Captures>();
  const auto capture = std::make_shared<Capture>(Capture{
      .id = ++captures.lastId,
      .mode = mode,
      .thread = std::this_thread::get_id(),
      .graph = graph != nullptr ? graph->share() : std::make_shared<Graph>(),
      .madeGraph = graph == nullptr,
      .streams = {&stream},
  });
  ++capture->graph->openCaptures;
  captures.open.push_back(capture);
  ++openCount;
  stream.setCapturePoint({capture, std::move(frontier)});
  return {};
}

Result<CUgraph> endCapture(Stream& stream) {
  const GraphLock lock;
  const std::shared_ptr<Capture> capture = stream.capturePoint().capture;
  if (!capture) return notCapturing();
  if (capture->streams.front() != &stream) {
    return spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "the capture began in another stream");
  }
  return closeCapture(capture, judge(*capture));
}

void abandonCapture(Stream& stream) {
  if (!stream.isCapturing()) return;
  const GraphLock lock;
  const std::shared_ptr<Capture> capture = stream.capturePoint().capture;
  if (!capture) return;
  if (capture->streams.front() == &stream) {
    (void)closeCapture(capture, spoiledEarlier());
  } else {
    std::erase(capture->streams, &stream);
    stream.setCapturePoint({});
  }
}

Result<CUstreamCaptureStatus> captureStatus(Stream& stream) {
  if (!anyCaptureIsOpen()) return CU_STREAM_CAPTURE_STATUS_NONE;
  const GraphLock lock;
  const auto blocks = [&](const auto& capture) { return blocksLegacyStream(*capture, stream.context()); };
  if (isLegacy(stream) && std::ranges::any_of(immortal<Captures>().open, blocks)) {
    return failure(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, kImplicitMessage);
  }
  const auto& capture = stream.capturePoint().capture;
  if (!capture) return CU_STREAM_CAPTURE_STATUS_NONE;
  return capture->isSpoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

/// In a graph it is the edges from kernels that say that a launch may start early.
static void makeProgrammatic(Frontier& frontier) {
  for (size_t index = 0; index < frontier.nodes.size(); ++index) {
    const Node* node = Node::tryFind(frontier.nodes[index]);
    if (node == nullptr || !std::holds_alternative<KernelCall>(node->work.operation)) continue;
    frontier.edges[index] = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                             .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  }
}

Status captureOperation(Stream& stream, Result<Operation> operation) {
  const GraphLock lock;
  auto& [capture, frontier] = stream.capturePoint();
  if (!capture) return notCapturing();
  if (capture->isSpoiled) return spoiledEarlier();
  auto* call = operation ? std::get_if<KernelCall>(&*operation) : nullptr;
  if (call != nullptr && std::exchange(call->shape.mayOverlap, false)) makeProgrammatic(frontier);
  const Result<Node*> node = operation
                                 ? capture->graph->add({std::move(*operation)}, frontier.nodes, frontier.edges.data())
                                 : operation.error();
  if (!node) {
    capture->isSpoiled = true;
    return node.error();
  }
  frontier = {};
  frontier.add((*node)->handle());
  return {};
}

Status captureRecord(Stream& stream, Event& event) {
  const GraphLock lock;
  const CapturePoint& point = stream.capturePoint();
  if (!point.capture) return notCapturing();
  if (point.capture->isSpoiled) return spoiledEarlier();
  event.setCapturePoint(point);
  return {};
}

Status captureWait(Stream& stream, const Event& event) {
  const GraphLock lock;
  const std::shared_ptr<Capture> own = stream.capturePoint().capture;
  if (own && own->isSpoiled) return spoiledEarlier();
  if (!event.isCaptured()) {
    if (!own || !event.wasRecorded()) return {};
    return spoil(*own, CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "the event was recorded outside the capture");
  }
  const auto& [capture, frontier] = event.capturePoint();
  if (!capture->graph) return refuseCapturedEvent(event);
  if (capture->isSpoiled) return spoiledEarlier();
  if (isLegacy(stream)) return spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, kImplicitMessage);
  if (!own) {
    capture->streams.push_back(&stream);
    stream.setCapturePoint(event.capturePoint());
    return {};
  }
  if (own != capture) {
    capture->isSpoiled = true;
    return spoil(*own, CUDA_ERROR_STREAM_CAPTURE_MERGE, "the event belongs to another capture");
  }
  for (size_t i = 0; i < frontier.nodes.size(); ++i)
    stream.capturePoint().frontier.add(frontier.nodes[i], frontier.edges[i]);
  return {};
}

Status checkOutsideCapture(Stream& stream) {
  if (isLegacy(stream)) {
    return spoilIf([&](const Capture& capture) { return blocksLegacyStream(capture, stream.context()); },
                   CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, kImplicitMessage);
  }
  return checkNotCapturing(stream);
}

Status checkNotCapturing(Stream& stream) {
  if (!stream.isCapturing()) return {};
  return spoilIf([&](const Capture& capture) { return &capture == stream.capturePoint().capture.get(); },
                 CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the call is not allowed on a stream that is capturing");
}

Status checkNothingCaptures(const Context& context) {
  const auto isHere = [&](const Stream* stream) { return &stream->context() == &context; };
  return spoilIf([&](const Capture& capture) { return std::ranges::any_of(capture.streams, isHere); },
                 CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the call would wait for a stream that is capturing");
}

Status checkUnsafeCall() {
  const auto forbids = [](const Capture& capture) {
    const CUstreamCaptureMode mode = HostThread::current().captureMode;
    if (mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    return capture.thread == std::this_thread::get_id() ||
           (mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
  };
  return spoilIf(forbids, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                 "a graph would not repeat this call; make it before the capture, or capture in the relaxed mode");
}

Error refuseCapturedEvent(const Event& event) {
  const GraphLock lock;
  Capture& capture = *event.capturePoint().capture;
  if (!capture.graph) return invalidValue("the event was last recorded in a capture, which has ended; record it again");
  return spoil(capture, CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded in a stream that is capturing");
}

}  // namespace heddle::driver
