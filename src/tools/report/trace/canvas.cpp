#include "tools/report/trace/canvas.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/report/text.h"

namespace heddle::report::trace {

Canvas::Canvas(int64_t mostBoxes)
    : hasArrows_(mostBoxes <= 16),
      box_(hasArrows_         ? Point{mostBoxes <= 10 ? 60 : 44, 34}
           : mostBoxes <= 272 ? Point{38, 24}
                              : Point{20, 14}) {}

void Canvas::drawLabel(Point at, std::string_view text, std::string_view attributes) {
  shapes_ += fmt::format(R"(<text x="{}" y="{}" {}>{}</text>)", at.x, at.y, attributes, escapeHtml(text));
}

void Canvas::drawCaption(Point at, std::string_view text) {
  drawLabel(at, text, R"(font-size="11" fill="#556" stroke="#fff" stroke-width="4" paint-order="stroke")");
}

void Canvas::drawName(int top, std::string_view name, std::string_view role) {
  drawLabel({12, top + 14}, name, R"(text-anchor="start" font-size="14" font-weight="bold")");
  drawLabel({12, top + 29}, role, R"(text-anchor="start" font-size="11" fill="#556")");
}

void Canvas::drawBox(Point at, const Box& box, int radius) {
  const auto [width, height] = box_;
  shapes_ +=
      fmt::format(R"(<g><title>{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="{}" fill="{}" stroke="{}" )"
                  R"(stroke-width="{}"{}/>)",
                  escapeHtml(box.tip), at.x + 1, at.y + 1, width - 2, height - 2, radius, box.fill, box.stroke,
                  box.stroke == kAlarm ? 2 : 1, box.isDashed ? R"( stroke-dasharray="4 3")" : "");
  const size_t room = (width - 4) / (hasArrows_ ? 8 : 6);
  const std::string text = widthOf(box.text) <= room ? box.text : box.text.substr(0, room - 1) + "…";
  if (height > 14) drawLabel({at.x + width / 2, at.y + height / 2 + 4}, text, box.isDashed ? R"(fill="#667")" : "");
  if (height > 14 && !box.badge.empty()) {
    drawLabel({at.x + width - 3, at.y + 11}, box.badge,
              fmt::format(R"(text-anchor="end" font-size="10" font-weight="bold" fill="{}")", box.stroke));
  }
  shapes_ += "</g>";
  right_ = std::max(right_, at.x + width);
}

void Canvas::drawFrame(Point corner, Point size) {
  shapes_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="8" fill="none" stroke="#99a"/>)",
                         corner.x - 3, corner.y - 4, size.x + 6, size.y + 8);
}

void Canvas::drawArrow(Point from, Point to, bool isFault) {
  arrows_ += fmt::format(R"(<path d="M{0} {1}C{0} {4} {2} {4} {2} {3}m-3 -6l3 6l3 -6" fill="none" stroke="{5}"/>)",
                         from.x, from.y, to.x, to.y, (from.y + to.y) / 2, isFault ? kAlarm : "#778");
}

std::string Canvas::finish(std::string_view description, int height) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{0}" width="{1}" viewBox="0 0 {1} {2}" )"
      R"(font-family="sans-serif" font-size="{3}" text-anchor="middle" fill="#1b1b1f">)"
      R"(<rect width="100%" height="100%" rx="6" fill="#fff"/>{4}{5}</svg>)",
      escapeHtml(description), std::max(right_ + 16, 300), height, hasArrows_ ? 14 : 11, arrows_, shapes_);
}

const char* tintOf(uint32_t number) {
  constexpr std::array kTints = {"#bfe0f5", "#fbe0a6", "#b5e6d3", "#e0d0f0", "#f7f2a8", "#cdd5df"};
  return kTints[number % kTints.size()];
}

}  // namespace heddle::report::trace
