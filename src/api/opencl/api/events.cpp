// Events.
#include "api/opencl/enter.h"
#include "api/opencl/queue.h"

namespace heddle::opencl {
extern "C" {

cl_event clCreateUserEvent(cl_context handle, cl_int* code) {
  return create<cl_event>(code, [&]() -> Result<cl_event> {
    HEDDLE_LET(context, Context::find(handle));
    return std::make_shared<Event>(context, nullptr, CL_COMMAND_USER)->handOut();
  });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    if (event->type() != CL_COMMAND_USER) return failure(CL_INVALID_EVENT, "the event is not a user event");
    if (status > CL_COMPLETE) return invalidValue("the status must be CL_COMPLETE, or negative");
    if (!event->setEnded(status)) return failure(CL_INVALID_OPERATION, "the status has been set already");
    Queue::issueHeldCommands();
    return {};
  });
}

cl_int clRetainEvent(cl_event event) {
  return enter([&] { return Event::retainHandle(event); });
}

cl_int clReleaseEvent(cl_event event) {
  return enter([&] { return Event::releaseHandle(event); });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return enter([&]() -> Status {
    if (count == 0 || handles == nullptr) return invalidValue("the list of events is empty");
    HEDDLE_LET(first, Event::find(handles[0]));
    std::vector<Shared<Event>> events;
    for (cl_uint at = 0; at < count; ++at) {
      HEDDLE_LET(event, Event::findIn(first->context(), handles[at]));
      events.push_back(event);
    }
    Status outcome;
    for (const Shared<Event>& event : events) {
      const Status status = event->wait();
      if (!status) outcome = failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status.error().message);
    }
    return outcome;
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE:
        return answer.as<cl_command_queue>(event->queue() != nullptr ? event->queue()->handle() : nullptr);
      case CL_EVENT_CONTEXT:
        return answer.as<cl_context>(event->context().handle());
      case CL_EVENT_COMMAND_TYPE:
        return answer.as<cl_command_type>(event->type());
      case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer.as<cl_int>(event->status());
      case CL_EVENT_REFERENCE_COUNT:
        return answer.as<cl_uint>(event->references());
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    HEDDLE_LET(time, event->time(name));
    return Answer(room, value, size).as<cl_ulong>(time);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void(CL_CALLBACK* function)(cl_event, cl_int, void*),
                          void* data) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    if (function == nullptr) return invalidValue("the callback is null");
    if (status < CL_COMPLETE || status > CL_SUBMITTED)
      return invalidValue("a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    event->addCallback({function, data, status});
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::opencl
