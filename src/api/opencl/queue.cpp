#include "api/opencl/queue.h"

#include <set>

namespace heddle::opencl {
namespace {

struct QueuesThatHold {
  std::mutex mutex;
  std::set<Shared<Queue>> queues;
};

Result<std::vector<Shared<Event>>> waitList(const Context& context, const Dependencies& dependencies) {
  if ((dependencies.count == 0) != (dependencies.events == nullptr)) {
    return failure(CL_INVALID_EVENT_WAIT_LIST, "the wait list must be null if, and only if, its length is 0");
  }
  std::vector<Shared<Event>> events;
  for (cl_uint at = 0; at < dependencies.count; ++at) {
    Result<Shared<Event>> event = Event::findIn(context, dependencies.events[at]);
    if (!event && codeOf(event.error()) == CL_INVALID_EVENT)
      return failure(CL_INVALID_EVENT_WAIT_LIST, event.error().message);
    HEDDLE_TRY(event);
    events.push_back(std::move(*event));
  }
  return events;
}

}  // namespace

Result<Shared<Queue>> Queue::create(Shared<Context> context, Device& device, cl_command_queue_properties flags) {
  auto queue = std::make_shared<Queue>(std::move(context), device, flags);
  HEDDLE_TRY(device.run([&] { return DRIVER(cuStreamCreate, &queue->stream_, CU_STREAM_NON_BLOCKING); }));
  return queue;
}

Queue::~Queue() {
  if (stream_ != nullptr) HEDDLE_DRIVER_FUNCTION(cuStreamDestroy_v2)(stream_);
}

Status Queue::enqueue(cl_command_type type, const Dependencies& dependencies, Work work, bool blocks) {
  HEDDLE_LET(waits, waitList(context(), dependencies));
  Command command{std::move(work), std::move(waits)};
  if ((flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    command.followsAll = (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && command.waits.empty();
    command.precedesAll = type == CL_COMMAND_BARRIER;
  }

  std::unique_lock lock(mutex_);
  const bool isHeld = !mayIssue(command, held_.end());
  const bool isDoomed = !isHeld && std::ranges::any_of(command.waits, &Event::wasCancelled);
  Shared<Event> event;
  if (isHeld || isDoomed || dependencies.result != nullptr) {
    command.event = event = std::make_shared<Event>(context().share(), share(), type);
  }
  if (isHeld) {
    held_.push_back(std::move(command));
    auto& holding = immortal<QueuesThatHold>();
    const std::scoped_lock listLock(holding.mutex);
    holding.queues.insert(share());
  } else {
    HEDDLE_TRY(issue(command));
  }
  lock.unlock();

  if (isHeld) issueHeldCommands();  // Another thread may just have set the event.
  if (blocks) HEDDLE_TRY(event != nullptr ? event->wait() : DRIVER(cuStreamSynchronize, stream_));
  if (dependencies.result != nullptr) *dependencies.result = event->handOut();
  return {};
}

bool Queue::mayIssue(const Command& command, std::list<Command>::const_iterator place) const {
  if (place != held_.begin() && command.followsAll) return false;
  return std::ranges::none_of(held_.begin(), place, &Command::precedesAll) &&
         std::ranges::all_of(command.waits, &Event::isSettled);
}

Status Queue::issue(const Command& command) {
  if (std::ranges::any_of(command.waits, &Event::wasCancelled)) {
    command.event->setEnded(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return {};
  }
  return device_.run([&]() -> Status {
    for (const Shared<Event>& event : command.waits) {
      if (event->mark() == nullptr || event->queue() == this) continue;
      HEDDLE_TRY(DRIVER(cuStreamWaitEvent, stream_, event->mark()->get(), 0));
    }
    if (command.event == nullptr) return command.work ? command.work(stream_) : Status();

    const auto span = std::make_shared<Timeline::Span>(Timeline::Span{.submitted = hostTime()});
    if (isProfiled()) {
      HEDDLE_LET(before, Mark::record(stream_, true));
      span->before = before;
    }
    if (command.work) HEDDLE_TRY(command.work(stream_));
    HEDDLE_LET(after, Mark::record(stream_, isProfiled()));
    span->after = after;
    if (isProfiled()) timeline_.add(span);
    command.event->setIssued(span);
    return {};
  });
}

bool Queue::issueHeld() {
  std::list<Command> issued;  // They may hold the last references to objects, whose callbacks must find no lock taken.
  const std::scoped_lock lock(mutex_);
  for (auto at = held_.begin(); at != held_.end();) {
    const auto command = at++;
    if (!mayIssue(*command, command)) {
      if (command->precedesAll) break;
      continue;
    }
    if (const Status status = issue(*command); !status) command->event->setEnded(codeOf(status.error()));
    issued.splice(issued.end(), held_, command);
  }
  if (held_.empty()) {
    auto& holding = immortal<QueuesThatHold>();
    const std::scoped_lock listLock(holding.mutex);
    holding.queues.erase(share());
    nothingHeld_.notify_all();
  }
  return !issued.empty();
}

void Queue::issueHeldCommands() {
  auto& holding = immortal<QueuesThatHold>();
  for (bool progressed = true; progressed;) {
    std::unique_lock lock(holding.mutex);
    const std::set<Shared<Queue>> queues = holding.queues;
    lock.unlock();
    progressed = false;
    for (const Shared<Queue>& queue : queues) progressed |= queue->issueHeld();
  }
}

Status Queue::finish() {
  {
    std::unique_lock lock(mutex_);
    nothingHeld_.wait(lock, [&] { return held_.empty(); });
  }
  return DRIVER(cuStreamSynchronize, stream_);
}

}  // namespace heddle::opencl
