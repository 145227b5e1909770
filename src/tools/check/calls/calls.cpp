// An error that the program throws away is logged at once, in case it crashes next. If it later asks for the error, as
// with cudaGetLastError, the finding is withdrawn.
#include "tools/check/calls/calls.h"

#include "abi/result.h"
#include "tools/check/launch_check.h"

namespace heddle::check {
namespace {

// The runtime and the driver give these the same numbers.
constexpr int kInvalidValue = CUDA_ERROR_INVALID_VALUE, kUnloading = CUDA_ERROR_DEINITIALIZED,
              kNotReady = CUDA_ERROR_NOT_READY;

bool isSticky(int result) { return abi::isSticky(static_cast<CUresult>(result)); }

bool asksForError(std::string_view name) { return name == "cudaGetLastError" || name == "cudaPeekAtLastError"; }

}  // namespace

struct Calls::Thread {
  struct Ignored {
    int result;
    findings::Finding finding;
    size_t number = 0;  // In the log.
  };

  std::optional<device::ApiCall> call;
  std::optional<findings::HostCall> place;
  std::vector<BufferPointer> allocated, freed;
  std::optional<uint64_t> freeing;
  std::optional<device::CopyRequest> copying;
  std::optional<std::pair<const device::Function*, device::LaunchShape>> launching;

