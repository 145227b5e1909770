#include "api/opencl/event.h"

#include <functional>
#include <thread>

#include "api/opencl/queue.h"

namespace heddle::opencl {
namespace {

/// Callbacks may enqueue commands, which the driver's own host functions may not. So they have a thread of their own.
class CallbackThread {
 public:
  CallbackThread() {
    std::thread([this] {
      while (true) next()();
    }).detach();
  }

  void post(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    posted_.notify_one();
  }

 private:
  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !jobs_.empty(); });
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace

Event::Event(Shared<Context> context, Shared<Queue> queue, cl_command_type type)
    : InContext(std::move(context)), queue_(std::move(queue)), type_(type) {}

void Event::setIssued(Shared<Timeline::Span> span) {
  std::unique_lock lock(mutex_);
  span_ = std::move(span);
  announce(std::move(lock));
}

bool Event::setEnded(cl_int status) {
  std::unique_lock lock(mutex_);
  if (ended_) return false;
  ended_ = status;
  announce(std::move(lock));
  return true;
}

void Event::announce(std::unique_lock<std::mutex> lock) {
  const std::vector<Callback> callbacks = std::move(callbacks_);
  lock.unlock();
  settled_.notify_all();
  for (const Callback& callback : callbacks) deliver(callback);
}

bool Event::isSettled() const {
  const std::scoped_lock lock(mutex_);
  return span_ != nullptr || ended_;
}

cl_int Event::status() const {
  if (!isSettled()) return queue_ != nullptr ? CL_QUEUED : CL_SUBMITTED;
  if (ended_) return *ended_;
  const CUresult result = HEDDLE_DRIVER_FUNCTION(cuEventQuery)(mark()->get());
  if (result == CUDA_ERROR_NOT_READY) return CL_SUBMITTED;
  return checkDriver(result) ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

Status Event::wait() const {
  {
    std::unique_lock lock(mutex_);
    settled_.wait(lock, [&] { return span_ != nullptr || ended_; });
  }
  if (wasCancelled()) return failure(*ended_, "the command, or an event that it waited for, failed");
  return ended_ ? Status() : DRIVER(cuEventSynchronize, mark()->get());
}

void Event::addCallback(const Callback& callback) {
  std::unique_lock lock(mutex_);
  const bool isDue = span_ != nullptr || ended_ || (queue_ == nullptr && callback.status == CL_SUBMITTED);
  if (!isDue) callbacks_.push_back(callback);
  lock.unlock();
  if (isDue) deliver(callback);
}

void Event::deliver(const Callback& callback) {
  const auto call = [event = share(), callback] {
    const Status outcome = callback.status == CL_SUBMITTED ? Status() : event->wait();
    callback.function(event->handle(), outcome ? callback.status : codeOf(outcome.error()), callback.data);
  };
  if (queue_ == nullptr) {
    call();
  } else {
    immortal<CallbackThread>().post(call);
  }
}

Result<cl_ulong> Event::time(cl_profiling_info which) const {
  if (which < CL_PROFILING_COMMAND_QUEUED || which > CL_PROFILING_COMMAND_COMPLETE) return unknownQuery(which);
  if (queue_ == nullptr || !queue_->isProfiled()) {
    return failure(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
  }
  if (status() != CL_COMPLETE) {
    return failure(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not ended; call clWaitForEvents first");
  }
  if (which == CL_PROFILING_COMMAND_QUEUED) return queuedAt_;
  if (which == CL_PROFILING_COMMAND_SUBMIT) return span_->submitted;
  HEDDLE_TRY(queue_->device().run([&] { return queue_->timeline().measure(*span_); }));
  return which == CL_PROFILING_COMMAND_START ? span_->start : span_->end;
}

}  // namespace heddle::opencl
