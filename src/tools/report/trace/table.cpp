#include <fmt/core.h>

#include <algorithm>

#include "tools/report/text.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

constexpr size_t kMostPhrases = 4;
constexpr int64_t kMostCellsInTerminal = 16;

using TextCell = std::vector<Phrase>;
using TextRow = std::vector<TextCell>;

TextCell plain(std::string text) { return {{std::move(text)}}; }

std::string painted(const Phrase& phrase, bool colour) {
  return colour && phrase.isFault ? "\x1b[1;31m" + printable(phrase.text) + "\x1b[0m" : printable(phrase.text);
}

std::string joined(const TextCell& cell, bool colour) {
  std::string text;
  for (const Phrase& phrase : cell) text += (text.empty() ? "" : ", ") + painted(phrase, colour);
  return text;
}

/// The last cell of a row runs on, and widens no column.
std::string aligned(const std::vector<TextRow>& rows, bool colour) {
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at + 1 < row.size(); ++at) widths[at] = std::max(widths[at], widthOf(joined(row[at], false)));
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) {
      text += "  " + joined(row[at], colour);
      if (at + 1 < row.size()) text.append(widths[at] - widthOf(joined(row[at], false)), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string threadTable(const LaunchView& launch, const Round& round, bool colour) {
  std::vector<TextRow> rows = {{plain("block"), plain("thread"), plain("index"), plain("read"), plain("wrote")}};
  for (const Turn& turn : round.turns) {
    const ThreadView& thread = launch.threads[turn.thread];
    TextRow& row = rows.emplace_back();
    for (const Triple& triple : {thread.block, thread.thread, thread.index})
      row.push_back(plain(launch.coordinates(triple)));
    row.push_back(thread.accesses.empty() ? plain(thread.idleness) : shortened(phrasesOf(turn, false)));
    if (!thread.accesses.empty()) row.push_back(shortened(phrasesOf(turn, true)));
  }
  return aligned(rows, colour);
}

std::string arrayStrip(const ArrayView& array, bool colour) {
  std::vector<TextRow> rows = {{plain(array.name)}, {plain("value")}, {plain("written")}};
  for (const auto& [position, cell] : array.cells) {
    const bool isFault = cell.isContested() || !array.holds(position);
    const std::string times = cell.writes == 0   ? (array.isPartlySeen ? "not here" : "never")
                              : cell.writes == 1 ? "once"
                                                 : fmt::format("{} times", cell.writes);
    rows[0].push_back(plain(fmt::format("[{}]", position)));
    rows[1].push_back(plain(cell.after));
    rows[2].push_back(
        {{array.holds(position) ? times : "outside", isFault || (cell.writes == 0 && !array.isPartlySeen)}});
  }
  return aligned(rows, colour);
}

std::string sharedStrip(const Snapshot& snapshot, bool colour) {
  std::vector<TextRow> rows = {{plain(snapshot.array->name)}, {plain("value")}};
  for (const auto& [position, cell] : snapshot.cells) {
    rows[0].push_back(plain(fmt::format("[{}]", position)));
    rows[1].push_back(
        {{cell.after.empty() ? "-" : cell.after, cell.isContested() || !snapshot.array->holds(position)}});
  }
  return aligned(rows, colour);
}

std::string roundText(const LaunchView& launch, const Round& round, bool colour) {
  std::string text = (round.title.empty() ? "\n" : "\n  " + round.title + ":\n") + threadTable(launch, round, colour);
  const bool isOneBlock = launch.blockOf(launch.threads.size() - 1) == 0;
  for (const Snapshot& snapshot : round.shared) {
    if (isOneBlock && snapshot.isWritten && std::ssize(snapshot.cells) <= kMostCellsInTerminal)
      text += "\n" + sharedStrip(snapshot, colour);
  }
  return text;
}

}  // namespace

std::vector<Phrase> phrasesOf(const Turn& turn, bool writes) {
  using Kind = findings::TracedAccess::Kind;
  std::vector<Phrase> phrases;
  for (const AccessView& access : turn.accesses) {
    if ((access.kind != Kind::Read) != writes) continue;
    std::string text = access.element;
    if (!access.value.empty()) text += (access.kind == Kind::Atomic ? " atomically, from " : " = ") + access.value;
    text += access.isOutside ? " (outside!)" : access.isContested ? " (not alone!)" : "";
    phrases.push_back({text, access.isOutside || access.isContested});
  }
  return phrases;
}

std::vector<Phrase> shortened(std::vector<Phrase> phrases) {
  if (phrases.size() <= kMostPhrases + 1) return phrases;
  const auto first = phrases.begin() + kMostPhrases - 1;
  const bool hidesFault = std::any_of(first, phrases.end() - 1, [](const Phrase& phrase) { return phrase.isFault; });
  *first = {fmt::format("… {} more …", phrases.size() - kMostPhrases), hidesFault};
  phrases.erase(first + 1, phrases.end() - 1);
  return phrases;
}

std::string toText(std::span<const LaunchView> launches, bool colour) {
  std::string text;
  for (const LaunchView& launch : launches) {
    text += fmt::format("{}kernel {}: {}\n", text.empty() ? "" : "\n", launch.kernel, launch.shape);
    for (const Round& round : roundsOf(launch)) text += roundText(launch, round, colour);
    for (const ArrayView& array : launch.arrays) {
      const bool fits = array.count <= kMostCellsInTerminal && std::ssize(array.cells) <= 2 * kMostCellsInTerminal;
      if (array.isWritten && !array.isShared && fits) text += "\n" + arrayStrip(array, colour);
    }
    if (!launch.threads.empty() && !launch.notes.empty()) text += "\n";
    for (const Note& note : launch.notes) text += "  " + painted({note.text, note.isFault}, colour) + "\n";
  }
  return text;
}

}  // namespace heddle::report::trace
