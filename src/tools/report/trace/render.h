// The forms that a trace is shown in.
#pragma once

#include <span>

#include "support/error.h"
#include "tools/report/trace/view.h"

namespace heddle::report::trace {

/// For a terminal: a table of the threads, then each small array that was written.
std::string toText(std::span<const LaunchView> launches, bool colour);

/// An SVG element: what was read, the threads, and what was written. Empty if the launch is not shown.
std::string toPicture(const LaunchView& launch);

/// A page with the picture and the table of each launch. The content of its body also stands by itself.
Result<std::string> toHtml(std::span<const LaunchView> launches);

std::string toJson(std::span<const LaunchView> launches);

/// Part of a table's cell.
struct Phrase {
  std::string text;
  bool isFault = false;
};

/// What a thread read, or wrote, with the middle of a long list left out.
std::vector<Phrase> phrasesOf(const ThreadView& thread, bool writes);

}  // namespace heddle::report::trace
