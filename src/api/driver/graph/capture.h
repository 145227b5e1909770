// Capture of streams into a graph, and what it forbids meanwhile. A forbidden call also spoils the capture.
#pragma once

#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include "api/driver/graph/graph.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// Guarded by the graph lock, which the functions below take themselves.
struct Capture {
  uint64_t id = 0;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread;
  std::shared_ptr<Graph> graph;  ///< Null once it has ended.
  bool madeGraph = false;        ///< Otherwise the graph was the program's before.
  bool isSpoiled = false;
  std::vector<Stream*> streams;  ///< It began in the first.
};

/// `graph` is null for a new one.
Status beginCapture(Stream& stream, CUstreamCaptureMode mode, Graph* graph, Frontier frontier);
Result<CUgraph> endCapture(Stream& stream);
/// For a stream that is about to be destroyed.
void abandonCapture(Stream& stream);
Result<CUstreamCaptureStatus> captureStatus(Stream& stream);

// For a stream that captures.
/// One that could not be made spoils the capture.
Status captureOperation(Stream& stream, Result<Operation> operation);
Status captureRecord(Stream& stream, Event& event);
/// For a wait in which the stream captures, or the event was recorded in one that did.
Status captureWait(Stream& stream, const Event& event);

/// One load, for the hot paths.
bool anyCaptureIsOpen();
Status checkOutsideCapture(Stream& stream);
/// The same for a query, which the legacy stream always answers.
Status checkNotCapturing(Stream& stream);
/// Before a wait for the whole context.
Status checkNothingCaptures(const Context& context);
/// Before a call whose effect a graph would not repeat, such as an allocation. The modes decide whom that concerns.
Status checkUnsafeCall();
Error refuseCapturedEvent(const Event& event);

}  // namespace heddle::driver