  /// What is to be logged if the program throws away what the last call gave.
  std::vector<Ignored> ifDiscarded;
  std::optional<size_t> badFree;
  /// Those that asking for the last error would still bring to light.
  std::vector<Ignored> logged;
};

Calls::Thread& Calls::thisThread() {
  // Static destructors make calls after those of the main thread's own objects have run.
  thread_local Thread* thread = nullptr;
  if (thread == nullptr) thread = new Thread();
  return *thread;
}

void Calls::start(const device::ApiCall& call) {
  Thread& thread = thisThread();
  thread.call = call;
  thread.ifDiscarded.clear();
  thread.badFree.reset();
}

findings::HostCall Calls::place() {
  Thread& thread = thisThread();
  if (!thread.call) return {};
  if (!thread.place) thread.place = findings::HostCall::capture(thread.call->name, thread.call->caller);
  return *thread.place;
}

void Calls::noteAllocated(BufferPointer buffer) {
  if (Thread& thread = thisThread(); thread.call) thread.allocated.push_back(std::move(buffer));
}

void Calls::noteFreed(BufferPointer buffer) {
  if (Thread& thread = thisThread(); thread.call) thread.freed.push_back(std::move(buffer));
}

void Calls::requestFree(device::DeviceAddress address) { thisThread().freeing = address.value(); }

bool Calls::isFreeing() { return thisThread().freeing.has_value(); }
void Calls::requestCopy(const device::CopyRequest& request) { thisThread().copying = request; }

void Calls::requestLaunch(const device::Function& function, const device::LaunchShape& shape) {
  thisThread().launching = {&function, shape};
}

void Calls::end(int result, const char* errorName, std::string_view explanation) {
  Thread& thread = thisThread();
  if (!thread.call) return;
  for (const auto& [buffers, field] : {std::pair(&thread.allocated, &findings::Object::allocated),
                                       std::pair(&thread.freed, &findings::Object::freed)}) {
    for (const BufferPointer& buffer : *buffers) {
      findings::HostCall here = place();
      const std::lock_guard lock(buffer->mutex);
      buffer->object.*field = std::move(here);
    }
    buffers->clear();
  }

  if (isSticky(result)) process_.hasStickyError = true;
  const std::string_view name = thread.call->name;
  if (result == 0 || result == kNotReady || result == kUnloading ||
      (process_.hasStickyError && process_.hasKernelError)) {
    // There is nothing to say, or a kernel's finding says it better.
  } else if (asksForError(name) ||
             (isSticky(result) && !thread.logged.empty() && thread.logged.back().result == result)) {
    withdrawSeen(result);
  } else if (thread.freeing && result == kInvalidValue) {
    reportBadFree(*thread.freeing);
  } else if (!thread.copying || !reportFreedEnd(*thread.copying)) {
    thread.ifDiscarded.push_back({result, explainFailure()});
    thread.ifDiscarded.back().finding.failure = {errorName, std::string(explanation)};
    // What nvcc makes of <<<>>>.
    if (name == "__cudaLaunchKernel") discardError();
  }
  thread.call.reset();
  thread.place.reset();
  thread.freeing.reset();
  thread.copying.reset();
  thread.launching.reset();
}

void Calls::withdrawSeen(int result) {
  Thread& thread = thisThread();
  for (Thread::Ignored& ignored : std::exchange(thread.logged, {})) {
    if (ignored.result != result) continue;
    process_.log.withdraw(ignored.number);
    // Clearing an error unseen is how programs let a call fail on purpose. Nobody wants that of a launch or a copy.
    if (ignored.finding.problem != findings::Problem::FailedCall || isSticky(result))
      thread.ifDiscarded.push_back(std::move(ignored));
  }
}

void Calls::discardError() {
  constexpr size_t kMostKept = 1024;
  Thread& thread = thisThread();
  if (const std::optional<size_t> number = std::exchange(thread.badFree, std::nullopt)) {
    const std::lock_guard lock(mutex_);
    if (const auto found = badFreesSeen_.find(*number); found != badFreesSeen_.end()) badFreesSeen_.erase(found);
  }
  for (Thread::Ignored& ignored : std::exchange(thread.ifDiscarded, {})) {
    ignored.number = process_.log.add(ignored.finding);
    if (thread.logged.size() == kMostKept) thread.logged.erase(thread.logged.begin());
    thread.logged.push_back(std::move(ignored));
  }
}

void Calls::succeed() {
  const std::lock_guard lock(mutex_);
  // Another compiler's code does not say when it throws an error away.
  if (!process_.hasLiteralKernel) return;
  for (const size_t number : std::exchange(badFreesSeen_, {})) process_.log.withdraw(number);
}

findings::Event Calls::eventAt(uint64_t address, const Buffer* buffer) {
  return {.actor = findings::Actor::Host,
          .action = findings::Action::Call,
          .call = place(),
          .address = address,
          .offset = buffer != nullptr
                        ? static_cast<int64_t>(Buffers::located(address) - Buffers::located(buffer->address()))
                        : 0};
}

void Calls::reportBadFree(uint64_t address) {
  using enum findings::Problem;
  BufferPointer buffer = process_.buffers.holding(address);
  if (buffer == nullptr) buffer = process_.buffers.holding(address - 1);  // A loop may have left it at the end.
  findings::Finding finding = {.problem = FreeOfUnknown, .events = {eventAt(address, buffer.get())}};
  if (buffer != nullptr) {
    finding.problem = address != buffer->address() ? FreeOfInterior : buffer->isFreed ? DoubleFree : FreeByWrongCall;
    const std::lock_guard lock(buffer->mutex);
    finding.object = buffer->object;
    buffer->mayLeak = false;
  }
  const size_t number = process_.log.add(std::move(finding));
  if (!std::string_view(thisThread().call->name).starts_with("cuda")) return;
  thisThread().badFree = number;
  const std::lock_guard lock(mutex_);
  badFreesSeen_.insert(number);
}

bool Calls::reportFreedEnd(const device::CopyRequest& request) {
  for (const device::CopyRequest::End* end : {&request.to, &request.from}) {
    const BufferPointer buffer = process_.buffers.holding(end->address.value());
    if (buffer == nullptr || !buffer->isFreed) continue;
    findings::Event event = eventAt(end->address.value(), buffer.get());
    event.actor = findings::Actor::Copy;
    event.action = end == &request.to ? findings::Action::Write : findings::Action::Read;
    event.bytes = end->bytes;
    process_.log.add({.problem = findings::Problem::UseAfterFree, .events = {event}, .object = buffer->described()});
    return true;
  }
  return false;
}

findings::Finding Calls::explainFailure() {
  Thread& thread = thisThread();
  findings::Finding finding = {.problem = findings::Problem::FailedCall, .events = {eventAt(0, nullptr)}};
  if (thread.launching) {
    finding.problem = findings::Problem::FailedLaunch;
    finding.launch = describeLaunch(*thread.launching->first, thread.launching->second, place());
  }
  if (thread.copying) explainCopy(*thread.copying, finding);
  return finding;
}

void Calls::explainCopy(const device::CopyRequest& request, findings::Finding& finding) {
  const auto blame = [&](findings::Problem problem, const device::CopyRequest::End& end, Buffer& buffer) {
    finding.problem = problem;
    finding.events = {eventAt(end.address.value(), &buffer)};
    finding.events[0].bytes = end.bytes;
    finding.object = buffer.described();
  };
  for (const auto& [end, other] : {std::pair(request.to, request.from), std::pair(request.from, request.to)}) {
    const BufferPointer buffer = process_.buffers.holding(end.address.value());
    if (buffer == nullptr) continue;
    if (other.isSaidToBeDevice && other.address.value() != 0 &&
        process_.buffers.nearest(other.address.value()) == nullptr) {
      return blame(findings::Problem::CopyDirection, end, *buffer);
    }
    if (end.bytes > buffer->address() + buffer->bytes() - end.address.value())
      return blame(findings::Problem::CopyOverrun, end, *buffer);
  }
}

}  // namespace heddle::check
