#include "device/execute/block_runner.h"

#include <fmt/format.h>

#include <csetjmp>
#include <cstring>
#include <optional>

#include "device/execute/block_memory.h"
#include "device/execute/block_scheduler.h"
#include "device/execute/collectives.h"
#include "device/execute/thread_stacks.h"
#include "device/memory/access_fault.h"
#include "device/observe/debugger.h"
#include "device/observe/observer.h"
#include "support/hash.h"

namespace heddle::device {
namespace {

/// How often a block's polling lanes are woken in one turn, even though they get somewhere.
constexpr uint32_t kMaxRoundsInTurn = 64;

abi::Extent indexInBlock(uint32_t thread, abi::Extent block) {
  return {thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
}

class LaneCaller final : public Caller {
 public:
  LaneCaller(const abi::Block& block, const BlockMemory& memory, WarpWords words, uint32_t thread)
      : block_(block), memory_(memory), words_(words), thread_(thread) {}

  uint64_t& word(uint32_t index) override { return words_(index, thread_ % abi::kWarpSize); }
  bool read(uint64_t address, std::span<std::byte> bytes) override { return memory_.read(thread_, address, bytes); }
  abi::Extent blockIndex() const override { return block_.index; }
  abi::Extent threadIndex() const override { return indexInBlock(thread_, block_.launch->block); }

 private:
  const abi::Block& block_;
  const BlockMemory& memory_;
  WarpWords words_;
  uint32_t thread_;
};

}  // namespace

/// It is the abi::Block that generated code sees, so the host's functions find it from that.
class BlockRunner::State : public abi::Block {
 public:
  Status bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment) {
    kernel_ = &kernel;
    environment_ = &environment;
    sink = observer = nullptr;
    seed.reset();
    threads_ = threadsOf(launch.block);
    HEDDLE_TRY(memory_.bind(kernel, launch, environment, *this));
    return hasStacks() ? stacks_.bind(entry<abi::RunThread>(), this, threads_) : Status();
  }

  /// Runs `body`, which a fault may leave by `longjmp`. Nothing on the way from here to there has a destructor.
  template <class Body>
  Outcome guarded(Body body) {
    const RunningBlock running(*this, *kernel_);
    ending_ = Outcome::Done;
    if (setjmp(escape_) != 0) return ending_;
    return body();
  }

  /// Tells the observer how a block's turn has ended.
  Outcome told(Outcome outcome) const {
    if (observer == nullptr) return outcome;
    if (outcome == Outcome::Done) observer->onBlockEnd();
    if (outcome == Outcome::Faulted) observer->onFault(fault);
    if (outcome == Outcome::Deadlocked) observer->onDeadlock(scheduler_.waits());
    return outcome;
  }

  Outcome runRow(uint32_t count) {
    if (kernel_->form == abi::Form::Blocks) {
      runningWarp_ = 0;
      entry<abi::RunBlocks>()(this, count);
      return Outcome::Done;
    }
    for (; count != 0; --count, ++index.x) {
      scheduler_.start(threads_, exchange, kernel_->exchangeWords);
      scheduler_.shuffle(seed ? mixBits(mixBits(mixBits(*seed + index.x) + index.y) + index.z) | 1 : 0);
      if (const Outcome outcome = runTurn(); outcome != Outcome::Done) return outcome;
    }
    return Outcome::Done;
  }

  Outcome runTurn() {
    progressed = false;
    if (isDebugged() && hasStacks()) stacks_.layOutAll();
    for (uint32_t round = 0; round < kMaxRoundsInTurn; ++round) {
      for (Batch batch = scheduler_.next(); batch.lanes != 0; batch = scheduler_.next()) {
        const uint32_t taken = runBatch(batch);
        if (ending_ != Outcome::Done) return ending_;
        scheduler_.finish(batch, taken);
      }
      if (!scheduler_.isPolling()) return scheduler_.isDone() ? Outcome::Done : Outcome::Deadlocked;
      if (!scheduler_.wakePollers()) break;
      progressed = true;
    }
    return Outcome::Parked;
  }

  const abi::Kernel* kernel() const { return kernel_; }
  std::string digest() const { return hashOf({memory_.contents(), stacks_.contents()}); }

  std::string describeDeadlock() const {
    return fmt::format("the threads of block ({},{},{}) wait for each other: {}", index.x, index.y, index.z,
                       scheduler_.describeWaits());
  }

  // The functions of abi::Host.

  std::byte* translate(uint64_t address, uint32_t bytes) {
    if (address % bytes != 0) raise(abi::Fault::Misaligned, address);
    std::byte* host = memory_.global(address, bytes);
    if (host == nullptr) raise(abi::Fault::IllegalAddress, address);
    return host;
  }

  void transfer(abi::Transfer* transfer) {
    const size_t size = transfer->elementBytes;
    for (const uint32_t lane : Bits(transfer->lanes)) {
      std::byte* memory = locate(*transfer, transfer->addresses[lane]);
      for (size_t element = 0; element < transfer->elements; ++element, memory += size) {
        std::byte* value = transfer->values + (element * abi::kWarpSize + lane) * size;
        transfer->isStore != 0 ? std::memcpy(memory, value, size) : std::memcpy(value, memory, size);
      }
    }
  }

  [[noreturn]] void raise(abi::Fault kind, uint64_t address) {
    const uint32_t thread = hasStacks() ? stacks_.current() : runningWarp_ * abi::kWarpSize;
    fault = {kind, address, index, indexInBlock(thread, launch->block)};
    stacks_.skipRest();
    end(Outcome::Faulted);
  }

