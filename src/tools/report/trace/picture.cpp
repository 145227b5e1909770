// The picture is a stack of bands, each a grid of boxes: the arrays that were read, the threads, and the arrays that
// were written. A block has one colour, which its threads give to what they write.
#include <fmt/core.h>

#include <algorithm>

#include "tools/report/text.h"
#include "tools/report/trace/band.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

constexpr int kPictureWidth = 760;
constexpr int kBlockGap = 10;
constexpr int64_t kMostDrawn = 2048;

bool isDrawn(const ArrayView& array) {
  return !array.isShared && std::ssize(array.cells) <= kMostDrawn && (array.isRead || array.isWritten);
}

int64_t mostBoxesOf(const LaunchView& launch) {
  int64_t most = std::ssize(launch.threads);
  for (const ArrayView& array : launch.arrays) {
    if (isDrawn(array)) most = std::max(most, std::ssize(array.cells));
  }
  return most;
}

class Picture {
 public:
  explicit Picture(const LaunchView& launch) : launch_(launch), canvas_(mostBoxesOf(launch)) {}

  std::string draw() {
    for (const ArrayView& array : launch_.arrays) {
      if (isDrawn(array) && array.isRead) drawArray(array, false);
    }
    drawThreads();
    for (const ArrayView& array : launch_.arrays) {
      if (isDrawn(array) && array.isWritten) drawArray(array, true);
    }
    for (const Link& link : links_) {
      const Point thread = threads_[link.thread];
      if (link.writes) canvas_.drawArrow({thread.x, thread.y + height_}, link.cell, link.isFault);
      if (!link.writes) canvas_.drawArrow(link.cell, thread, link.isFault);
    }
    return canvas_.finish("The threads of " + launch_.kernel + ", and what each read and wrote",
                          y_ - (canvas_.hasArrows() ? 40 : 8));
  }

 private:
  struct Link {
    Point cell;
    uint32_t thread;
    bool writes, isFault;
  };

  const char* fillOf(uint32_t thread) const { return tintOf(launch_.blockOf(thread)); }

  Box boxOf(const ArrayView& array, int64_t position, const Cell& cell, bool writes) const {
    const std::set<uint32_t>& threads = writes ? cell.writers : cell.readers;
    Box box{.text = writes ? cell.after : cell.before, .caption = fmt::format("[{}]", position)};
    box.tip = fmt::format("{} = {}, {} by {}", describeCell(array, position), box.text, writes ? "written" : "read",
                          counted(threads.size(), "thread"));
    if (threads.size() == 1) box.fill = fillOf(*threads.begin());
    if (threads.size() > 1) box.fill = "#e4e4e8";
    if (writes && cell.writes > 1) box.badge = fmt::format("×{}", cell.writes);
    if (writes && threads.empty() && !array.isPartlySeen) {
      box.isDashed = true;
      box.caption += " never";
    }
    if (!array.holds(position)) box.caption += " outside";
    if (!array.holds(position) || (writes && cell.isContested())) markFault(box, !array.holds(position));
    if (width_ < 60) box.caption = fmt::format("[{}]", position);
    return box;
  }

  void drawArray(const ArrayView& array, bool writes) {
    std::vector<int64_t> positions;
    const bool isWhole = std::ssize(array.cells) >= array.count;
    for (const auto& [position, cell] : array.cells) {
      if ((isWhole && array.holds(position)) || !(writes ? cell.writers : cell.readers).empty())
        positions.push_back(position);
    }
    canvas_.drawName(y_, array.name, writes ? "as written" : "as read");
    if (!isWhole)
      canvas_.drawLabel({kNameWidth, y_ - 18}, "from " + describeCell(array, positions.front()),
                        R"(text-anchor="start" font-size="11" fill="#556")");
    const Band band = layOutBand(canvas_, array, positions, y_);
    for (const auto& [position, at] : band.corners) {
      const Cell& cell = array.cells.at(position);
      const Box box = boxOf(array, position, cell, writes);
      canvas_.drawBox(at, box, 0);
      if (!canvas_.hasArrows() || !band.isOneRow) continue;
      canvas_.drawCaption({at.x + width_ / 2, writes ? at.y + height_ + 13 : at.y - 4}, box.caption);
      for (const uint32_t thread : writes ? cell.writers : cell.readers)
        links_.push_back({{at.x + width_ / 2, writes ? at.y : at.y + height_}, thread, writes, box.stroke == kAlarm});
    }
    endBand(band.height);
  }

  void drawThread(Point at, uint32_t number) {
    const ThreadView& thread = launch_.threads[number];
    const std::string index = launch_.coordinates(thread.index);
    Box box{.text = launch_.rank == 1 ? index : index.substr(1, index.size() - 2), .fill = fillOf(number)};
    box.tip = fmt::format("thread {} of block {}, index {} {}", launch_.coordinates(thread.thread),
                          launch_.coordinates(thread.block), index, thread.idleness);
    if (thread.accesses.empty()) box = {.text = box.text, .tip = box.tip, .isDashed = true};
    if (std::ranges::any_of(thread.accesses, &AccessView::isOutside)) box.stroke = kAlarm;
    canvas_.drawBox(at, box, height_ / 2);
    if (canvas_.hasArrows() && launch_.rank == 1 && thread.wasSentHome)
      canvas_.drawCaption({at.x + width_ / 2, at.y + height_ + 18}, width_ < 60 ? "home" : "sent home");
    threads_.push_back({at.x + width_ / 2, at.y});
  }

  /// Blocks stand as they do in the grid, and wrap where that is too wide.
  void drawThreads() {
    canvas_.drawName(y_, "threads", "by index");
    const uint32_t perBlock = launch_.block[0] * launch_.block[1] * launch_.block[2];
    const bool isOneRow = canvas_.hasArrows() && launch_.rank == 1;
    const uint32_t columns = isOneRow ? perBlock : std::min<uint32_t>(launch_.block[0], canvas_.columns());
    const Point size = {static_cast<int>(columns) * width_,
                        static_cast<int>((perBlock + columns - 1) / columns) * height_};
    Point corner = {kNameWidth, y_};
    for (uint32_t first = 0; first < launch_.threads.size(); first += perBlock) {
      const Triple& block = launch_.threads[first].block;
      if (!isOneRow && first != 0 && (block[0] == 0 || corner.x + size.x > kPictureWidth)) {
        corner = {kNameWidth, corner.y + size.y + 28};
      }
      canvas_.drawFrame(corner, size);
      canvas_.drawCaption({corner.x + size.x / 2, corner.y - 9},
                          (size.x < 44 ? "" : "block ") + launch_.coordinates(block));
      for (uint32_t at = 0; at < perBlock; ++at) {
        drawThread(
            {corner.x + static_cast<int>(at % columns) * width_, corner.y + static_cast<int>(at / columns) * height_},
            first + at);
      }
      corner.x += size.x + kBlockGap;
    }
    endBand(corner.y + size.y - y_);
  }

  void endBand(int height) { y_ += std::max(height, 32) + (canvas_.hasArrows() ? 66 : 40); }

  const LaunchView& launch_;
  Canvas canvas_;
  const int width_ = canvas_.boxWidth(), height_ = canvas_.boxHeight();
  int y_ = 34;
  std::vector<Link> links_;
  std::vector<Point> threads_;
};

}  // namespace

std::string toPicture(const LaunchView& launch) { return launch.threads.empty() ? "" : Picture(launch).draw(); }

}  // namespace heddle::report::trace
