// The boxes, words and arrows that a trace's pictures are made of.
#pragma once

#include <string>

namespace heddle::report::trace {

inline constexpr const char* kAlarm = "#c01c28";
/// Of the margin on the left, where a band has its name.
inline constexpr int kNameWidth = 110;

struct Box {
  std::string text, caption, tip;
  std::string fill = "#fff", stroke = "#667";
  bool isDashed = false;
  std::string badge;
};

struct Point {
  int x, y;
};

class Canvas {
 public:
  /// All boxes have one size, which depends on how many the fullest band has.
  explicit Canvas(int64_t mostBoxes);

  /// Whether every band is one row of large boxes, which arrows may join.
  bool hasArrows() const { return hasArrows_; }
  int boxWidth() const { return box_.x; }
  int boxHeight() const { return box_.y; }
  /// For a band that has no rows of its own.
  int columns() const { return box_.x > 20 ? 16 : 32; }

  void drawLabel(Point at, std::string_view text, std::string_view attributes);
  /// With a white rim, so that it can be read where an arrow passes behind it.
  void drawCaption(Point at, std::string_view text);
  void drawName(int top, std::string_view name, std::string_view role);
  void drawBox(Point at, const Box& box, int radius);
  void drawFrame(Point corner, Point size);
  /// Downwards, behind all else.
  void drawArrow(Point from, Point to, bool isFault);

  /// An SVG element.
  std::string finish(std::string_view description, int height) const;

 private:
  bool hasArrows_;
  Point box_;
  int right_ = kNameWidth;
  std::string arrows_, shapes_;
};

/// Tints that people with any colour vision can tell from their neighbours, and none of them red.
const char* tintOf(uint32_t number);

}  // namespace heddle::report::trace
