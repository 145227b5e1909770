#include "device/queue/transfer_task.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "device/device.h"

namespace heddle::device {
namespace {

/// A piece is long enough to pay for waking a worker. In a large transfer it is a huge page, so that two threads do not
/// both clear the page that they touch first.
uint64_t pieceBytesFor(uint64_t bytes) { return bytes >= 4 * kSlabBytes ? kSlabBytes : uint64_t{256} << 10; }

class TransferTask : public Task {
 public:
  TransferTask(const Device& device, const Box& box, bool mayBeCut)
      : Task(Kind::Compute),
        device_(device),
        box_(box),
        bytes_(box.rowBytes * box.height * box.depth),
        pieceBytes_(mayBeCut ? pieceBytesFor(bytes_) : bytes_) {}

  uint64_t openings() const override {
    // The first piece belongs to the thread that started the task.
    const uint64_t next = std::max(next_.load(std::memory_order_relaxed), pieceBytes_);
    return next < bytes_ ? (bytes_ - next) / pieceBytes_ : 0;
  }

  void run(Seat& /*seat*/) override {
    while (!device_.hasFailed()) {
      const uint64_t start = next_.fetch_add(pieceBytes_, std::memory_order_relaxed);
      if (start >= bytes_) return;
      transferPiece(start, std::min(bytes_, start + pieceBytes_));
    }
  }

 private:
  virtual void transfer(uint64_t x, uint64_t y, uint64_t z, uint64_t bytes) = 0;

  void transferPiece(uint64_t start, uint64_t end) {
    uint64_t x = start % box_.rowBytes, y = start / box_.rowBytes % box_.height,
             z = start / box_.rowBytes / box_.height;
    for (; start < end; x = 0) {
      const uint64_t bytes = std::min(box_.rowBytes - x, end - start);
      transfer(x, y, z, bytes);
      start += bytes;
      if (++y == box_.height) y = 0, ++z;
    }
  }

  const Device& device_;
  Box box_;
  uint64_t bytes_;
  uint64_t pieceBytes_;
  std::atomic<uint64_t> next_ = 0;
};

bool overlapsItself(const Copy& copy) {
  const auto endOf = [&](const Rows& rows) {
    return rows.row(copy.box.height - 1, copy.box.depth - 1) + copy.box.rowBytes;
  };
  return copy.to.start < endOf(copy.from) && copy.from.start < endOf(copy.to);
}

class CopyTask final : public TransferTask {
 public:
  CopyTask(const Device& device, Copy copy)
      : TransferTask(device, copy.box, !overlapsItself(copy)), copy_(std::move(copy)) {}

 private:
  void transfer(uint64_t x, uint64_t y, uint64_t z, uint64_t bytes) override {
    std::memmove(copy_.to.row(y, z) + x, copy_.from.row(y, z) + x, bytes);
  }

  Copy copy_;
};

class FillTask final : public TransferTask {
 public:
  FillTask(const Device& device, const Fill& fill)
      : TransferTask(device, fill.box, true), to_(fill.to), pattern_(fill.value) {
    if (fill.valueBytes == 1) pattern_ = (pattern_ & 0xff) * 0x0101'0101;
    if (fill.valueBytes == 2) pattern_ = (pattern_ & 0xffff) * 0x0001'0001;
  }

 private:
  void transfer(uint64_t x, uint64_t y, uint64_t z, uint64_t bytes) override {
    std::byte* to = to_.row(y, z) + x;
    const uint32_t pattern = pattern_;
    if (pattern == (pattern & 0xff) * 0x0101'0101) {
      std::memset(to, static_cast<uint8_t>(pattern), bytes);
      return;
    }
    for (; bytes >= sizeof pattern; bytes -= sizeof pattern, to += sizeof pattern)
      std::memcpy(to, &pattern, sizeof pattern);
    std::memcpy(to, &pattern, bytes);
  }

  Rows to_;
  uint32_t pattern_;
};

}  // namespace

Task* makeTask(const Device& device, Copy copy) { return new CopyTask(device, std::move(copy)); }

Task* makeTask(const Device& device, const Fill& fill) { return new FillTask(device, fill); }

}  // namespace heddle::device
