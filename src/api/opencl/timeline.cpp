#include "api/opencl/timeline.h"

#include <algorithm>
#include <chrono>

namespace heddle::opencl {
namespace {

constexpr size_t kMostUnmeasured = 64;

Result<cl_ulong> nanosecondsBetween(const Mark& first, const Mark& last) {
  float milliseconds = 0;
  // Drivers before CUDA 12.8 have only the first version.
  static auto* const elapsed = reinterpret_cast<decltype(&cuEventElapsedTime_v2)>(
      client::findFunction("cuEventElapsedTime", client::DefaultStream::Legacy));
  HEDDLE_TRY(checkDriver(elapsed(&milliseconds, first.get(), last.get())));
  return static_cast<cl_ulong>(std::max(0.0, milliseconds * 1e6));
}

}  // namespace

cl_ulong hostTime() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

Result<Shared<Mark>> Mark::record(CUstream stream, bool isTimed) {
  auto mark = std::make_shared<Mark>();
  HEDDLE_TRY(DRIVER(cuEventCreate, &mark->event_, isTimed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
  HEDDLE_TRY(DRIVER(cuEventRecord, mark->event_, stream));
  return mark;
}

Mark::~Mark() {
  if (event_ != nullptr) HEDDLE_DRIVER_FUNCTION(cuEventDestroy_v2)(event_);
}

void Timeline::add(Shared<Span> span) {
  const std::scoped_lock lock(mutex_);
  unmeasured_.push_back(std::move(span));
  // Programs need never ask for a time, and the marks would pile up.
  while (unmeasured_.size() > kMostUnmeasured &&
         HEDDLE_DRIVER_FUNCTION(cuEventQuery)(unmeasured_.front()->after->get()) == CUDA_SUCCESS && measureOldest()) {
  }
}

Status Timeline::measure(const Span& span) {
  const std::scoped_lock lock(mutex_);
  while (span.end == 0) HEDDLE_TRY(measureOldest());
  return {};
}

Status Timeline::measureOldest() {
  Span& span = *unmeasured_.front();
  span.start = span.submitted;
  if (latest_ != nullptr) {
    HEDDLE_LET(gap, nanosecondsBetween(*latest_->after, *span.before));
    span.start = std::max(span.start, latest_->end + gap);
  }
  HEDDLE_LET(length, nanosecondsBetween(*span.before, *span.after));
  span.end = span.start + length;
  latest_ = std::move(unmeasured_.front());
  unmeasured_.pop_front();
  return {};
}

}  // namespace heddle::opencl
