#include "tools/profile/timeline.h"

#include <algorithm>

#include "tools/profile/host_costs.h"

namespace heddle::profile {

using findings::Work;

std::shared_ptr<Timeline::Job> Timeline::queue(const StreamName& stream, findings::Span span) {
  auto job = std::make_shared<Job>(std::move(span));
  if (job->span.work == Work::ToDevice) job->engine = Engine::ToDevice;
  if (job->span.work == Work::ToHost) job->engine = Engine::ToHost;
  add({job, [this, stream, job = job.get()] { place(stream, *job); }});
  return job;
}

Timeline::Mark Timeline::record(const StreamName& stream) {
  Mark mark = std::make_shared<std::optional<double>>();
  add({nullptr, [this, stream, mark] {
         occupy(stream, mark->emplace(std::max(host_, freeTime(stream))));
         host_ += costs::kRecord;
       }});
  return mark;
}

void Timeline::makeWait(const StreamName& stream, Mark mark) {
  add({nullptr, [this, stream, mark = std::move(mark)] { occupy(stream, std::max(**mark, freeTime(stream))); }});
}

void Timeline::hostReaches(double time) {
  if (!calls_.empty()) return add({nullptr, [this, time] { host_ = std::max(host_, time); }});
  host_ = std::max(host_, time);
}

void Timeline::hostQueues() {
  add({nullptr, [this] { host_ += timing_.queueMicroseconds - costs::kArrival; }});
}

void Timeline::wakeAfter(double end) { host_ = std::max(host_ + costs::kAsking, end + costs::kWaking); }

void Timeline::hostWaits(Mark mark) {
  add({nullptr, [this, mark = std::move(mark)] { wakeAfter(**mark); }});
}

void Timeline::hostWaitsFor(const StreamName& stream) {
  add({nullptr, [this, stream] { wakeAfter(freeTime(stream)); }});
}

void Timeline::hostWaitsFor(uint32_t device) {
  add({nullptr, [this, device] { wakeAfter(gpus_[device].allFreeAt); }});
}

void Timeline::add(Call call) {
  calls_.push_back(std::move(call));
  advance();
}

void Timeline::advance() {
  for (; !calls_.empty(); calls_.pop_front()) {
    const std::shared_ptr<Job>& job = calls_.front().job;
    if (job != nullptr && job->isDropped) continue;
    if (job != nullptr && !job->isKnown) return;
    calls_.front().place();
  }
}

void Timeline::finish() {
  for (const Call& call : calls_) {
    if (call.job != nullptr && !call.job->isKnown) call.job->isDropped = true;
  }
  advance();
}

double Timeline::freeTime(const StreamName& stream) {
  Gpu& gpu = gpus_[stream.device];
  const double others = stream.isDefault ? gpu.blockingFreeAt : stream.isBlocking ? gpu.defaultFreeAt : 0;
  return std::max(others, gpu.streams[stream.identity].freeAt);
}

void Timeline::occupy(const StreamName& stream, double until) {
  Gpu& gpu = gpus_[stream.device];
  gpu.streams[stream.identity].freeAt = until;
  gpu.allFreeAt = std::max(gpu.allFreeAt, until);
  if (stream.isDefault) gpu.defaultFreeAt = until;
  if (stream.isBlocking) gpu.blockingFreeAt = std::max(gpu.blockingFreeAt, until);
}

void Timeline::place(const StreamName& stream, Job& job) {
  if (job.migration.subject != 0) placeSpan(stream, job.migration, Engine::Compute, 1);
  placeSpan(stream, job.span, job.engine, job.share);
  if (!job.isInGraph) host_ += timing_.queueMicroseconds;
  // The driver copies pageable memory through buffers of its own, on the calling thread.
  if (job.span.isPageable) host_ = std::max(host_, job.span.start + job.span.time);
}

void Timeline::placeSpan(const StreamName& stream, findings::Span& span, Engine kind, double share) {
  Gpu& gpu = gpus_[stream.device];
  uint32_t& number = gpu.streams[stream.identity].number;
  if (number == 0 && !stream.isDefault) number = ++gpu.numberedStreams;
  Busy& engine = gpu.engines[kind];

  span.device = stream.device;
  span.stream = number;
  span.start = std::max({host_ + costs::kArrival, freeTime(stream), engine.until});
  if (kind != Engine::Compute) {
    const Busy& other = gpu.engines[kind == Engine::ToHost ? Engine::ToDevice : Engine::ToHost];
    const double shared = std::min(span.start + span.time, other.until) - std::max(span.start, other.since);
    span.time += costs::kDuplexDelay * std::max(shared, 0.0);
  }
  if (span.start > engine.until) engine.since = span.start;
  engine.until = span.start + share * span.time;
  occupy(stream, span.start + span.time);
  emit_(span);
}

}  // namespace heddle::profile
