// The state of one command, or a user event.
#pragma once

#include <condition_variable>
#include <optional>

#include "api/opencl/context.h"
#include "api/opencl/timeline.h"

namespace heddle::opencl {

class Queue;

class Event : public InContext<Event, cl_event, CL_INVALID_EVENT> {
 public:
  static constexpr const char* kNoun = "event";

  struct Callback {
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* data;
    cl_int status;
  };

  /// A user event has no queue.
  Event(Shared<Context> context, Shared<Queue> queue, cl_command_type type);

  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }

  /// Its command is in the stream, and ends at `span->after`.
  void setIssued(Shared<Timeline::Span> span);
  /// It has ended without reaching a stream. False if it had done so already.
  bool setEnded(cl_int status);

  /// Whether one of the two above has happened, so that a command which waits for it can be issued.
  bool isSettled() const;
  /// Of a settled event: where in its stream it ends, if it reached one.
  const Mark* mark() const { return span_ != nullptr ? span_->after.get() : nullptr; }
  bool wasCancelled() const { return ended_.value_or(CL_COMPLETE) < 0; }

  cl_int status() const;
  Status wait() const;
  void addCallback(const Callback& callback);
  Result<cl_ulong> time(cl_profiling_info which) const;

 private:
  void deliver(const Callback& callback);
  void announce(std::unique_lock<std::mutex> lock);

  Shared<Queue> queue_;
  cl_command_type type_;
  cl_ulong queuedAt_ = hostTime();

  mutable std::mutex mutex_;
  mutable std::condition_variable settled_;
  Shared<Timeline::Span> span_;
  std::optional<cl_int> ended_;
  std::vector<Callback> callbacks_;
};

}  // namespace heddle::opencl
