#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/report/profile/formats.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using findings::Counter;
using findings::Measurement;
using findings::Work;

constexpr size_t kMostTableRows = 20;
constexpr size_t kMostAdviceShown = 8;
constexpr size_t kMostHotLines = 3;
constexpr size_t kWidestName = 32;

std::string shortened(std::string_view text, size_t most) {
  std::string result = printable(text);
  if (result.size() <= most) return result;
  while ((result[most - 1] & 0xc0) == 0x80) --most;
  return result.substr(0, most - 1) + "…";
}

std::string shapeText(const std::array<uint32_t, 3>& size) {
  if (size[2] != 1) return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

/// The cost of a request, for loads and for stores. Each cost's counter follows that of its requests.
std::string perRequest(const findings::Counters& counters, Counter loads, Counter stores) {
  const auto text = [&](Counter requests) {
    const uint64_t cost = counters.at(static_cast<size_t>(requests) + 1);
    return counters[requests] != 0 ? fmt::format("{:.3g}", std::round(10.0 * cost / counters[requests]) / 10) : "-";
  };
  return text(loads) + " / " + text(stores);
}

class ProfilePrinter {
 public:
  ProfilePrinter(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources, TerminalStyle style)
      : profile_(profile), summary_(summary), sources_(sources), style_(style) {}

  std::string print() {
    printHeading();
    printTable();
    printHotLines();
    printAdvice();
    if (!summary_.advice.empty() || !summary_.notes.empty()) text_ += '\n';
    for (const std::string& advice : summary_.advice) text_ += painted("1;33", "advice") + ": " + advice + '\n';
    for (const std::string& note : summary_.notes) text_ += painted("1", "note") + ": " + printable(note) + '\n';
    return std::move(text_);
  }

 private:
  std::string painted(std::string_view colour, const std::string& text) const {
    return style_.usesColour ? fmt::format("\033[{}m{}\033[0m", colour, text) : text;
  }

  void printHeading() {
    if (profile_.spans.empty()) {
      text_ += "heddle profile: no kernel ran to its end on the CPU device\n";
      return;
    }
    const auto sum = [](const auto& byWork) {
      return byWork[Work::ToDevice] + byWork[Work::ToHost] + byWork[Work::OnDevice];
    };
    const uint64_t launches = summary_.counts[Work::Launch];
    const uint64_t copies = sum(summary_.counts);
    text_ += fmt::format("\n{}: {} {} in {}", painted("1", "heddle profile"), launches,
                         launches == 1 ? "launch" : "launches", timeText(summary_.times[Work::Launch]));
    if (copies != 0)
      text_ += fmt::format(", {} {} in {}", copies, copies == 1 ? "copy" : "copies", timeText(sum(summary_.times)));
    text_ += ", predicted for the " + profile_.gpu.name + '\n';
    if (std::ranges::any_of(profile_.spans, &findings::Span::stream)) {
      text_ += fmt::format("from the first start to the last end, over all streams: {}\n",
                           timeText(summary_.end - std::ranges::min(profile_.spans, {}, &findings::Span::start).start));
    }
  }

  static std::vector<std::string> cellsOf(const KernelRow& row) {
    const Measurement& one = *row.shown;
    return {shortened(row.name, kWidestName) + (one.watchedShare < 1 ? " (sampled)" : ""),
            shapeText(one.grid) + ", " + shapeText(one.block),
            std::string(termOf(one.bound).label),
            std::to_string(row.launches),
            (row.isMixed ? "≤" : "") + timeText(one.time),
            fmt::format("{:.0f}", one.dramBytes / one.time / 1e3),
            fmt::format("{}{}", one.registersAreEstimate ? "~" : "", one.registers),
            fmt::format("{:.0f}%", one.occupancy),
            fmt::format("{:.1f}", activeLanes(one.counters)),
            perRequest(one.counters, Counter::GlobalLoadRequests, Counter::GlobalStoreRequests),
            perRequest(one.counters, Counter::SharedLoadRequests, Counter::SharedStoreRequests)};
  }

  void printTable() {
    if (summary_.rows.empty()) return;
    constexpr size_t kLeftColumns = 3;
    std::vector<std::vector<std::string>> table = {{"kernel", "grid, block", "bound by", "calls", "each", "GB/s",
                                                    "regs", "occup.", "lanes", "sectors", "wavefronts"}};
    for (const KernelRow& row : summary_.rows) {
      if (table.size() <= kMostTableRows) table.push_back(cellsOf(row));
    }
    std::vector<size_t> widths(table[0].size());
    for (const auto& cells : table) {
      for (size_t column = 0; column < cells.size(); ++column)
        widths[column] = std::max(widths[column], widthOf(cells[column]));
    }
    text_ += '\n';
    for (const auto& cells : table) {
      std::string line;
      for (size_t column = 0; column < cells.size(); ++column) {
        const std::string padding(widths[column] - widthOf(cells[column]), ' ');
        line += (column == 0 ? "" : "  ") + (column < kLeftColumns ? cells[column] + padding : padding + cells[column]);
      }
      text_ += (&cells == table.data() ? painted("1", line) : line) + '\n';
    }
    if (summary_.rows.size() > kMostTableRows) {
      text_ += fmt::format("and {} more, which --json and --html have\n", summary_.rows.size() - kMostTableRows);
    }
    text_ += painted("2",
                     "(GB/s are of DRAM; occupancy is the most that would fit; sectors of global and wavefronts of "
                     "shared memory are\nfor each request: loads / stores)") +
             '\n';
  }

  std::string sourceOf(const std::string& file, uint32_t line) {
    const std::string_view text = sources_.line(file, line);
    return shortened(text.substr(std::min(text.find_first_not_of(" \t"), text.size())), 110);
  }

  void printHotLines() {
    std::map<std::pair<std::string, uint32_t>, double> times;
    for (const KernelRow& row : summary_.rows) {
      for (const findings::LineProfile& line : row.shown->lines) {
        if (line.line != 0) times[{line.file, line.line}] += line.share * row.time;
      }
    }
    if (!times.empty()) text_ += '\n' + painted("1", "the lines that take most of the kernels' time") + '\n';
    for (size_t count = 0; count < kMostHotLines && !times.empty(); ++count) {
      const auto hottest =
          times.extract(std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; }));
      const auto& [file, line] = hottest.key();
      const double share = hottest.mapped() / summary_.times[Work::Launch];
      if (count > 0 && share < 0.02) break;
      text_ += fmt::format("{:4.0f}%  {}:{}  {}\n", 100 * share, printable(displayPath(file)), line,
                           painted("2", sourceOf(file, line)));
    }
  }

  void printAdvice() {
    struct Entry {
      const KernelRow* row;
      const findings::Advice* advice;
      double saving;
    };
    std::vector<Entry> entries;
    for (const KernelRow& row : summary_.rows) {
      for (const findings::Advice& advice : row.shown->advice) {
        const bool isRepeated = std::ranges::any_of(entries, [&](const Entry& other) {
          return other.row->name == row.name && other.advice->line == advice.line &&
                 other.advice->cause == advice.cause && other.advice->access == advice.access;
        });
        if (!isRepeated) entries.push_back({&row, &advice, row.time * (1 - advice.timeAfter / row.shown->time)});
      }
    }
    std::ranges::sort(entries, {},
                      [](const Entry& entry) { return std::tuple(-entry.saving, entry.row, entry.advice); });
    for (const Entry& entry : std::span(entries).first(std::min(entries.size(), kMostAdviceShown)))
      printOne(*entry.row, *entry.advice);
    if (entries.size() > kMostAdviceShown) {
      text_ +=
          fmt::format("\n{} more with less to gain, which --json and --html have\n", entries.size() - kMostAdviceShown);
    }
    if (entries.empty() && !summary_.rows.empty()) text_ += "\nNothing to blame in the kernels.\n";
  }

  void printOne(const KernelRow& row, const findings::Advice& advice) {
    const AdviceText words = textOf(advice, *row.shown, profile_.gpu);
    text_ += fmt::format("\n{}: {}\n", painted("1;33", fmt::format("advice[{}]", words.kind)),
                         painted("1", fmt::format("kernel `{}`: {}", shortened(row.name, 80), words.cause)));
    const std::string margin(std::to_string(advice.line).size(), ' ');
    if (advice.line != 0)
      text_ += fmt::format(" {}--> {}:{}\n", margin, printable(displayPath(advice.file)), advice.line);
    if (const std::string source = sourceOf(advice.file, advice.line); !source.empty()) {
      text_ += fmt::format(" {} | {}\n", advice.line, source);
    }
    text_ += fmt::format(" {} = {}\n{}: {}\n{}: {}\n", margin, words.detail, painted("1;36", "help"), words.fix,
                         painted("1;32", "gain"), words.gain);
  }

  const findings::Profile& profile_;
  const ProfileSummary& summary_;
  Sources& sources_;
  TerminalStyle style_;
  std::string text_;
};

}  // namespace

std::string profileText(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources,
                        TerminalStyle style) {
  return ProfilePrinter(profile, summary, sources, style).print();
}

}  // namespace heddle::report
