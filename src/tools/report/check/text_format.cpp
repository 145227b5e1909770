#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tools/report/check/formats.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

constexpr size_t kPageWidth = 100;
constexpr size_t kLongestLineShown = 140;
constexpr size_t kCallersShown = 3;

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kBlue = "1;34";

class TextWriter {
 public:
  TextWriter(Sources& sources, Colour colour) : sources_(sources), colour_(colour) {}

  void write(const Diagnostic& diagnostic) {
    tone_ = diagnostic.severity == findings::Severity::Error ? kRed : kYellow;
    const std::string tag = fmt::format("{}[{}]", nameOf(diagnostic.severity), rowOf(diagnostic.kind).name);
    const std::string rank = diagnostic.rank ? fmt::format("rank {}: ", *diagnostic.rank) : "";
    text += fmt::format("\n{}{}\n", paint(tone_, tag), paint(kBold, ": " + rank + printable(headline(diagnostic))));
    gutter_ = 2;
    for (const Label& label : diagnostic.labels) gutter_ = std::max(gutter_, std::to_string(label.place.line).size());
    const Label* previous = nullptr;
    for (const Label& label : diagnostic.labels) writeLabel(label, std::exchange(previous, &label));
    for (const std::string& note : allNotes(diagnostic)) writeParagraph("note", kBold, note);
    if (!diagnostic.help.empty()) writeParagraph("help", kGreen, diagnostic.help);
  }

  /// Breaks lines between words, but never inside code.
  void writeParagraph(std::string_view title, std::string_view style, const std::string& content) {
    const size_t indent = title.size() + 1;
    text += paint(style, title) + ":";
    size_t column = indent;
    std::string word;
    for (const char c : printable(content) + " ") {
      if (c != ' ' || std::ranges::count(word, '`') % 2 != 0) {
        word += c;
        continue;
      }
      if (column > indent && column + 1 + widthOf(word) > kPageWidth) {
        text += "\n" + std::string(indent, ' ');
        column = indent;
      }
      column += 1 + widthOf(word);
      text += " " + std::exchange(word, {});
    }
    text += (word.empty() ? "" : " " + word) + "\n";
  }

  std::string paint(std::string_view style, std::string_view content) const {
    return colour_ == Colour::On ? fmt::format("\x1b[{}m{}\x1b[0m", style, content) : std::string(content);
  }

  std::string text;

 private:
  std::string margin(std::string_view number, std::string_view mark) const {
    return paint(kBlue, fmt::format("{:>{}}{}", number, gutter_, mark));
  }

  void writeLabel(const Label& label, const Label* previous) {
    const std::string_view style = label.isPrimary ? tone_ : kBlue;
    const SourcePlace& place = label.place;
    const std::string_view line = sources_.line(place.file, place.line);
    if (label.length == 0) {
      const std::string where = place.line != 0 ? printable(placeText(place)) + ": " : "";
      text += fmt::format("{} {}{}\n", margin("", "-->"), where, paint(style, printable(label.text)));
      return;
    }
    const bool isLong = line.size() > kLongestLineShown;
    const size_t start = isLong ? place.column - 1 - std::min<size_t>(place.column - 1, kLongestLineShown / 4) : 0;
    const std::string_view shown = line.substr(start, kLongestLineShown);
    const std::string cut = start != 0 ? "..." : "";
    if (isLong || previous == nullptr || previous->place.line != place.line || previous->place.file != place.file) {
      text += fmt::format("{} {}\n{} {}{}{}\n", margin("", "-->"), printable(placeText(place)),
                          margin(std::to_string(place.line), " |"), cut, printable(shown),
                          start + shown.size() < line.size() ? "..." : "");
    }
    const size_t offset = place.column - 1 - start;
    const std::string indent(cut.size() + widthOf(printable(shown.substr(0, offset))), ' ');
    const std::string marks(widthOf(printable(shown.substr(offset, label.length))), label.isPrimary ? '^' : '-');
    const std::string words = printable(label.text);
    const std::string edge = margin("", " |");
    if (gutter_ + indent.size() + marks.size() + widthOf(words) + 4 <= kPageWidth || marks.size() < 8) {
      text += fmt::format("{} {}{}\n", edge, indent, paint(style, marks + " " + words));
    } else {
      text += fmt::format("{0} {1}{2}\n{0} {1}{3}\n", edge, indent, paint(style, marks), paint(style, words));
    }
    for (size_t at = 0; at < std::min(label.callers.size(), kCallersShown); ++at) {
      text += fmt::format("{} called from {}\n", margin("", " ="), printable(callerText(label.callers[at])));
    }
  }

  Sources& sources_;
  Colour colour_;
  std::string_view tone_;
  size_t gutter_ = 0;
};

}  // namespace

std::string checkText(const CheckReport& report, Sources& sources, Colour colour) {
  TextWriter writer(sources, colour);
  for (const std::string& omission : report.omissions()) writer.writeParagraph("incomplete", kYellow, omission);
  for (const Diagnostic& diagnostic : report.diagnostics) writer.write(diagnostic);
  if (!report.diagnostics.empty()) writer.text += "\n";
  for (const std::string& note : report.notes) writer.writeParagraph("note", kBold, note);

  const std::string_view tone = report.countOf(findings::Severity::Error) != 0 ? kRed
                                : report.isClean()                             ? kGreen
                                                                               : kYellow;
  return writer.text + "heddle check: " + writer.paint(tone, printable(report.summary())) + "\n";
}

}  // namespace heddle::report
