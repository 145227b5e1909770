// The first block's shared memory after each round that wrote it. An arrow leads from each element that a thread read
// to each that it wrote, so a reduction shows as its tree.
#include <fmt/core.h>

#include <algorithm>

#include "tools/report/text.h"
#include "tools/report/trace/band.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

/// Where the boxes of each array were drawn last.
using Bands = std::map<std::string, Band>;

Box boxInRound(const LaunchView& launch, const ArrayView& array, int64_t position, const Cell& cell) {
  Box box{.text = cell.after, .isDashed = cell.after.empty()};
  box.tip = describeCell(array, position) + (box.isDashed ? " has not been written" : " = " + cell.after);
  if (!cell.writers.empty()) {
    box.fill = tintOf(0);
    box.tip += ", written by " + (cell.writers.size() > 1
                                      ? counted(cell.writers.size(), "thread")
                                      : "thread " + launch.coordinates(launch.threads[*cell.writers.begin()].thread));
  }
  if (cell.writes > 1) box.badge = fmt::format("×{}", cell.writes);
  if (!array.holds(position) || cell.isContested()) markFault(box, !array.holds(position));
  return box;
}

void drawFlow(Canvas& canvas, const Turn& turn, const Bands& before, const Bands& after) {
  const auto cornerOf = [](const Bands& bands, const AccessView& access) -> const Point* {
    const auto band = bands.find(access.array);
    if (band == bands.end() || !band->second.isOneRow) return nullptr;
    const auto corner = band->second.corners.find(access.position);
    return corner != band->second.corners.end() ? &corner->second : nullptr;
  };
  const int middle = canvas.boxWidth() / 2;
  std::set<const Point*> sources, targets;
  for (const AccessView& access : turn.accesses) {
    const bool reads = access.kind == findings::TracedAccess::Kind::Read;
    if (const Point* corner = cornerOf(reads ? before : after, access)) (reads ? sources : targets).insert(corner);
  }
  std::set<std::array<int, 4>> arrows;
  for (const Point* from : sources) {
    for (const Point* to : targets)
      arrows.insert({from->x + middle, from->y + canvas.boxHeight(), to->x + middle, to->y});
  }
  for (const auto& [fromX, fromY, toX, toY] : arrows) canvas.drawArrow({fromX, fromY}, {toX, toY}, false);
}

}  // namespace

std::string toPicture(const LaunchView& launch, std::span<const Round> rounds) {
  if (rounds.empty() || rounds.front().shared.empty()) return "";
  int64_t mostBoxes = 0;
  for (const Snapshot& snapshot : rounds.front().shared) mostBoxes = std::max(mostBoxes, snapshot.array->count);
  Canvas canvas(mostBoxes);
  const char* const heading =
      R"(text-anchor="start" font-size="11" font-style="italic" fill="#556" stroke="#fff" stroke-width="4" paint-order="stroke")";
  canvas.drawLabel({12, 18}, "shared memory of block " + launch.coordinates(launch.threads.front().block), heading);
  int top = 50;
  Bands latest;
  for (const Round& round : rounds) {
    Bands drawn;
    for (const Snapshot& snapshot : round.shared) {
      if (!snapshot.isWritten) continue;
      if (drawn.empty()) canvas.drawLabel({12, top - 6}, round.title.substr(0, round.title.find(',')), heading);
      std::vector<int64_t> positions;
      positions.reserve(snapshot.cells.size());
      for (const auto& [position, cell] : snapshot.cells) positions.push_back(position);
      const Band& band = drawn[snapshot.array->name] = layOutBand(canvas, *snapshot.array, positions, top);
      canvas.drawName(top, snapshot.array->name, "");
      for (const auto& [position, at] : band.corners)
        canvas.drawBox(at, boxInRound(launch, *snapshot.array, position, snapshot.cells.at(position)), 0);
      top += band.height + (canvas.hasArrows() ? 44 : 28);
    }
    for (const Turn& turn : round.turns) {
      if (launch.blockOf(turn.thread) == 0) drawFlow(canvas, turn, latest, drawn);
    }
    for (auto& [name, band] : drawn) latest[name] = std::move(band);
  }
  if (rounds.size() > kMostSnapshots)
    canvas.drawLabel({12, top - 16},
                     fmt::format("The tables have {} more.", counted(rounds.size() - kMostSnapshots, "round")),
                     heading);
  return canvas.finish("The shared memory of " + launch.kernel + " between its barriers", top - 8);
}

}  // namespace heddle::report::trace
