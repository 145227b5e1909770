#include "tools/check/frameworks/operators.h"

#include <algorithm>

#include "device/device.h"
#include "tools/check/calls/transfers.h"

namespace heddle::check {
namespace {

/// A view of more pieces counts as the whole stretch that it spans.
constexpr uint64_t kMostPieces = 1 << 24;

struct View {
  BufferPointer buffer;
  std::shared_ptr<const Work> work;  ///< Its event names the operand.
  std::vector<Interval> pieces;      ///< Ascending.
  bool writes;
  bool needsValues;
};

void joinPieces(std::vector<Interval>& pieces) {
  std::ranges::sort(pieces, {}, &Interval::begin);
  size_t last = 0;
  for (const Interval& next : pieces) {
    if (next.begin > pieces[last].end) pieces[++last] = next;
    pieces[last].end = std::max(pieces[last].end, next.end);
  }
  pieces.resize(last + 1);
}

/// Offsets from the first element. Gives whether they are exact.
bool findPieces(const device::Operand& operand, std::vector<Interval>& pieces) {
  std::vector axes = operand.axes;
  std::ranges::sort(axes, {}, &device::Operand::Axis::strideBytes);
  pieces = {{0, operand.elementBytes}};
  bool isExact = true;
  for (const auto [size, stride] : axes) {
    const size_t count = pieces.size();
    const bool isDense = count == 1 && stride <= pieces[0].end;
    isExact &= isDense || count * size <= kMostPieces;
    if (isDense || !isExact) {
      pieces = {{0, pieces.back().end + (size - 1) * stride}};
      continue;
    }
    for (uint64_t at = 0; at < count * (size - 1); ++at) {
      pieces.push_back({pieces[at].begin + stride, pieces[at].end + stride});
    }
    joinPieces(pieces);
  }
  return isExact;
}

class OperatorCheck final : public device::WorkObserver {
 public:
  OperatorCheck(Process& process, std::vector<View> views) : process_(process), views_(std::move(views)) {}

  void onStart() override {
    if (views_.empty() || views_[0].work->device->hasFailed()) return;  // It is dropped.
    for (const View& view : views_) {
      if (view.needsValues) checkWritten(view);
    }
    for (View& view : views_) {
      if (view.writes) markWritten(view);
      process_.races.add(view.buffer, {view.work, view.writes ? Usage::Write : Usage::Read, std::move(view.pieces)});
    }
  }

 private:
  static void markWritten(const View& view) {
    const std::lock_guard lock(view.buffer->mutex);
    for (const Interval& piece : view.pieces) view.buffer->written.mark(piece);
    view.buffer->lastWriter = view.work;
  }

  void checkWritten(const View& view) {
    Buffer& buffer = *view.buffer;
    std::unique_lock lock(buffer.mutex);
    std::optional<Interval> gap;
    for (size_t at = 0; !gap && at < view.pieces.size(); ++at) gap = buffer.written.firstGap(view.pieces[at]);
    if (!gap) return;
    findings::Finding finding = {
        .problem = findings::Problem::UnwrittenRead,
        .events = {view.work->event},
        .object = buffer.object,
        .span = findings::ByteRange{static_cast<int64_t>(gap->begin), static_cast<int64_t>(gap->end)},
        .writtenBytes = buffer.written.count()};
    finding.events[0].address = buffer.address() + gap->begin;
    finding.events[0].offset = static_cast<int64_t>(gap->begin);
    finding.events[0].bytes = gap->end - gap->begin;
    if (buffer.lastWriter != nullptr)
      finding.events.emplace_back(buffer.lastWriter->event).action = findings::Action::Write;
    lock.unlock();
    process_.log.add(std::move(finding));
  }

  Process& process_;
  std::vector<View> views_;
};

}  // namespace

std::unique_ptr<device::WorkObserver> checkOperator(Process& process, const Work& work,
                                                    const device::Operator& described) {
  std::vector<View> views;
  for (const device::Operand& operand : described.operands) {
    const uint64_t address = operand.address.value();
    const BufferPointer buffer = process.buffers.holding(address);
    if (buffer == nullptr) continue;
    const auto named = std::make_shared<Work>(work);
    named->event.call.api = described.name;
    named->event.operand = {operand.name, operand.elementType, operand.elementBytes, address};
    View& view = views.emplace_back(View{.buffer = buffer, .work = named, .writes = operand.writes});
    const bool isExact = findPieces(operand, view.pieces);
    if (!isExact) process.log.giveUp("an operator's view has over 2^24 pieces, and counted as all that it spans");
    view.needsValues = isExact && operand.needsValues;
    for (Interval& piece : view.pieces) piece = intervalIn(*buffer, address + piece.begin, piece.end - piece.begin);
  }
  return std::make_unique<OperatorCheck>(process, std::move(views));
}

}  // namespace heddle::check
