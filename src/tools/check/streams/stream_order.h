// Happens-before among streams and the host, by vector clocks.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "device/queue/stream.h"
#include "tools/findings/finding.h"

namespace heddle::check {

/// For each stream, and each branch of a graph, how much of its work is known to be done.
class StreamClock {
 public:
  uint64_t at(size_t stream) const;
  uint64_t advance(size_t stream);
  void merge(const StreamClock& other);

 private:
  struct Count {
    size_t stream;
    uint64_t done;
  };

  std::vector<Count> counts_;  // By ascending stream. Most work knows of few streams.
};

struct Work;

/// A child kernel's place in its family. A tail launch takes that of its parent, which has ended by then.
struct Descent {
  std::shared_ptr<const Work> parent;
  uint32_t depth = 0;
  /// The children of one parent with the same lane run one after another.
  uint64_t lane = 0;
};

/// A launch, a copy, a fill or a routine that has been queued.
struct Work {
  /// Who did it, for a report.
  findings::Event event;
  const device::Device* device = nullptr;  ///< Good only until the work has ended.
  /// False for work whose place in the order is not known: it races with nothing.
  bool isPlaced = false;
  /// No stream that exists now can run beside it.
  bool isSolitary = true;
  /// It has fences, so it may hand data to other kernels, or to the host, while it runs.
  bool signalsDevice = false, signalsHost = false;
  /// It may still read after it has let its programmatic dependents start.
  bool readsAfterRelease = false;
  bool isAllocation = false;
  /// A child kernel has those of the kernel that the host launched.
  size_t stream = 0;
  uint64_t number = 0;
  StreamClock clock;
  std::optional<Descent> descent;

  bool isWithin(const StreamClock& other) const { return other.at(stream) >= number; }
};

/// All host threads count as one, since their own locks cannot be seen. Every method may be called from any thread.
class StreamOrder {
 public:
  void add(device::Stream& stream);
  /// Fills in the work's place. `stream` may be null.
  void place(device::Stream* stream, Work& work);

  /// What an event that is recorded now stands for.
  StreamClock record(device::Stream& stream);
  /// What waiting for the stream waits for.
  StreamClock endOf(device::Stream& stream);
  void wait(device::Stream& stream, const StreamClock& clock);
  void waitOpaquely(device::Stream& stream);

  /// See device::Observer::onGraphStart.
  void startGraph(device::Stream& stream);
  void enterNode(device::Stream& stream, size_t node, std::span<const size_t> after);
  void endGraph(device::Stream& stream);

  void tellHost(const StreamClock& clock);
  void tellHost(const device::Device& device);
  StreamClock host();
  bool isKnownToHost(const Work& work);

 private:
  struct Graph {
    StreamClock start;
    std::map<size_t, StreamClock> ends;
    std::optional<size_t> node;
  };
  struct State {
    std::weak_ptr<device::Stream> stream;
    const device::Device* device;
    device::StreamKind kind;
    size_t index;  // In clocks. Those of streams are even, and those of branches odd.
    uint32_t number;
    bool isOpaque = false;
    StreamClock clock;
    std::vector<Graph> graphs;  // Those that are being queued.
  };

  State& stateOf(device::Stream& stream);
  /// Brings in what a stream waits for by itself: the host, and the legacy stream or the streams that block with it.
  State& caughtUp(device::Stream& stream);
  /// One on which all work is within the clock.
  size_t branchAfter(const StreamClock& clock);
  static bool areCoupled(const State& one, const State& other);

  std::mutex mutex_;
  std::vector<State> states_;  // One whose stream has gone is used again when the host has seen its end.
  std::map<const device::Stream*, size_t> indices_;
  std::vector<uint64_t> branchEnds_;
  uint32_t numbered_ = 0;
  StreamClock host_;
};

}  // namespace heddle::check
