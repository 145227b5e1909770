// How a tool watches the device. A process has at most one observer, and without one nothing here costs anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "abi/frame.h"
#include "abi/probe.h"
#include "device/execute/block_runner.h"
#include "device/execute/lanes.h"
#include "device/memory/memory.h"
#include "device/observe/async_events.h"
#include "device/observe/frameworks.h"
#include "device/queue/stream.h"
#include "os/faults.h"
#include "support/error.h"

namespace heddle::device {

/// Watches blocks of one launch, one after another, on one thread. Nothing else uses it meanwhile, so it needs no lock.
/// It is destroyed before its launch's `onEnd`. Derive from BlockObserverOf.
class BlockObserver : public abi::ProbeSink {
 public:
  virtual ~BlockObserver() = default;

  /// Set before the first call.
  const abi::Block* block = nullptr;

  virtual void onBlockStart(abi::Extent /*index*/) {}
  virtual void onBlockEnd() {}

  // These belong to the site of the threads' latest abi::ProbeKind::Issue.
  /// Before the cluster serves the lanes. `words` has the operands.
  virtual void onService(abi::Service /*service*/, uint32_t /*warp*/, uint32_t /*lanes*/, WarpWords /*words*/) {}
  virtual void onIssue(const AsyncIssue& /*issue*/) {}
  /// The lanes have seen a phase of the mbarrier end.
  virtual void onPhasePassed(uint32_t /*warp*/, uint32_t /*lanes*/, uint32_t /*mbarrier*/) {}
  /// All threads of the cluster have arrived at its barrier, or exited.
  virtual void onClusterArrived() {}

  /// These two end the kernel, in place of `onBlockEnd`.
  virtual void onFault(const BlockFault& /*fault*/) {}
  virtual void onDeadlock(std::span<const Wait> /*waits*/) {}
};

/// Has generated code call `Derived::onProbe(const abi::Probe&)` directly. That must not throw, and on the thread tier
/// has little stack.
template <class Derived>
class BlockObserverOf : public BlockObserver {
 protected:
  BlockObserverOf() {
    receive = [](abi::ProbeSink* sink, const abi::Probe* probe) { static_cast<Derived*>(sink)->onProbe(*probe); };
    ranges = nullptr;
  }
};

/// Watches one piece of queued work. Both calls come in stream order, on any thread, even if the device has failed.
class WorkObserver {
 public:
  virtual ~WorkObserver() = default;

  virtual void onStart() {}
  virtual void onEnd() {}
};

/// A launch that a kernel's thread makes.
struct ChildRequest {
  enum class Stream : uint8_t { OfBlock, FireAndForget, Tail };

  DeviceAddress parameters;  ///< What abi::Service::Launch was given.
  abi::Extent block;
  Stream stream;
};

class LaunchObserver : public WorkObserver {
 public:
  /// What this gives comes back as ObservedLaunch::descent. The child starts and ends before this one's `onEnd`.
  virtual std::shared_ptr<void> onChild(const ChildRequest& /*request*/) { return {}; }
  /// Called by each worker that joins, perhaps at once, and again for each block that it parks, and when
  /// it moves on to other code. It may give null only
  /// if the observer asked for no probes.
  virtual std::unique_ptr<BlockObserver> observeBlocks(const abi::Kernel& /*code*/) { return nullptr; }
  /// Asked before the block with this linear index starts. One that is not watched runs code without probes, and must
  /// not wait for another block.
  virtual bool watches(uint64_t /*block*/) { return true; }
  /// Asked between blocks: the abi::ProbeFamily to add for those that follow. It may change once, from 0.
  virtual uint32_t furtherProbes() const { return 0; }
  /// While it is false, one worker runs the blocks, in order. Asked by any thread, under the scheduler's lock.
  virtual bool admitsHelpers() const { return true; }
};

/// What it refers to lives until the launch's `onEnd` has returned.
struct ObservedLaunch {
  Function& function;
  const LaunchShape shape;
  const abi::Launch& frame;       ///< It and its parameters may be gone by `onEnd`.
  const abi::Kernel& code;        ///< What the first blocks run. Later ones may run the other tier's.
  const abi::ProbeTable* probes;  ///< Null if the observer asked for none.
  std::shared_ptr<void> descent;  ///< See LaunchObserver::onChild.
};

/// Memory that heddle's own code uses on the CPU, for a library or for the host.
struct UsedRange {
  DeviceAddress address;
  uint64_t bytes;
  bool reads;
  bool writes;
};

/// A copy or a fill as the program asked for it. An end that is an array, and a fill's source, have the address 0.
struct CopyRequest {
  struct End {
    DeviceAddress address;
    uint64_t bytes;  ///< From the first byte to past the last.
    bool isSaidToBeHost;
    bool isSaidToBeDevice;
  };
  End to, from;
};

/// A call of the runtime, of a library, or of the driver from outside both. Calls within it are not told apart.
struct ApiCall {
  const char* name;
  const void* caller;  ///< The return address.
};

/// Every method may be called from any thread. Those that take a queue are called by the thread that queues the work,
/// before it is queued, and may give null. `Queue::stream` is null for what a kernel or a conditional node queues.
class Observer {
 public:
  struct Needs {
    uint32_t probes = 0;        ///< A sum of abi::ProbeFamily.
    bool literalImage = false;  ///< Load it in place of the fast image, where a program has one.
    /// Allocations lie far apart, freed addresses are not used again soon, the host sees managed and pinned memory
    /// through pages of its own, and work is done before the call that queues it returns, unless it waits for more.
    bool isolation = false;
  };

