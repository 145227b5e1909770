// The picture is a stack of bands, each a grid of boxes: the arrays that were read, the threads, and the arrays that
// were written. A block has one colour, which its threads give to what they write.
#include <fmt/core.h>

#include <algorithm>

#include "tools/report/text.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

constexpr int kNameWidth = 110;
constexpr int kPictureWidth = 760;
constexpr int kBlockGap = 10;
/// Up to here every band is one row of large boxes, joined by arrows.
constexpr int64_t kMostInOneRow = 16;
constexpr int64_t kMostDrawn = 1024;
constexpr int64_t kMostColumns = 32;

constexpr const char* kAlarm = "#c01c28";
/// Tints that people with any colour vision can tell from their neighbours, and none of them red.
constexpr std::array kBlockFills = {"#bfe0f5", "#fbe0a6", "#b5e6d3", "#e0d0f0", "#f7f2a8", "#cdd5df"};

struct Box {
  std::string text, caption, tip;
  std::string fill = "#fff", stroke = "#667";
  bool isDashed = false;
  std::string badge;
};

struct Point {
  int x, y;
};

class Picture {
 public:
  explicit Picture(const LaunchView& launch) : launch_(launch) {
    for (const ArrayView& array : launch.arrays) {
      if (!array.isShared && array.count <= kMostDrawn && (array.isRead || array.isWritten)) arrays_.push_back(&array);
    }
    int64_t longest = std::ssize(launch.threads);
    for (const ArrayView* array : arrays_) longest = std::max(longest, std::ssize(array->cells));
    hasArrows_ = longest <= kMostInOneRow;
    width_ = hasArrows_ ? (longest <= 10 ? 60 : 44) : longest <= 256 ? 38 : 20;
    height_ = hasArrows_ ? 34 : longest <= 256 ? 24 : 14;
  }

