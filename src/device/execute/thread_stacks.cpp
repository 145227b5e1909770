#include "device/execute/thread_stacks.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "abi/jit.h"
#include "abi/result.h"
#include "device/execute/lanes.h"
#include "device/observe/debugger.h"
#include "os/memory.h"

namespace heddle::device {
namespace {

using boost::context::detail::jump_fcontext;
using boost::context::detail::transfer_t;

/// Below what kernels may use: room for their last frame, and for the device's services.
constexpr size_t kThreadMappingBytes = abi::kThreadStackBytes + (size_t{2} << 20);
constexpr size_t kDebuggedSpacing = 64 << 10;
constexpr size_t kMostThreadsOfBlock = 1024;

size_t mappingBytes() { return kThreadMappingBytes + (isDebugged() ? kMostThreadsOfBlock * kDebuggedSpacing : 0); }

class WorkerStack {
 public:
  WorkerStack() = default;
  WorkerStack(const WorkerStack&) = delete;
  ~WorkerStack() {
    if (bottom_ != nullptr) os::unmap(bottom_, mappingBytes());
  }

  /// Null if it cannot be mapped.
  std::byte* top() {
    if (bottom_ == nullptr) bottom_ = os::mapStack(mappingBytes());
    if (bottom_ == nullptr) return nullptr;
    return static_cast<std::byte*>(bottom_) + mappingBytes();
  }

 private:
  void* bottom_ = nullptr;
};

}  // namespace

Status ThreadStacks::bind(abi::RunThread* entry, abi::Block* block, uint32_t threads) {
  thread_local WorkerStack stack;
  top_ = stack.top();
  if (top_ == nullptr)
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "there is no memory left for the stack of a kernel's threads");
  spacing_ = isDebugged() ? kDebuggedSpacing : 0;
  entry_ = entry;
  block_ = block;
  if (saved_.size() < threads) saved_.resize(threads);
  return {};
}

void ThreadStacks::start(uint32_t warp, uint32_t lanes) {
  warp_ = warp;
  pending_ = lanes;
  isStarting_ = true;
  while (pending_ != 0) {
    std::byte* top = topOf(warp * abi::kWarpSize + std::countr_zero(pending_));
    enter(boost::context::detail::make_fcontext(top, kThreadMappingBytes, runPending));
  }
}

void ThreadStacks::resume(uint32_t warp, uint32_t lanes) {
  warp_ = warp;
  pending_ = lanes;
  isStarting_ = false;
  while (pending_ != 0) {
    takeNext();
    const std::vector<std::byte>& saved = saved_[current_];
    enter(std::memcpy(topOf(current_) - saved.size(), saved.data(), saved.size()));
  }
}

void ThreadStacks::layOutAll() {
  for (uint32_t thread = 0; thread < saved_.size(); ++thread) {
    std::ranges::copy(saved_[thread], topOf(thread) - saved_[thread].size());
  }
}

std::string ThreadStacks::contents() const {
  std::string all;
  for (const std::vector<std::byte>& saved : saved_)
    all.append(reinterpret_cast<const char*>(saved.data()), saved.size());
  return all;
}

void ThreadStacks::takeNext() {
  current_ = warp_ * abi::kWarpSize + std::countr_zero(pending_);
  pending_ &= pending_ - 1;
}

/// A thread comes back with data if it wants to go on later.
void ThreadStacks::enter(Context context) {
  const transfer_t from = jump_fcontext(context, this);
  if (from.data != nullptr) saved_[current_].assign(static_cast<std::byte*>(from.fctx), topOf(current_));
}

void ThreadStacks::runPending(transfer_t from) {
  auto& self = *static_cast<ThreadStacks*>(from.data);
  self.scheduler_ = from.fctx;
  while (self.isStarting_ && self.pending_ != 0) {
    self.takeNext();
    self.entry_(self.block_, self.current_);
    if (self.spacing_ != 0) break;
  }
  self.abandon();
}

void ThreadStacks::suspend() { scheduler_ = jump_fcontext(scheduler_, this).fctx; }

void ThreadStacks::abandon() {
  jump_fcontext(scheduler_, nullptr);
  std::abort();
}

}  // namespace heddle::device
