// The forms that a trace is shown in.
#pragma once

#include <span>

#include "support/error.h"
#include "tools/report/trace/rounds.h"

namespace heddle::report::trace {

/// For a terminal: a table of the threads for each round, then each small array that was written.
std::string toText(std::span<const LaunchView> launches, bool colour);

/// An SVG element: what was read, the threads, and what was written. Empty if the launch is not shown.
std::string toPicture(const LaunchView& launch);
/// Another: shared memory, round by round. Empty if there is none to draw.
std::string toPicture(const LaunchView& launch, std::span<const Round> rounds);

/// A page with the picture and the table of each launch. The content of its body also stands by itself.
Result<std::string> toHtml(std::span<const LaunchView> launches);

std::string toJson(std::span<const LaunchView> launches);

/// Part of a table's cell.
struct Phrase {
  std::string text;
  bool isFault = false;
};

/// What a thread read, or wrote.
std::vector<Phrase> phrasesOf(const Turn& turn, bool writes);
/// With the middle of a long list left out.
std::vector<Phrase> shortened(std::vector<Phrase> phrases);

}  // namespace heddle::report::trace
