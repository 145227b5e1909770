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
constexpr size_t kLargestCopiedFrame = 2 << 10;
/// Below a frame on a stack of its own. The odd part spreads the frames over the sets of the CPU's caches.
constexpr size_t kServiceBytes = (1 << 20) + 17 * 64;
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

Status ThreadStacks::bind(abi::RunThread* entry, abi::Block* block, uint32_t threads, bool recurses) {
  thread_local WorkerStack stack;
  top_ = stack.top();
  if (top_ == nullptr)
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "there is no memory left for the stack of a kernel's threads");
  spacing_ = isDebugged() ? kDebuggedSpacing : 0;
  dropOwnStacks();
  mayOwnStacks_ = !recurses && !isDebugged();
  entry_ = entry;
  block_ = block;
  threads_.resize(threads);
  return {};
}

void ThreadStacks::makeOwnStacks(size_t frameBytes) {
  mayOwnStacks_ = false;
  const size_t bytes = threads_.size() * (frameBytes / 64 * 64 + kServiceBytes);
  auto* start = static_cast<std::byte*>(os::mapZeros(bytes));
  if (start == nullptr) return;
  os::adviseHugePages(start, bytes, /*areWanted=*/false);
  ownStacks_ = {start, bytes};
}

void ThreadStacks::dropOwnStacks() {
  if (ownStacks_.empty()) return;
  os::unmap(ownStacks_.data(), ownStacks_.size());
  ownStacks_ = {};
  for (Suspended& thread : threads_) thread.inPlace = {};
}

void ThreadStacks::start(uint32_t warp, uint32_t lanes) {
  warp_ = warp;
  pending_ = lanes;
  isStarting_ = true;
  while (pending_ != 0) {
    const uint32_t thread = warp * abi::kWarpSize + std::countr_zero(pending_);
    std::byte* own =
        ownStacks_.empty() ? nullptr : ownStacks_.data() + ownStacks_.size() / threads_.size() * (thread + 1);
    enter(boost::context::detail::make_fcontext(own != nullptr ? own : topOf(thread), kServiceBytes, runPending), own);
  }
}

void ThreadStacks::resume(uint32_t warp, uint32_t lanes) {
  warp_ = warp;
  pending_ = lanes;
  isStarting_ = false;
  while (pending_ != 0) {
    takeNext();
    const auto& [inPlace, copy] = threads_[current_];
    if (inPlace.empty()) {
      enter(std::memcpy(topOf(current_) - copy.size(), copy.data(), copy.size()), nullptr);
    } else {
      enter(inPlace.data(), inPlace.data() + inPlace.size());
    }
  }
}

void ThreadStacks::layOutAll() {
  for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
    std::ranges::copy(threads_[thread].copy, topOf(thread) - threads_[thread].copy.size());
  }
}

std::string ThreadStacks::contents() const {
  std::string all;
  for (const auto& [inPlace, copy] : threads_) {
    const std::span<const std::byte> stack = inPlace.empty() ? std::span(copy) : inPlace;
    all.append(reinterpret_cast<const char*>(stack.data()), stack.size());
  }
  return all;
}

void ThreadStacks::takeNext() {
  current_ = warp_ * abi::kWarpSize + std::countr_zero(pending_);
  pending_ &= pending_ - 1;
}

/// A thread comes back with data if it wants to go on later.
void ThreadStacks::enter(Context context, std::byte* ownTop) {
  const transfer_t from = jump_fcontext(context, this);
  if (from.data == nullptr) return;
  auto& [inPlace, copy] = threads_[current_];
  auto* bottom = static_cast<std::byte*>(from.fctx);
  inPlace = ownTop != nullptr ? std::span(bottom, ownTop) : std::span<std::byte>();
  if (ownTop != nullptr) return;
  copy.assign(bottom, topOf(current_));
  if (mayOwnStacks_ && copy.size() > kLargestCopiedFrame) makeOwnStacks(copy.size());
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