  std::string draw() {
    for (const ArrayView* array : arrays_) {
      if (array->isRead) drawArray(*array, false);
    }
    drawThreads();
    for (const ArrayView* array : arrays_) {
      if (array->isWritten) drawArray(*array, true);
    }
    const int bottom = y_ - (hasArrows_ ? 40 : 8);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The threads of {0}, and what each read and )"
        R"(wrote" width="{1}" viewBox="0 0 {1} {2}" font-family="sans-serif" font-size="{3}" text-anchor="middle" )"
        R"(fill="#1b1b1f"><rect width="100%" height="100%" rx="6" fill="#fff"/>{4}{5}</svg>)",
        escapeHtml(launch_.kernel), right_ + 16, bottom, hasArrows_ ? 14 : 11, hasArrows_ ? arrows() : "", shapes_);
  }

 private:
  struct Link {
    Point cell;
    uint32_t thread;
    bool writes, isFault;
  };

  const char* fillOf(uint32_t thread) const { return kBlockFills[launch_.blockOf(thread) % kBlockFills.size()]; }

  void drawLabel(Point at, std::string_view text, std::string_view attributes) {
    shapes_ += fmt::format(R"(<text x="{}" y="{}" {}>{}</text>)", at.x, at.y, attributes, escapeHtml(text));
  }

  /// With a white rim, so that it can be read where an arrow passes behind it.
  void drawCaption(Point at, std::string_view text) {
    drawLabel(at, text, R"(font-size="11" fill="#556" stroke="#fff" stroke-width="4" paint-order="stroke")");
  }

  void drawName(std::string_view name, std::string_view role) {
    drawLabel({12, y_ + 14}, name, R"(text-anchor="start" font-size="14" font-weight="bold")");
    drawLabel({12, y_ + 29}, role, R"(text-anchor="start" font-size="11" fill="#556")");
  }

  void drawBox(Point at, const Box& box, int radius) {
    shapes_ +=
        fmt::format(R"(<g><title>{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="{}" fill="{}" stroke="{}" )"
                    R"(stroke-width="{}"{}/>)",
                    escapeHtml(box.tip), at.x + 1, at.y + 1, width_ - 2, height_ - 2, radius, box.fill, box.stroke,
                    box.stroke == kAlarm ? 2 : 1, box.isDashed ? R"( stroke-dasharray="4 3")" : "");
    const size_t room = (width_ - 4) / (hasArrows_ ? 8 : 6);
    const std::string text = widthOf(box.text) <= room ? box.text : box.text.substr(0, room - 1) + "…";
    if (height_ > 14)
      drawLabel({at.x + width_ / 2, at.y + height_ / 2 + 4}, text, box.isDashed ? R"(fill="#667")" : "");
    if (height_ > 14 && !box.badge.empty()) {
      drawLabel({at.x + width_ - 3, at.y + 11}, box.badge,
                fmt::format(R"(text-anchor="end" font-size="10" font-weight="bold" fill="{}")", box.stroke));
    }
    shapes_ += "</g>";
    right_ = std::max(right_, at.x + width_);
  }

  Box boxOf(const ArrayView& array, int64_t position, const Cell& cell, bool writes) const {
    const std::set<uint32_t>& threads = writes ? cell.writers : cell.readers;
    Box box{.text = writes ? cell.after : cell.before, .caption = fmt::format("[{}]", position)};
    box.tip = fmt::format("{}[{}] = {}, {} by {}", array.name, position, box.text, writes ? "written" : "read",
                          counted(threads.size(), "thread"));
    if (threads.size() == 1) box.fill = fillOf(*threads.begin());
    if (threads.size() > 1) box.fill = "#e4e4e8";
    if (writes && cell.writes > 1) box.badge = fmt::format("×{}", cell.writes);
    if (writes && threads.empty()) {
      box.isDashed = true;
      box.caption += " never";
    }
    if (!array.holds(position)) box.caption += " outside";
    if (!array.holds(position) || (writes && cell.isContested())) {
      box.isDashed = !array.holds(position);
      box.fill = "#fde3e3";
      box.stroke = kAlarm;
    }
    if (width_ < 60) box.caption = fmt::format("[{}]", position);
    return box;
  }

  void drawArray(const ArrayView& array, bool writes) {
    drawName(array.name, writes ? "as written" : "as read");
    const int64_t natural = array.rowLength < array.count && array.rowLength <= kMostColumns ? array.rowLength : 0;
    const int64_t columns = hasArrows_ ? kMostInOneRow : natural != 0 ? natural : width_ > 20 ? 16 : kMostColumns;
    int64_t drawn = 0;
    for (const auto& [position, cell] : array.cells) {
      const std::set<uint32_t>& threads = writes ? cell.writers : cell.readers;
      if (!array.holds(position) && threads.empty()) continue;
      const Point at = {static_cast<int>(kNameWidth + drawn % columns * width_),
                        static_cast<int>(y_ + drawn / columns * height_)};
      const Box box = boxOf(array, position, cell, writes);
      drawBox(at, box, 0);
      ++drawn;
      if (!hasArrows_) continue;
      drawCaption({at.x + width_ / 2, writes ? at.y + height_ + 13 : at.y - 4}, box.caption);
      for (const uint32_t thread : threads) {
        links_.push_back({{at.x + width_ / 2, writes ? at.y : at.y + height_}, thread, writes, box.stroke == kAlarm});
      }
    }
    endBand(static_cast<int>((drawn + columns - 1) / columns) * height_);
  }

  void drawThread(Point at, uint32_t number) {
    const ThreadView& thread = launch_.threads[number];
    const std::string index = launch_.coordinates(thread.index);
    Box box{.text = launch_.rank == 1 ? index : index.substr(1, index.size() - 2), .fill = fillOf(number)};
    box.tip = fmt::format("thread {} of block {}, index {} {}", launch_.coordinates(thread.thread),
                          launch_.coordinates(thread.block), index, thread.idleness);
    if (thread.accesses.empty()) box = {.text = box.text, .tip = box.tip, .isDashed = true};
    if (std::ranges::any_of(thread.accesses, &AccessView::isOutside)) box.stroke = kAlarm;
    drawBox(at, box, height_ / 2);
    if (hasArrows_ && thread.wasSentHome)
      drawCaption({at.x + width_ / 2, at.y + height_ + 18}, width_ < 60 ? "home" : "sent home");
    threads_.push_back({at.x + width_ / 2, at.y});
  }

  /// Blocks stand as they do in the grid, and wrap where that is too wide.
  void drawThreads() {
    drawName("threads", "by index");
    const uint32_t perBlock = launch_.block[0] * launch_.block[1] * launch_.block[2];
    const uint32_t columns =
        hasArrows_ ? perBlock : std::min<uint32_t>(launch_.block[0], width_ > 20 ? 16 : kMostColumns);
    const Point size = {static_cast<int>(columns) * width_,
                        static_cast<int>((perBlock + columns - 1) / columns) * height_};
    Point corner = {kNameWidth, y_};
    for (uint32_t first = 0; first < launch_.threads.size(); first += perBlock) {
      const Triple& block = launch_.threads[first].block;
      if (!hasArrows_ && first != 0 && (block[0] == 0 || corner.x + size.x > kPictureWidth)) {
        corner = {kNameWidth, corner.y + size.y + 28};
      }
      shapes_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="8" fill="none" stroke="#99a"/>)",
                             corner.x - 3, corner.y - 4, size.x + 6, size.y + 8);
      drawCaption({corner.x + size.x / 2, corner.y - 9}, (size.x < 44 ? "" : "block ") + launch_.coordinates(block));
      for (uint32_t at = 0; at < perBlock; ++at) {
        drawThread(
            {corner.x + static_cast<int>(at % columns) * width_, corner.y + static_cast<int>(at / columns) * height_},
            first + at);
      }
      corner.x += size.x + kBlockGap;
    }
    endBand(corner.y + size.y - y_);
  }

  void endBand(int height) { y_ += std::max(height, 32) + (hasArrows_ ? 66 : 32); }

  std::string arrows() const {
    std::string text;
    for (const Link& link : links_) {
      const Point thread = threads_[link.thread];
      const Point from = link.writes ? Point{thread.x, thread.y + height_} : link.cell;
      const Point to = link.writes ? link.cell : thread;
      text += fmt::format(R"(<path d="M{0} {1}C{0} {4} {2} {4} {2} {3}m-3 -6l3 6l3 -6" fill="none" stroke="{5}"/>)",
                          from.x, from.y, to.x, to.y, (from.y + to.y) / 2, link.isFault ? kAlarm : "#778");
    }
    return text;
  }

  const LaunchView& launch_;
  std::vector<const ArrayView*> arrays_;
  bool hasArrows_;
  int width_, height_;
  int y_ = 28, right_ = kNameWidth;
  std::string shapes_;
  std::vector<Link> links_;
  std::vector<Point> threads_;
};

}  // namespace

std::string toPicture(const LaunchView& launch) { return launch.threads.empty() ? "" : Picture(launch).draw(); }

}  // namespace heddle::report::trace
