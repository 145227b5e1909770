#include "api/driver/queue/event.h"

#include <chrono>
#include <cstring>
#include <thread>

#include "api/driver/graph/capture.h"
#include "os/memory.h"
#include "os/this_process.h"

namespace heddle::driver {

/// How many records of an event have been queued and reached, in a page that processes share.
class SharedCounters {
 public:
  struct Page {
    std::atomic<uint64_t> queued, reached;
  };
  /// What another process needs to find the page.
  struct Name {
    uint64_t inode;
    int32_t process, file;
  };

  SharedCounters(int file, Page* page) : file_(file), page_(page) {}
  SharedCounters(const SharedCounters&) = delete;
  ~SharedCounters() {
    os::unmap(page_, sizeof(Page));
    os::closeFile(file_);
  }

  static Result<std::shared_ptr<SharedCounters>> create() {
    const int file = os::createMemoryFile("heddle-event", sizeof(Page));
    return map(file, file >= 0, failure(CUDA_ERROR_OPERATING_SYSTEM, "the system has no shared memory for the event"));
  }

  static Result<std::shared_ptr<SharedCounters>> open(const Name& name) {
    const int file = os::openFileOfProcess(name.process, name.file);
    return map(file, file >= 0 && inodeOf(file) == name.inode,
               failure(CUDA_ERROR_INVALID_HANDLE, "the handle names no event of a running process"));
  }

  Name name() const { return {inodeOf(file_), os::processId(), file_}; }
  uint64_t queued() const { return page_->queued; }
  uint64_t queueOne() const { return ++page_->queued; }
  bool hasReached(uint64_t record) const { return page_->reached >= record; }
  void reach(uint64_t record) const {
    uint64_t seen = page_->reached;
    while (seen < record && !page_->reached.compare_exchange_weak(seen, record)) {
    }
  }

 private:
  static uint64_t inodeOf(int file) { return os::describe(file).value_or(os::OpenFile()).identity; }

  static Result<std::shared_ptr<SharedCounters>> map(int file, bool isSound, Error otherwise) {
    void* page = isSound ? os::mapFile(file, 0, sizeof(Page)) : nullptr;
    if (page != nullptr) return std::make_shared<SharedCounters>(file, static_cast<Page*>(page));
    os::closeFile(file);
    return otherwise;
  }

  int file_;
  Page* page_;
};

Event::Event(Context& context, unsigned flags, std::shared_ptr<SharedCounters> shared)
    : Handled(&context), flags_(flags), device_(context.sharedDevice()), shared_(std::move(shared)) {}

Result<Event*> Event::createWithFlags(Context& context, unsigned flags) {
  HEDDLE_TRY(checkFlags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS));
  if ((flags & CU_EVENT_INTERPROCESS) == 0) return &create(context, flags);
  if ((flags & CU_EVENT_DISABLE_TIMING) == 0) return invalidValue("an event between processes must disable timing");
  HEDDLE_LET(shared, SharedCounters::create());
  return &create(context, flags, shared);
}

Result<Event*> Event::open(Context& context, const CUipcEventHandle& handle) {
  SharedCounters::Name name{};
  std::memcpy(&name, &handle, sizeof name);
  if (name.process == os::processId()) return failure(CUDA_ERROR_INVALID_CONTEXT, "the event is this process's own");
  HEDDLE_LET(shared, SharedCounters::open(name));
  return &create(context, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING, shared);
}

Result<CUipcEventHandle> Event::exportHandle() const {
  if (!shared_) return failure(CUDA_ERROR_INVALID_HANDLE, "the event was created without the interprocess flag");
  const SharedCounters::Name name = shared_->name();
  CUipcEventHandle handle{};
  std::memcpy(&handle, &name, sizeof name);
  return handle;
}

void Event::record(device::Stream& stream) {
  isCaptured_.store(false, std::memory_order_release);
  // A callback, since those run even after a fault, and other processes must not wait for ever.
  if (shared_)
    stream.callBack([shared = shared_, record = shared_->queueOne()](const Status&) { shared->reach(record); });
  stream.record(event_);
}

void Event::holdBack(device::Stream& stream) const {
  stream.wait(event_);
  if (shared_) stream.waitUntil([shared = shared_, record = shared_->queued()] { return shared->hasReached(record); });
}

Status Event::checkUsable() const {
  HEDDLE_TRY(owner()->checkUsable());
  return isCaptured() ? Status(refuseCapturedEvent(*this)) : Status();
}

Status Event::synchronize() const {
  HEDDLE_TRY(checkUsable());
  HEDDLE_TRY(checkUnsafeCall());
  HEDDLE_TRY(event_.synchronize());
  if (!shared_) return {};
  for (const uint64_t record = shared_->queued(); !shared_->hasReached(record);) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return {};
}

Result<bool> Event::query() const {
  HEDDLE_TRY(checkUsable());
  HEDDLE_TRY(checkUnsafeCall());
  HEDDLE_LET(isReached, event_.query());
  return isReached && (!shared_ || shared_->hasReached(shared_->queued()));
}

Result<float> Event::millisecondsBetween(const Event& start, const Event& end) {
  HEDDLE_TRY(start.checkUsable());
  HEDDLE_TRY(end.checkUsable());
  if (((start.flags_ | end.flags_) & CU_EVENT_DISABLE_TIMING) != 0) {
    return failure(CUDA_ERROR_INVALID_HANDLE, "one of the events was created with timing disabled");
  }
  if (start.owner() != end.owner()) return failure(CUDA_ERROR_INVALID_HANDLE, "the events are of different contexts");
  return device::Event::millisecondsBetween(start.event_, end.event_);
}

void Event::setCapturePoint(CapturePoint point) {
  capturePoint_ = std::move(point);
  isCaptured_.store(true, std::memory_order_release);
}

}  // namespace heddle::driver
