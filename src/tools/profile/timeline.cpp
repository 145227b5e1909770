#include "tools/profile/timeline.h"

#include <algorithm>

namespace heddle::profile {

using findings::Work;

std::shared_ptr<Timeline::Job> Timeline::queue(const StreamName& stream, findings::Span span) {
  auto job = std::make_shared<Job>(std::move(span));
  add({job, [this, stream, job = job.get()] { place(stream, *job); }});
  return job;
}

Timeline::Mark Timeline::record(const StreamName& stream) {
  Mark mark = std::make_shared<double>();
  add({nullptr, [this, stream, mark] { occupy(stream, *mark = readyTime(stream)); }});
  return mark;
}

void Timeline::makeWait(const StreamName& stream, Mark mark) {
  add({nullptr, [this, stream, mark = std::move(mark)] { occupy(stream, std::max(*mark, readyTime(stream))); }});
}

void Timeline::hostWaits(Mark mark) {
  add({nullptr, [this, mark = std::move(mark)] { host_ = std::max(host_, *mark); }});
}

void Timeline::hostWaitsFor(uint32_t device) {
  add({nullptr, [this, device] { host_ = std::max(host_, gpus_[device].allFreeAt); }});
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

double Timeline::readyTime(const StreamName& stream) {
  Gpu& gpu = gpus_[stream.device];
  const double others = stream.isDefault ? gpu.blockingFreeAt : stream.isBlocking ? gpu.defaultFreeAt : 0;
  return std::max({host_, others, gpu.streams[stream.identity].freeAt});
}

void Timeline::occupy(const StreamName& stream, double until) {
  Gpu& gpu = gpus_[stream.device];
  gpu.streams[stream.identity].freeAt = until;
  gpu.allFreeAt = std::max(gpu.allFreeAt, until);
  if (stream.isDefault) gpu.defaultFreeAt = until;
  if (stream.isBlocking) gpu.blockingFreeAt = std::max(gpu.blockingFreeAt, until);
}

void Timeline::place(const StreamName& stream, Job& job) {
  findings::Span& span = job.span;
  Gpu& gpu = gpus_[stream.device];
  uint32_t& number = gpu.streams[stream.identity].number;
  if (number == 0 && !stream.isDefault) number = ++gpu.numberedStreams;
  double& engine = gpu.engineFreeAt[span.work == Work::ToDevice ? 1 : span.work == Work::ToHost ? 2 : 0];
  host_ += timing_.queueMicroseconds;
  span.device = stream.device;
  span.stream = number;
  span.start = std::max(readyTime(stream), engine);
  engine = span.start + job.share * span.time;
  occupy(stream, span.start + span.time);
  // The driver copies pageable memory through buffers of its own, on the calling thread.
  if (span.isPageable) host_ = span.start + span.time;
  emit_(span);
}

}  // namespace heddle::profile
