#include "tools/check/calls/transfers.h"

#include <algorithm>

#include "device/device.h"

namespace heddle::check {
namespace {

/// One side of a transfer. Pageable memory has no buffer.
struct Side {
  BufferPointer buffer;
  std::vector<Interval> rows;
};

Side sideOf(Process& process, const device::Rows& rows, const device::Box& box, bool joinsRows) {
  Side side = {process.buffers.holding(device::DeviceAddress(rows.start).value())};
  for (uint64_t z = 0; side.buffer != nullptr && z < box.depth; ++z) {
    for (uint64_t y = 0; y < box.height; ++y) {
      const Interval row = intervalIn(*side.buffer, device::DeviceAddress(rows.row(y, z)).value(), box.rowBytes);
      if (joinsRows && !side.rows.empty() && side.rows.back().end == row.begin) {
        side.rows.back().end = row.end;
      } else {
        side.rows.push_back(row);
      }
    }
  }
  return side;
}

bool isOnDevice(const Side& side) {
  using enum device::MemoryKind;
  return side.buffer != nullptr && side.buffer->allocation.kind != Pinned && side.buffer->allocation.kind != Registered;
}

class TransferCheck final : public device::WorkObserver {
 public:
  TransferCheck(Process& process, std::shared_ptr<Work> work) : process_(process), work_(std::move(work)) {}

  /// For a copy between two buffers, both have the same rows.
  std::vector<Side> reads, writes;
  bool isCopy = false;

  void onStart() override {
    if (work_->device->hasFailed()) return;  // It is dropped.
    if (usesFreed(reads, findings::Action::Read) || usesFreed(writes, findings::Action::Write)) return;
    for (const Side& side : reads) use(side, Usage::Read);
    if (isCopy && reads[0].buffer != nullptr && !isOnDevice(writes[0])) checkCopyToHost(reads[0]);
    for (const Side& side : writes) {
      if (side.buffer == nullptr) continue;
      markWritten(side, isCopy && reads[0].buffer != nullptr ? &reads[0] : nullptr);
      use(side, Usage::Write);
    }
  }

 private:
  /// A graph's node names its memory long before it runs.
  bool usesFreed(const std::vector<Side>& sides, findings::Action action) {
    const auto freed = std::ranges::find_if(
        sides, [](const Side& side) { return side.buffer != nullptr && side.buffer->isFreed && !side.rows.empty(); });
    if (freed == sides.end()) return false;
    findings::Event event = work_->event;
    event.action = action;
    event.address = freed->buffer->address() + freed->rows.front().begin;
    event.offset = static_cast<int64_t>(freed->rows.front().begin);
    event.bytes = freed->rows.back().end - freed->rows.front().begin;
    process_.log.add(
        {.problem = findings::Problem::UseAfterFree, .events = {event}, .object = freed->buffer->described()});
    for (const Side& side : writes) {
      if (side.buffer != nullptr) markWritten(side, nullptr);
    }
    return true;
  }

  void use(const Side& side, Usage usage) {
    if (side.buffer != nullptr) process_.races.add(side.buffer, {work_, usage, side.rows});
  }

  void markWritten(const Side& to, const Side* from) {
    Buffer& target = *to.buffer;
    Buffer& source = from != nullptr ? *from->buffer : target;
    std::unique_lock lock(target.mutex, std::defer_lock), other(source.mutex, std::defer_lock);
    &source != &target ? std::lock(lock, other) : lock.lock();
    for (size_t row = 0; row < to.rows.size(); ++row) {
      from != nullptr ? target.written.copyFrom(source.written, from->rows[row], to.rows[row].begin)
                      : target.written.mark(to.rows[row]);
    }
    target.widestStore = std::max(target.widestStore, source.widestStore);
    target.lastWriter = work_;
  }

  void checkCopyToHost(const Side& from) {
    Buffer& buffer = *from.buffer;
    std::unique_lock lock(buffer.mutex);
    std::optional<Interval> all;
    for (const Interval& row : from.rows) {
      if (const auto gaps = buffer.written.unwrittenElements(row, buffer.widestStore))
        all = {all ? all->begin : gaps->begin, gaps->end};
    }
    if (!all) return;
    findings::Finding finding = {
        .problem = findings::Problem::UnwrittenRead,
        .events = {work_->event},
        .object = buffer.object,
        .span = findings::ByteRange{static_cast<int64_t>(all->begin), static_cast<int64_t>(all->end)},
        .writtenBytes = buffer.written.count()};
    finding.events[0].address = buffer.address() + from.rows.front().begin;
    finding.events[0].offset = static_cast<int64_t>(from.rows.front().begin);
    finding.events[0].bytes = from.rows.back().end - from.rows.front().begin;
    if (buffer.lastWriter != nullptr)
      finding.events.emplace_back(buffer.lastWriter->event).action = findings::Action::Write;
    lock.unlock();
    process_.log.add(std::move(finding));
  }

  Process& process_;
  std::shared_ptr<Work> work_;
};

}  // namespace

Interval intervalIn(const Buffer& buffer, uint64_t address, uint64_t bytes) {
  const uint64_t begin = std::min(Buffers::located(address) - Buffers::located(buffer.address()), buffer.bytes());
  return {begin, begin + std::min(bytes, buffer.bytes() - begin)};
}

std::unique_ptr<device::WorkObserver> checkCopy(Process& process, std::shared_ptr<Work> work,
                                                const device::Copy& copy) {
  auto check = std::make_unique<TransferCheck>(process, std::move(work));
  check->isCopy = true;
  check->reads = {sideOf(process, copy.from, copy.box, false)};
  check->writes = {sideOf(process, copy.to, copy.box, false)};
  return check;
}

std::unique_ptr<device::WorkObserver> checkFill(Process& process, std::shared_ptr<Work> work,
                                                const device::Fill& fill) {
  auto check = std::make_unique<TransferCheck>(process, std::move(work));
  check->writes = {sideOf(process, fill.to, fill.box, true)};
  return check;
}

/// A routine's range may have holes, as between the columns of a matrix, so what it reads need not all be written.
std::unique_ptr<device::WorkObserver> checkRoutine(Process& process, std::shared_ptr<Work> work,
                                                   std::span<const device::UsedRange> ranges) {
  auto check = std::make_unique<TransferCheck>(process, std::move(work));
  for (const device::UsedRange& range : ranges) {
    const BufferPointer buffer = process.buffers.holding(range.address.value());
    if (buffer == nullptr) continue;
    (range.writes ? check->writes : check->reads)
        .push_back({buffer, {intervalIn(*buffer, range.address.value(), range.bytes)}});
  }
  return check;
}

}  // namespace heddle::check
