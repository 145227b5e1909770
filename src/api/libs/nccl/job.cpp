#include "api/libs/nccl/job.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "api/libs/common/entry.h"

namespace heddle::libs::nccl {
namespace {

/// MPI counts in an int.
constexpr size_t kLargestMessage = size_t{1} << 30;

thread_local int groupDepth = 0;
thread_local std::vector<Job> groupedJobs;

void addMessages(Job& job, Message message) {
  for (std::span rest = message.data; !rest.empty(); rest = rest.subspan(message.data.size())) {
    message.data = rest.first(std::min(rest.size(), kLargestMessage));
    job.messages.push_back(message);
  }
}

Status drain(CUstream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  HEDDLE_TRY(HEDDLE_DRIVER(cuStreamIsCapturing, stream, &capture));
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return notSupported("on the CPU device, capturing NCCL in a graph");
  return HEDDLE_DRIVER(cuStreamSynchronize, stream);
}

Status awaitStream(const Job& job) {
  if (!job.stream) return {};
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPushCurrent_v2, job.comm.context));
  Status status = drain(*job.stream);
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPopCurrent_v2, nullptr));
  for (const HeddleRange& range : job.uses) client::extension()->useOnHost(job.name, &range);
  return status;
}

/// Gives whether all is done. After a failure the rest goes on, because MPI may still be using its buffers.
bool pollJobs(std::vector<Job>& jobs, Status& status) {
  const std::lock_guard lock(cliqueMutex());
  bool isDone = true;
  for (Job& job : jobs) {
    const Result<bool> hasMembers = job.comm.clique->pollMembers();
    if (!hasMembers) status = hasMembers.error();
    isDone &= !hasMembers || *hasMembers;
    for (Message& message : job.messages) {
      if (Status polled = job.comm.clique->poll(message); !polled) status = polled;
      isDone &= message.isDone;
    }
  }
  return isDone;
}

Status exchangeMessages(std::vector<Job>& jobs) {
  Status status;
  {
    const std::lock_guard lock(cliqueMutex());
    for (Job& job : jobs) {
      for (Message& message : job.messages) {
        message.isDone = false;  // A graph runs a job many times.
        if (Status posted = job.comm.clique->post(message); !posted) status = posted;
      }
    }
  }
  constexpr int kEagerPolls = 1000;
  for (int polls = 0; !pollJobs(jobs, status); polls = std::min(polls + 1, kEagerPolls)) {
    if (polls < kEagerPolls) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  return status;
}

CUresult runQueuedJobs(void* data, void* const* /*memory*/) {
  auto& jobs = *static_cast<std::vector<Job>*>(data);
  if (const Status status = exchangeMessages(jobs); !status) {
    std::fprintf(stderr, "heddle: %s: %s\n", jobs[0].name, status.error().message.c_str());
    return CUDA_ERROR_LAUNCH_FAILED;
  }
  for (Job& job : jobs) {
    if (job.finish) (void)job.finish(job);  // A reduction cannot fail.
  }
  return CUDA_SUCCESS;
}

/// The jobs have one stream.
Status queueJobs(std::vector<Job> jobs) {
  std::vector<HeddleRange> ranges;
  for (const Job& job : jobs) ranges.insert(ranges.end(), job.uses.begin(), job.uses.end());
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPushCurrent_v2, jobs[0].comm.context));
  CUstream stream = jobs[0].stream.value_or(nullptr);
  const HeddleHostTask task = {.name = jobs[0].name,
                               .ranges = ranges.data(),
                               .rangeCount = ranges.size(),
                               .run = runQueuedJobs,
                               .release = [](void* data) { delete static_cast<std::vector<Job>*>(data); },
                               .data = new std::vector<Job>(std::move(jobs))};
  Status status = client::explain(client::extension()->launchWaitingTask(stream, &task));
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPopCurrent_v2, nullptr));
  return status;
}

/// Those that use the mailbox go into their streams. Gives the others.
Result<std::vector<Job>> queueMailedJobs(std::vector<Job> jobs) {
  std::map<std::pair<CUcontext, CUstream>, std::vector<Job>> queued;
  std::vector<Job> others;
  for (Job& job : jobs) {
    const std::lock_guard lock(cliqueMutex());
    for (Message& message : job.messages) job.comm.clique->number(message);
    const bool isQueued = job.stream && job.comm.clique->usesMailbox();
    (isQueued ? queued[{job.comm.context, *job.stream}] : others).push_back(std::move(job));
  }
  for (auto& [stream, ofStream] : queued) HEDDLE_TRY(queueJobs(std::move(ofStream)));
  return others;
}

Status runJobs(std::vector<Job> all) {
  HEDDLE_LET(jobs, queueMailedJobs(std::move(all)));
  for (const Job& job : jobs) HEDDLE_TRY(awaitStream(job));
  Status status = exchangeMessages(jobs);
  HEDDLE_TRY(status);
  ++groupDepth;
  for (Job& job : jobs) {
    if (status && job.finish) status = job.finish(job);
  }
  const Status sequel = endGroup();
  return status ? sequel : status;
}

}  // namespace

std::mutex& cliqueMutex() {
  static constinit std::mutex mutex;
  return mutex;
}

Result<std::span<std::byte>> Job::use(const void* address, size_t bytes, unsigned access) {
  if (bytes == 0) return std::span<std::byte>();
  uses.push_back({reinterpret_cast<CUdeviceptr>(address), bytes, access});
  auto* place = static_cast<std::byte*>(client::extension()->hostAddress(uses.back().address, bytes));
  if (place != nullptr) return std::span(place, bytes);
  return invalidValue(std::string("the buffer to ") + (access == HEDDLE_RANGE_READ ? "send" : "receive") + " is not " +
                      std::to_string(bytes) + " bytes of memory that the device can reach");
}

void Job::send(int to, std::span<std::byte> data) { addMessages(*this, {comm.rank, to, channel, data, false}); }

void Job::receive(int from, std::span<std::byte> data) { addMessages(*this, {from, comm.rank, channel, data, true}); }

Status submit(Job job) {
  job.name = currentCall();
  ++groupDepth;
  groupedJobs.push_back(std::move(job));
  return endGroup();
}

Status startGroup() {
  ++groupDepth;
  return {};
}

Status endGroup() {
  if (groupDepth == 0) return invalidUsage("no group has been started");
  if (--groupDepth > 0 || groupedJobs.empty()) return {};
  return runJobs(std::exchange(groupedJobs, {}));
}

}  // namespace heddle::libs::nccl
