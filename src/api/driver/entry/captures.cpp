// Capture of streams into graphs.
#include "api/driver/core/enter.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/graph/capture.h"

namespace heddle::driver {
namespace {

Status extend(Frontier& frontier, const Graph& graph, const CUgraphNode* nodes, const CUgraphEdgeData* edges,
              size_t count) {
  if (count != 0) HEDDLE_NEED(nodes);
  for (size_t i = 0; i < count; ++i) {
    HEDDLE_TRY(graph.member(nodes[i]));
    frontier.add(nodes[i], edges != nullptr ? edges[i] : CUgraphEdgeData{});
  }
  return {};
}

}  // namespace

extern "C" {

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return enter(handle, [&](Stream& stream) { return beginCapture(stream, mode, nullptr, {}); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graphHandle, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count, CUstreamCaptureMode mode) {
  return enter(handle, [&](Stream& stream) -> Status {
    const GraphLock lock;
    HEDDLE_LET(graph, Graph::find(graphHandle));
    Frontier frontier;
    HEDDLE_TRY(extend(frontier, *graph, after, edges, count));
    return beginCapture(stream, mode, graph, std::move(frontier));
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return enter(handle, [&](Stream& stream) -> Status {
    offer(graph, nullptr);
    HEDDLE_LET(captured, endCapture(stream));
    offer(graph, captured);
    return {};
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  return enter(handle, [&](Stream& stream) { return answer(status, captureStatus(stream)); });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** nodes, const CUgraphEdgeData** edges, size_t* count) {
  return enter(handle, [&](Stream& stream) -> Status {
    const GraphLock lock;
    HEDDLE_TRY(answer(status, captureStatus(stream)));
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return {};
    const auto& [capture, frontier] = stream.capturePoint();
    offer(id, capture->id);
    offer(graph, capture->graph->handle());
    offer(nodes, frontier.nodes.data());
    offer(edges, frontier.edges.data());
    offer(count, frontier.nodes.size());
    return {};
  });
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode* nodes, const CUgraphEdgeData* edges,
                                              size_t count, unsigned flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkFlags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES));
    const GraphLock lock;
    CapturePoint& point = stream.capturePoint();
    if (!point.capture) return failure(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    Frontier next = flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES ? Frontier() : point.frontier;
    HEDDLE_TRY(extend(next, *point.capture->graph, nodes, edges, count));
    point.frontier = std::move(next);
    return {};
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return enter([&]() -> Status {
    HEDDLE_NEED(mode);
    if (*mode > CU_STREAM_CAPTURE_MODE_RELAXED) return invalidValue("there is no such capture mode");
    std::swap(*mode, HostThread::current().captureMode);
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
