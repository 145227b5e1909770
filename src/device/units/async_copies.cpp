// The copies that an AsyncUnit makes.
#include <cstring>

#include "device/observe/observer.h"
#include "device/units/async_unit.h"
#include "device/units/tensor_box.h"

namespace heddle::device {
namespace {

using abi::CopyForm;
using abi::Space;
using enum abi::Direction;

constexpr uint32_t kBulkAlignment = 16;
/// The next tile mostly lies further along the same rows, which are too far apart for the CPU to notice.
constexpr size_t kNextTileBytes = 128;

template <uint32_t kBytes>
void copySmall(const BlockMemory& memory, uint32_t target, uint64_t source, uint32_t taken) {
  std::byte* to = memory.shared(target, kBytes, kBytes);
  if (taken == kBytes) [[likely]] {
    const std::byte* from = memory.globalOrFault(source, kBytes, kBytes);
    __builtin_prefetch(from + kNextTileBytes, 0, 2);
    std::memcpy(to, from, kBytes);
    return;
  }
  std::memset(to, 0, kBytes);
  if (taken != 0) std::memcpy(to, memory.globalOrFault(source, taken, kBytes), taken);
}

/// Tests the bounds of all lanes at once. False if they need a closer look.
template <uint32_t kBytes>
bool copyForWholeWarp(const BlockMemory& memory, const WarpWords& words) {
  const abi::Launch& launch = memory.launch();
  const uint64_t others = ~launch.deviceBit, base = launch.arenaBase;
  // What is out of bounds sets the sign bit, which needs no comparison of 64 bits.
  uint64_t excess = 0, anyBits = 0, shortfall = 0;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    const uint64_t target = static_cast<uint32_t>(words(0, lane)), source = (words(1, lane) & others) - base;
    excess |= source | (launch.arenaBytes - kBytes - source) | (uint64_t{launch.sharedWindowBytes} - kBytes - target);
    anyBits |= source | target, shortfall |= words(3, lane) ^ kBytes;
  }
  if (excess >> 63 != 0 || shortfall != 0 || anyBits % kBytes != 0) return false;
  std::byte* window = memory.shared(0, kBytes, kBytes);
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    const auto* source = reinterpret_cast<const std::byte*>(words(1, lane) & others);
    __builtin_prefetch(source + kNextTileBytes, 0, 2);
    std::memcpy(window + static_cast<uint32_t>(words(0, lane)), source, kBytes);
  }
  return true;
}

void moveBytes(CopyForm form, std::byte* to, const std::byte* from, uint32_t bytes) {
  form.reduces ? Reduction{form.reduction, form.elementBytes}.apply(to, from, bytes)
               : void(std::memmove(to, from, bytes));
}

}  // namespace

void AsyncUnit::copy(ResidentBlock& block, uint32_t warp, uint32_t lanes) {
  const WarpWords words = block.wordsOf(warp);
  const BlockMemory& memory = block.memory();
  const auto withSize = [&]<uint32_t kBytes> {
    if (!defers_ && lanes == ~0U && copyForWholeWarp<kBytes>(memory, words)) return;
    for (const uint32_t lane : Bits(lanes)) {
      const auto work = [&memory, target = words(0, lane), source = words(1, lane), taken = words(3, lane)] {
        copySmall<kBytes>(memory, target, source, taken);
      };
      defers_ ? inGroup({block, warp * abi::kWarpSize + lane}, abi::GroupKind::Copies, work) : work();
    }
  };
  const uint64_t bytes = words(2, std::countr_zero(lanes));
  bytes == 16 ? withSize.operator()<16>() : bytes == 8 ? withSize.operator()<8>() : withSize.operator()<4>();
}

void AsyncUnit::deliver(const Issuer& issuer, CopyForm form, uint32_t target, uint32_t mbarrier, uint32_t ranks,
                        uint32_t bytes, const std::function<void(uint32_t)>& work,
                        const std::function<std::vector<Span>(uint32_t)>& spans) {
  ResidentBlock& block = issuer.block;
  const auto tell = [&](AsyncIssue issue, uint32_t address) {
    if (block.observer == nullptr) return;
    const std::vector<Span> touched = spans(address);
    issue.thread = issuer.thread, issue.spans = touched, issue.reduces = form.reduces;
    block.observer->onIssue(issue);
  };
  if (form.direction == SharedToGlobal) {
    tell({.group = abi::GroupKind::BulkCopies}, target);
    return inGroup(issuer, abi::GroupKind::BulkCopies, [=] { work(target); });
  }
  bool isRepeated = false;
  const auto deliverTo = [&](uint32_t address, uint32_t signalled) {
    tell({.isRepeated = std::exchange(isRepeated, true), .mbarrier = signalled}, address);
    signalling(block, signalled, [=, this, &block] {
      work(address);
      change(block, signalled, abi::MbarrierAction::CompleteBytes, 0, bytes);
    });
  };
  if (!form.isMulticast) return deliverTo(target, mbarrier);
  for (const uint32_t rank : Bits(ranks)) {
    const uint32_t away = (rank - block.rank) * abi::kClusterStride;
    deliverTo(target % abi::kClusterStride + away, mbarrier % abi::kClusterStride + away);
  }
}

