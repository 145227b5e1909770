#include "device/execute/resident_block.h"

#include <fmt/core.h>

#include <cstring>

#include "device/execute/collectives.h"
#include "device/memory/access_fault.h"
#include "device/observe/debugger.h"
#include "device/observe/observer.h"
#include "device/units/async_unit.h"
#include "device/units/tile_unit.h"
#include "support/hash.h"

namespace heddle::device {
namespace {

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

abi::Mbarrier mbarrierAt(const BlockMemory& memory, uint32_t address) {
  abi::Mbarrier state = {};
  std::memcpy(&state, memory.shared(address, sizeof state, sizeof state), sizeof state);
  return state;
}

}  // namespace

Status ResidentBlock::bind(const abi::Launch& launch, std::byte* clusterShared) {
  observer = nullptr;
  isOnThreadStack_ = false;
  HEDDLE_TRY(memory_.bind(*cluster_.kernel, launch, *cluster_.environment, *this, clusterShared));
  return hasStacks()
             ? stacks_.bind(entry<abi::RunThread>(), this, threadsOf(launch.block), cluster_.kernel->recurses != 0)
             : Status();
}

void ResidentBlock::start(uint64_t seed) {
  scheduler_.start(threadsOf(launch->block), exchange, cluster_.kernel->exchangeWords);
  scheduler_.shuffle(seed);
}

bool ResidentBlock::runReady() {
  RunningBlock::enter(*this);
  bool hasRun = false;
  while (true) {
    const Batch batch = scheduler_.next();
    if (batch.lanes == 0) break;
    hasRun = true;
    const uint32_t taken = runBatch(batch);
    if (cluster_.ending != Outcome::Done) break;
    scheduler_.finish(batch, taken);
  }
  return hasRun;
}

void ResidentBlock::runWhole(uint32_t count) {
  RunningBlock::enter(*this);
  runningWarp_ = 0;
  entry<abi::RunBlocks>()(this, count);
}

void ResidentBlock::prepareStacks() {
  if (isDebugged() && hasStacks()) stacks_.layOutAll();
}

uint32_t ResidentBlock::runBatch(const Batch& batch) {
  runningWarp_ = batch.warp;
  if (!hasStacks()) return entry<abi::ResumeWarp>()(this, batch.warp, batch.point, batch.lanes, batch.live);
  isOnThreadStack_ = true;
  batch.point == 0 ? stacks_.start(batch.warp, batch.lanes) : stacks_.resume(batch.warp, batch.lanes);
  isOnThreadStack_ = false;
  return batch.lanes;
}

std::string ResidentBlock::digest() const {
  return hashOf(
      {memory_.contents(), stacks_.contents(), {reinterpret_cast<const char*>(shared), launch->sharedWindowBytes}});
}

std::byte* ResidentBlock::translate(uint64_t address, uint32_t bytes) {
  if (address % bytes != 0) raise(abi::Fault::Misaligned, address);
  std::byte* host = memory_.global(address, bytes);
  if (host == nullptr) raise(abi::Fault::IllegalAddress, address);
  return host;
}

void ResidentBlock::transfer(abi::Transfer* transfer) {
  const size_t size = transfer->elementBytes;
  for (const uint32_t lane : Bits(transfer->lanes)) {
    std::byte* memory = locate(*transfer, transfer->addresses[lane]);
    // Other workers see a lane's elements together.
    std::array<std::byte, 32> whole;
    if (transfer->isStore == 0) std::memcpy(whole.data(), memory, size * transfer->elements);
    for (size_t element = 0; element < transfer->elements; ++element) {
      std::byte *value = transfer->values + (element * abi::kWarpSize + lane) * size, *part = &whole[element * size];
      transfer->isStore != 0 ? std::memcpy(part, value, size) : std::memcpy(value, part, size);
    }
    if (transfer->isStore != 0) std::memcpy(memory, whole.data(), size * transfer->elements);
  }
}

std::byte* ResidentBlock::locate(const abi::Transfer& transfer, uint64_t address) {
  const uint32_t bytes = transfer.elementBytes * transfer.elements;
  if (transfer.window == nullptr) return translate(address, bytes);
  const uint64_t generic = memory_.windowBase(transfer.window) + address;
  if (address % bytes != 0) raise(abi::Fault::Misaligned, generic);
  if (address >= transfer.windowBytes) raise(abi::Fault::IllegalAddress, generic);
  return transfer.window + address;
}

void ResidentBlock::raise(abi::Fault kind, uint64_t address) {
  const uint32_t thread = isOnThreadStack_ ? stacks_.current() : runningWarp_ * abi::kWarpSize;
  cluster_.fault = {kind, address, index, indexInBlock(thread, launch->block)};
  stacks_.skipRest();
  end(Outcome::Faulted);
}

/// On the thread tier the other lanes of the batch still run, so that each of them reports a failed assertion.
void ResidentBlock::end(Outcome outcome) {
  if (cluster_.ending == Outcome::Done) {
    heddleOnFault(static_cast<uint32_t>(outcome == Outcome::Faulted ? cluster_.fault.kind : abi::Fault::Trap),
                  cluster_.fault.address);
    cluster_.ending = outcome;
  }
  if (isOnThreadStack_) stacks_.abandon();
  std::longjmp(cluster_.escape, 1);
}

void ResidentBlock::serve(uint32_t warp, uint32_t lanes, abi::Service service) {
  if (abi::serverOf(service) == abi::Server::Cluster) {
    if (observer != nullptr) observer->onService(service, warp, lanes, wordsOf(warp));
    return withUnits([&] { cluster_.async->serve(*this, warp, lanes, service); });
  }
  bool goesOn = true;
  for (const uint32_t lane : Bits(cluster_.environment->serveWarp(service, wordsOf(warp), lanes))) {
    LaneCaller caller(*this, memory_, wordsOf(warp), warp * abi::kWarpSize + lane);
    goesOn &= cluster_.environment->serve(service, caller);
  }
  if (!goesOn) end(Outcome::Stopped);
}

void ResidentBlock::collect(uint32_t warp, uint32_t lanes, abi::Sync sync) {
  if (sync != abi::Sync::Tiles) return computeCollective(sync, wordsOf(warp), lanes);
  const auto steps = stepsAt(wordsOf(warp)(1, std::countr_zero(lanes)));
  withUnits(
      [&] { takeSteps(steps, WarpTiles(*this, *cluster_.kernel, warp), memory_, cluster_.environment->numerics()); });
}

void ResidentBlock::park(uint32_t warp, uint32_t lanes, uint32_t point, abi::Sync sync) {
  if (sync == abi::Sync::Yield) cluster_.timeouts = 0;
  scheduler_.park(warp, lanes, point, sync);
  if (hasStacks()) stacks_.suspend();
}

uint32_t ResidentBlock::passPhase(uint32_t warp, uint32_t lanes) {
  const WarpWords words = wordsOf(warp);
  uint32_t passing = 0;
  while (lanes != 0) {
    const uint64_t address = words(0, std::countr_zero(lanes));
    const uint32_t alike = words.matching(0, lanes, address);
    uint32_t passed = 0;
    withUnits([&] { passed = alike & ~words.matching(1, alike, mbarrierAt(memory_, address).phase); });
    if (passed != 0 && observer != nullptr) observer->onPhasePassed(warp, passed, address);
    passing |= passed;
    lanes &= ~alike;
  }
  words.fill(0, passing, 1);
  return passing;
}

void ResidentBlock::takeWarpgroupSteps(uint32_t firstWarp) {
  withUnits([&] { cluster_.async->multiply(*this, firstWarp); });
}

std::string ResidentBlock::describePhase(uint32_t warp, uint32_t lane) const {
  const auto address = static_cast<uint32_t>(wordsOf(warp)(0, lane));
  const abi::Mbarrier state = mbarrierAt(memory_, address);
  const std::string name = cluster_.environment->nameShared(address);
  return fmt::format("the mbarrier {}, whose phase with parity {} still expects {} of {} arrivals and {} bytes",
                     name.empty() ? fmt::format("at the shared address {:#x}", address) : name, uint64_t{state.phase},
                     uint64_t{state.pending}, uint64_t{state.expected}, int64_t{state.bytes});
}

const abi::Host& ResidentBlock::host() {
  static constexpr abi::Host kHost = {
      .translate = forward<&ResidentBlock::translate>,
      .transfer = forward<&ResidentBlock::transfer>,
      .fault = forward<&ResidentBlock::raise>,
      .serve = forward<&ResidentBlock::serve>,
      .collect = forward<&ResidentBlock::collect>,
      .park = forward<&ResidentBlock::park>,
  };
  return kHost;
}

}  // namespace heddle::device