  virtual ~Observer() = default;
  /// It must always give the same.
  virtual Needs needs() const = 0;

  virtual void onCallStart(const ApiCall& /*call*/) {}
  /// `errorName` is null for success. `explanation` is the driver's sentence, if the failure was the driver's.
  virtual void onCallEnd(const ApiCall& /*call*/, int /*result*/, const char* /*errorName*/,
                         std::string_view /*explanation*/) {}

  /// The program has just thrown away the error that the last call of this thread gave.
  virtual void onErrorDiscarded() {}
  /// What the current call is about to try. It may yet fail.
  virtual void onFreeRequest(DeviceAddress /*address*/) {}
  virtual void onCopyRequest(const CopyRequest& /*request*/) {}
  /// A GPU would use this pageable memory after the call: in the order of `stream`, or if that is null at each launch
  /// of a graph.
  virtual void onPageableKept(const void* /*start*/, uint64_t /*bytes*/, Stream* /*stream*/) {}
  virtual void onLaunchRequest(const Function& /*function*/, const LaunchShape& /*shape*/) {}

  /// These two run under the memory's lock.
  virtual void onAllocate(const Allocation& /*allocation*/) {}
  virtual void onFree(const Allocation& /*allocation*/) {}
  /// An allocation from before the observer was installed.
  virtual void onInherit(const Allocation& /*allocation*/) {}
  /// A pool hands one of its internal allocations to the program.
  virtual void onLend(const Allocation& /*allocation*/) {}
  /// What has just been lent may be used only by work that follows this point of the stream.
  virtual void onLendInOrder(DeviceAddress /*start*/, Stream& /*stream*/) {}
  /// The program gives memory back in the order of `stream`, or at once if that is null. `onFree` may follow.
  virtual void onReturn(DeviceAddress /*start*/, Stream* /*stream*/) {}

  /// From now on a free stands for a return to a framework's pool, which waits for nothing.
  virtual void onPoolBypassed() {}
  /// The calling thread uses memory on the CPU now, as MPI does with its buffers.
  virtual void onHostUse(const char* /*name*/, const UsedRange& /*range*/) {}
  /// Memory may be written in a way that is not told: by another process, or through an address that a routine read.
  virtual void onUnseenWrite(DeviceAddress /*address*/, uint64_t /*bytes*/) {}
  /// In the handler of a fault: host code has touched a device pointer or a
  /// protected page of the host's view. Gives whether the instruction may be tried again.
  virtual bool onHostFault(DeviceAddress /*address*/, const os::Fault& /*fault*/) { return false; }

  virtual std::unique_ptr<LaunchObserver> onLaunch(Queue& /*queue*/, const ObservedLaunch& /*launch*/) { return {}; }
  /// Addresses are the CPU's: see Memory::findLocated.
  virtual std::unique_ptr<WorkObserver> onCopy(Queue& /*queue*/, const Copy& /*copy*/) { return {}; }
  virtual std::unique_ptr<WorkObserver> onFill(Queue& /*queue*/, const Fill& /*fill*/) { return {}; }
  /// A library's routine, such as "cublasSgemm".
  virtual std::unique_ptr<WorkObserver> onRoutine(Queue& /*queue*/, const char* /*name*/,
                                                  std::span<const UsedRange> /*ranges*/) {
    return {};
  }
  virtual std::unique_ptr<WorkObserver> onOperator(Queue& /*queue*/, const Operator& /*described*/) { return {}; }
  /// A host function of the program's. Both calls of its observer come on the thread that runs it.
  virtual std::unique_ptr<WorkObserver> onCallback(Queue& /*queue*/) { return {}; }

  virtual void onStreamCreate(Stream& /*stream*/) {}
  /// What this gives stays with that record of the event, and comes back as `mark` below.
  virtual std::shared_ptr<void> onRecord(Stream& /*stream*/) { return {}; }
  virtual void onStreamWait(Stream& /*stream*/, const std::shared_ptr<void>& /*mark*/) {}
  /// The stream waits for something other than an event, such as a word in memory.
  virtual void onOpaqueWait(Stream& /*stream*/) {}
  /// Around the work of a graph that has branches, which the stream runs one after another. What is queued after
  /// `onGraphNode` is that node's, and follows only the nodes in `after`. Graphs may nest.
  virtual void onGraphStart(Stream& /*stream*/) {}
  virtual void onGraphNode(Stream& /*stream*/, size_t /*node*/, std::span<const size_t> /*after*/) {}
  virtual void onGraphEnd(Stream& /*stream*/) {}

  /// The calling host thread has learnt, by waiting or by asking, that work is done.
  virtual void onEventDone(const std::shared_ptr<void>& /*mark*/) {}
  virtual void onStreamDone(Stream& /*stream*/) {}
  virtual void onDeviceDone(Device& /*device*/) {}

  /// The process ends by `exit` or by returning from main. Work may still be running.
  virtual void onExit() {}
};

/// The process's observer, or null.
Observer* observer();
inline Observer::Needs observerNeeds() { return observer() != nullptr ? observer()->needs() : Observer::Needs(); }
/// Call it before Platform::get, or while no device has work. The observer is never destroyed, even once another or
/// null has taken its place. Modules that are loaded keep their image.
void installObserver(std::unique_ptr<Observer> observer);

}  // namespace heddle::device