void AsyncUnit::copyBulk(const Issuer& issuer) {
  const auto form = abi::unpack<CopyForm>(issuer.word(0));
  const uint64_t target = issuer.word(1), source = issuer.word(2);
  const uint32_t bytes = issuer.word(3);
  if (bytes % kBulkAlignment != 0) throw UnitFault{abi::Fault::IllegalInstruction, 0};
  const BlockMemory& memory = issuer.block.memory();
  const bool toGlobal = form.direction == SharedToGlobal, fromGlobal = form.direction == GlobalToShared;
  const auto work = [=, &memory](uint32_t shared) {
    if (bytes == 0) return;
    std::byte* to =
        toGlobal ? memory.globalOrFault(target, bytes, kBulkAlignment) : memory.shared(shared, bytes, kBulkAlignment);
    moveBytes(
        form, to,
        fromGlobal ? memory.globalOrFault(source, bytes, kBulkAlignment) : memory.shared(source, bytes, kBulkAlignment),
        bytes);
  };
  deliver(issuer, form, target, issuer.word(4), issuer.word(5), bytes, work, [&](uint32_t shared) {
    return std::vector<Span>{{source, bytes, fromGlobal ? Space::Global : Space::Shared, false},
                             {toGlobal ? target : shared, bytes, toGlobal ? Space::Global : Space::Shared, true}};
  });
}

void AsyncUnit::copyTensor(const Issuer& issuer) {
  constexpr uint32_t kFirstCoordinate = 5, kMapAlignment = 64;
  const auto form = abi::unpack<CopyForm>(issuer.word(0));
  const BlockMemory& memory = issuer.block.memory();
  const uint64_t address = issuer.word(2);
  abi::TensorMap map = {};
  // The copy engine does not reach a thread's or a block's own memory.
  const auto isIn = [&](Space space) { return address - abi::windowBase(space) <= UINT32_MAX; };
  if (address % kMapAlignment != 0 && !isIn(Space::Parameter)) throw UnitFault{abi::Fault::Misaligned, address};
  if (isIn(Space::Local) || isIn(Space::Shared) ||
      !memory.read(issuer.thread, address, std::as_writable_bytes(std::span(&map, 1))))
    throw UnitFault{abi::Fault::IllegalAddress, address};

  TensorBox::Coordinates corner = {}, offsets = {};
  for (uint32_t axis = 0; axis < form.rank; ++axis)
    corner[axis] = static_cast<int32_t>(issuer.word(kFirstCoordinate + axis));
  for (uint32_t axis = 0; form.isIm2col && form.direction == GlobalToShared && axis + 2 < form.rank; ++axis)
    offsets[axis] = static_cast<int32_t>(issuer.word(kFirstCoordinate + form.rank + axis));
  const TensorBox box(map, form, corner, offsets);
  const auto work = [=, &memory](uint32_t shared) {
    form.direction == GlobalToShared ? box.load(memory, shared) : box.store(memory, shared);
  };
  deliver(issuer, form, issuer.word(1), issuer.word(3), issuer.word(4), box.bytes(), work,
          [&](uint32_t shared) { return box.spans(shared); });
}

void AsyncUnit::store(const Issuer& issuer) {
  constexpr uint32_t kFirstWord = 3;
  const auto form = abi::unpack<CopyForm>(issuer.word(0));
  const uint32_t bytes = form.elementBytes;
  std::array<uint32_t, 4> words = {};
  for (uint32_t index = 0; index < bytes / sizeof(uint32_t); ++index) words[index] = issuer.word(kFirstWord + index);
  const auto work = [=, &memory = issuer.block.memory()](uint32_t shared) {
    moveBytes(form, memory.shared(shared, bytes, bytes), reinterpret_cast<const std::byte*>(words.data()), bytes);
  };
  deliver(issuer, form, issuer.word(1), issuer.word(2), 0, bytes, work,
          [&](uint32_t shared) { return std::vector<Span>{{shared, bytes, Space::Shared, true}}; });
}

}  // namespace heddle::device
