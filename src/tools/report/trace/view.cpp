#include "tools/report/trace/view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tools/report/text.h"
#include "tools/report/trace/layout.h"
#include "tools/report/trace/row_length.h"

namespace heddle::report::trace {
namespace {

using findings::TracedAccess;
using findings::TracedLaunch;

constexpr int64_t kMostCellsFilled = 1024;
constexpr size_t kMostListed = 4;

Triple unravel(uint32_t linear, const Triple& extent) {
  return {linear % extent[0], linear / extent[0] % extent[1], linear / extent[0] / extent[1]};
}

std::string extentText(const Triple& extent, size_t rank, std::string_view noun) {
  if (extent[1] == 1 && extent[2] == 1) return counted(extent[0], noun);
  return fmt::format("{} {}s", fmt::join(extent.begin(), extent.begin() + rank, "×"), noun);
}

std::string listed(std::vector<std::string> items) {
  if (items.size() > kMostListed + 1) {
    const size_t more = items.size() - kMostListed;
    items.resize(kMostListed);
    items.push_back(fmt::format("{} more", more));
  }
  if (items.size() == 1) return items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string valueAt(const findings::Bytes& bytes, int64_t offset, uint32_t size, ElementType::Kind kind) {
  const bool isThere = offset >= 0 && offset + size <= std::ssize(bytes);
  return isThere ? valueText(kind, std::span(bytes).subspan(offset, size)) : "";
}

class ViewBuilder {
 public:
  ViewBuilder(const TracedLaunch& launch, Sources& sources, LaunchView& view)
      : launch_(launch), sources_(sources), view_(view) {}

  void build() {
    addArrays();
    for (uint32_t thread = 0; thread < launch_.threads.size(); ++thread) addThread(thread);
    for (size_t at = 0; at < view_.arrays.size(); ++at) addNotes(view_.arrays[at], layouts_[at]);
    markContestedAndIdle();
    for (ArrayView& array : view_.arrays) {
      if (array.rowLength == array.count) array.rowLength = guessRowLength(view_, array);
    }
    if (launch_.failed)
      view_.notes.push_back({"The launch was cut short by a fault; `heddle check` explains it.", true});
  }

 private:
  void addArrays() {
    std::vector<uint32_t> narrowest(launch_.regions.size(), 8);
    for (const findings::TracedThread& thread : launch_.threads) {
      for (const TracedAccess& access : thread.accesses) {
        if (access.region >= 0) narrowest[access.region] = std::min(narrowest[access.region], access.bytes);
      }
    }
    for (Declaration& declaration : declarationsOf(launch_, sources_)) {
      const findings::TracedRegion& region = launch_.regions[layouts_.size()];
      const Layout& layout = layouts_.emplace_back(std::move(declaration), region, narrowest[layouts_.size()]);
      ArrayView& array = view_.arrays.emplace_back(ArrayView{.name = layout.name(),
                                                             .isShared = region.isShared,
                                                             .isPartlySeen = launch_.onlyBlock.has_value(),
                                                             .count = layout.count(),
                                                             .rowLength = layout.rowLength()});
      for (int64_t at = 0; !region.isShared && array.count <= kMostCellsFilled && at < array.count; ++at) {
        const int64_t offset = layout.offsetOf(at) - region.begin;
        array.cells[at] = {valueAt(region.before, offset, layout.type().bytes, layout.type().kind),
                           valueAt(region.after, offset, layout.type().bytes, layout.type().kind)};
      }
    }
  }

  void addThread(uint32_t number) {
    const uint32_t perBlock = view_.block[0] * view_.block[1] * view_.block[2];
    ThreadView& thread = view_.threads.emplace_back(
        ThreadView{.block = launch_.onlyBlock.value_or(unravel(number / perBlock, view_.grid)),
                   .thread = unravel(number % perBlock, view_.block)});
    for (size_t axis = 0; axis < 3; ++axis)
      thread.index[axis] = thread.block[axis] * view_.block[axis] + thread.thread[axis];
    for (const TracedAccess& access : launch_.threads[number].accesses) {
      const auto add = [&](AccessView view) {
        view.round = access.round;
        view.barrierLine = access.barrier < 0 ? 0 : launch_.places[access.barrier].line;
        thread.accesses.push_back(std::move(view));
      };
      if (access.region < 0) {
        add({access.kind, "", access.offset, fmt::format("*{:#x}", static_cast<uint64_t>(access.offset)), "", true,
             false, launch_.places[access.place]});
        continue;
      }
      // A wide access covers several elements.
      const uint32_t step = std::min(layouts_[access.region].type().bytes, access.bytes);
      for (uint32_t part = 0; part < access.bytes; part += step) add(addAccess(number, access, part, step));
    }
  }

  AccessView addAccess(uint32_t thread, const TracedAccess& access, uint32_t part, uint32_t bytes) {
    const Layout& layout = layouts_[access.region];
    ArrayView& array = view_.arrays[access.region];
    const int64_t position = layout.positionAt(access.offset + part);
    const auto kind = bytes == layout.type().bytes ? layout.type().kind : ElementType::Kind::Unsigned;
    const std::string value = valueAt(access.value, part, bytes, kind);
    const bool reads = access.kind == TracedAccess::Kind::Read;
    (reads ? array.isRead : array.isWritten) = true;
    if (!array.isShared) {
      Cell& cell = array.cells[position];
      (reads ? cell.readers : cell.writers).insert(thread);
      cell.writes += reads ? 0 : 1;
      cell.hasPlainWrite = cell.hasPlainWrite || access.kind == TracedAccess::Kind::Write;
      const bool isKept = array.holds(position) && array.count <= kMostCellsFilled;
      if (!isKept && access.kind != TracedAccess::Kind::Atomic) (reads ? cell.before : cell.after) = value;
    }
    if (!array.holds(position)) outside_[&array].insert(position);
    return {access.kind, array.name,
            position,    layout.element(position),
            value,       !array.holds(position),
            false,       launch_.places[access.place]};
  }

  void addNotes(const ArrayView& array, const Layout& layout) {
    const auto note = [&](const std::vector<std::string>& items, bool isPlural, const std::string& what, bool isFault) {
      if (!items.empty())
        view_.notes.push_back({fmt::format("{} {} {}.", listed(items), isPlural ? "were" : "was", what), isFault});
    };
    std::vector<std::string> outside, contested, repeated, unwritten;
    for (const int64_t position : outside_[&array]) outside.push_back(layout.element(position));
    for (const auto& [position, cell] : array.cells) {
      if (cell.writes > 1 && cell.hasPlainWrite)
        (cell.isContested() ? contested : repeated).push_back(layout.element(position));
    }
    int64_t missing = 0;
    for (const auto& [first, last] : array.neverWritten()) {
      unwritten.push_back(layout.element(first) + (first == last ? "" : " to " + layout.element(last)));
      missing += last - first + 1;
    }
    note(outside, outside.size() > 1,
         fmt::format("used, but {} has only {}", array.name, counted(array.count, "element")), true);
    note(contested, contested.size() > 1, "written by more than one thread", true);
    note(repeated, repeated.size() > 1, "written more than once, each time by the same thread", false);
    note(unwritten, missing > 1, "never written", false);
  }

  void markContestedAndIdle() {
    const bool someWork =
        std::ranges::any_of(view_.threads, [](const ThreadView& each) { return !each.accesses.empty(); });
    for (size_t number = 0; number < view_.threads.size(); ++number) {
      ThreadView& thread = view_.threads[number];
      for (AccessView& access : thread.accesses) {
        const auto array = std::ranges::find(view_.arrays, access.array, &ArrayView::name);
        access.isContested = access.kind != TracedAccess::Kind::Read && array != view_.arrays.end() &&
                             array->cells.contains(access.position) && array->cells.at(access.position).isContested();
      }
      if (!thread.accesses.empty()) continue;
      const findings::TracedThread& traced = launch_.threads[number];
      thread.wasSentHome = traced.finished && someWork;
      thread.idleness = !traced.finished ? "did not finish" : someWork ? "sent home" : "touched no memory";
      if (!thread.wasSentHome || traced.guard < 0) continue;
      const findings::SourcePlace& guard = launch_.places[traced.guard];
      std::string_view text = sources_.line(guard.file, guard.line);
      text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
      thread.guardLine = guard.line;
      thread.idleness += fmt::format(" by line {}{}{}", guard.line, text.empty() ? "" : ": ", printable(text));
    }
  }

  const TracedLaunch& launch_;
  Sources& sources_;
  LaunchView& view_;
  std::vector<Layout> layouts_;
  std::map<const ArrayView*, std::set<int64_t>> outside_;
};

}  // namespace

std::vector<std::pair<int64_t, int64_t>> ArrayView::neverWritten() const {
  std::vector<std::pair<int64_t, int64_t>> runs;
  if (isShared || isPartlySeen || !isWritten) return runs;
  int64_t next = 0;
  for (const auto& [position, cell] : cells) {
    if (!holds(position) || cell.writes == 0) continue;
    if (position > next) runs.emplace_back(next, position - 1);
    next = position + 1;
  }
  if (next < count) runs.emplace_back(next, count - 1);
  return runs;
}

bool LaunchView::hasRounds() const {
  return std::ranges::any_of(
      threads, [](const ThreadView& thread) { return !thread.accesses.empty() && thread.accesses.back().round > 0; });
}

std::string LaunchView::coordinates(const Triple& triple) const {
  if (rank == 1) return std::to_string(triple[0]);
  return fmt::format("({})", fmt::join(triple.begin(), triple.begin() + rank, ","));
}

LaunchView viewOf(const TracedLaunch& launch, Sources& sources) {
  LaunchView view{.kernel = printable(demangle(launch.symbol)), .grid = launch.grid, .block = launch.block};
  for (size_t axis = 1; axis < 3; ++axis) {
    if (launch.grid[axis] > 1 || launch.block[axis] > 1) view.rank = axis + 1;
  }
  view.shape = extentText(launch.grid, view.rank, "block") + " of " + extentText(launch.block, view.rank, "thread");
  if (launch.onlyBlock) view.shape = fmt::format("block {} of {}", view.coordinates(*launch.onlyBlock), view.shape);
  if (launch.omission.empty()) {
    ViewBuilder(launch, sources, view).build();
  } else {
    view.notes.push_back({"Not shown, because " + launch.omission + "."});
  }
  return view;
}

}  // namespace heddle::report::trace
