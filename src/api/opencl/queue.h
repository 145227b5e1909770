// A command queue is a stream. A command goes into it at once, unless it depends on a user event that is not set yet:
// the driver has no such thing, so those commands are held here.
#pragma once

#include <functional>
#include <list>

#include "api/opencl/event.h"

namespace heddle::opencl {

/// The last three arguments of each clEnqueue function.
struct Dependencies {
  cl_uint count = 0;
  const cl_event* events = nullptr;
  cl_event* result = nullptr;
};

/// Puts a command's work in the stream, whose context is current. It may run after the call that made it has returned.
using Work = std::function<Status(CUstream)>;

class Queue : public InContext<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr const char* kNoun = "command queue";

  static Result<Shared<Queue>> create(Shared<Context> context, Device& device, cl_command_queue_properties flags);
  Queue(Shared<Context> context, Device& device, cl_command_queue_properties flags)
      : InContext(std::move(context)), device_(device), flags_(flags) {}
  ~Queue() override;

  Device& device() const { return device_; }
  cl_command_queue_properties flags() const { return flags_; }
  bool isProfiled() const { return (flags_ & CL_QUEUE_PROFILING_ENABLE) != 0; }
  Timeline& timeline() { return timeline_; }

  /// `work` may be empty. `blocks` makes it wait for the command's end.
  Status enqueue(cl_command_type type, const Dependencies& dependencies, Work work, bool blocks = false);
  Status finish();

  /// Issues, in all queues, the held commands that no longer depend on an unset user event.
  static void issueHeldCommands();

  /// As given to clCreateCommandQueueWithProperties.
  std::vector<cl_queue_properties> properties;

 private:
  struct Command {
    Work work;
    std::vector<Shared<Event>> waits;
    Shared<Event> event;
    bool followsAll = true;
    bool precedesAll = true;
  };

  bool mayIssue(const Command& command, std::list<Command>::const_iterator place) const;
  Status issue(const Command& command);
  bool issueHeld();

  Device& device_;
  cl_command_queue_properties flags_;
  CUstream stream_ = nullptr;
  Timeline timeline_;

  std::mutex mutex_;
  std::condition_variable nothingHeld_;
  std::list<Command> held_;
};

}  // namespace heddle::opencl