  void serve(uint32_t warp, uint32_t lanes, abi::Service service) {
    bool goesOn = true;
    for (const uint32_t lane : Bits(environment_->serveWarp(service, wordsOf(warp), lanes))) {
      LaneCaller caller(*this, memory_, wordsOf(warp), warp * abi::kWarpSize + lane);
      goesOn &= environment_->serve(service, caller);
    }
    if (!goesOn) end(Outcome::Stopped);
  }

  void collect(uint32_t warp, uint32_t lanes, abi::Sync sync) { computeCollective(sync, wordsOf(warp), lanes); }

  void park(uint32_t warp, uint32_t lanes, uint32_t point, abi::Sync sync) {
    scheduler_.park(warp, lanes, point, sync);
    if (hasStacks()) stacks_.suspend();
  }

  /// A plain function that calls `kMember` on the block's State.
  template <auto kMember, class... Arguments>
  static auto forward(abi::Block* block, Arguments... arguments) {
    return (static_cast<State*>(block)->*kMember)(arguments...);
  }

  BlockFault fault;
  bool progressed = false;
  BlockObserver* observer = nullptr;
  std::optional<uint64_t> seed;

 private:
  template <class Function>
  Function* entry() const {
    return reinterpret_cast<Function*>(kernel_->entry);
  }

  bool hasStacks() const { return kernel_->form == abi::Form::Threads; }
  WarpWords wordsOf(uint32_t warp) const { return {exchange, kernel_->exchangeWords, warp}; }

  uint32_t runBatch(const Batch& batch) {
    runningWarp_ = batch.warp;
    if (!hasStacks()) return entry<abi::ResumeWarp>()(this, batch.warp, batch.point, batch.lanes, batch.live);
    batch.point == 0 ? stacks_.start(batch.warp, batch.lanes) : stacks_.resume(batch.warp, batch.lanes);
    return batch.lanes;
  }

  std::byte* locate(const abi::Transfer& transfer, uint64_t address) {
    const uint32_t bytes = transfer.elementBytes * transfer.elements;
    if (transfer.window == nullptr) return translate(address, bytes);
    const uint64_t generic = memory_.windowBase(transfer.window) + address;
    if (address % bytes != 0) raise(abi::Fault::Misaligned, generic);
    if (address >= transfer.windowBytes) raise(abi::Fault::IllegalAddress, generic);
    return transfer.window + address;
  }

  /// On the thread tier the other lanes of the batch still run, so that each of them reports a failed assertion.
  [[noreturn]] void end(Outcome outcome) {
    if (ending_ == Outcome::Done) {
      heddleOnFault(static_cast<uint32_t>(outcome == Outcome::Faulted ? fault.kind : abi::Fault::Trap), fault.address);
    }
    if (ending_ == Outcome::Done) ending_ = outcome;
    if (hasStacks()) stacks_.abandon();
    std::longjmp(escape_, 1);
  }

  const abi::Kernel* kernel_ = nullptr;
  Environment* environment_ = nullptr;
  uint32_t threads_ = 0;
  uint32_t runningWarp_ = 0;
  Outcome ending_ = Outcome::Done;
  BlockMemory memory_;
  ThreadStacks stacks_;
  std::jmp_buf escape_;
  BlockScheduler scheduler_;
};

BlockRunner::BlockRunner() : state_(std::make_unique<State>()) {}

BlockRunner::~BlockRunner() = default;

Status BlockRunner::bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment) {
  return state_->bind(kernel, launch, environment);
}

Outcome BlockRunner::run(abi::Extent first, uint32_t count) {
  state_->index = first;
  if (state_->observer == nullptr) return state_->guarded([&] { return state_->runRow(count); });
  for (abi::Extent index = first; count != 0; --count, ++index.x) {
    state_->observer->onBlockStart(state_->index = index);
    const Outcome outcome = state_->told(state_->guarded([&] { return state_->runRow(1); }));
    if (outcome != Outcome::Done) return outcome;
  }
  return Outcome::Done;
}

Outcome BlockRunner::resume() {
  return state_->told(state_->guarded([&] { return state_->runTurn(); }));
}

void BlockRunner::setObserver(BlockObserver* observer) {
  state_->sink = state_->observer = observer;
  if (observer != nullptr) observer->block = state_.get();
}

const abi::Kernel* BlockRunner::kernel() const { return state_->kernel(); }
void BlockRunner::shuffleWarps(uint64_t seed) { state_->seed = seed; }

void BlockRunner::giveUp() { state_->told(Outcome::Deadlocked); }

abi::Extent BlockRunner::current() const { return state_->index; }

bool BlockRunner::progressed() const { return state_->progressed; }

std::string BlockRunner::digest() const { return state_->digest(); }

const BlockFault& BlockRunner::fault() const { return state_->fault; }

std::string BlockRunner::describeDeadlock() const { return state_->describeDeadlock(); }

const abi::Host& BlockRunner::host() {
  static constexpr abi::Host kHost = {
      .translate = State::forward<&State::translate>,
      .transfer = State::forward<&State::transfer>,
      .fault = State::forward<&State::raise>,
      .serve = State::forward<&State::serve>,
      .collect = State::forward<&State::collect>,
      .park = State::forward<&State::park>,
  };
  return kHost;
}

}  // namespace heddle::device
