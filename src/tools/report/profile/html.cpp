// The page is page/page.html with its style, its scripts and the profile put in. The scripts draw everything, and set
// text from the program only as text.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/files.h"
#include "support/installation.h"
#include "tools/report/profile/formats.h"
#include "tools/report/profile/json.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

constexpr size_t kMostPageRows = 300;
constexpr uint32_t kContextLines = 3;
constexpr size_t kLongestSourceLine = 400;

/// By file and number, the lines that have counts and a few around them.
std::string sourcesJson(std::span<const KernelRow> rows, Sources& sources) {
  std::map<std::string, std::set<uint32_t>> wanted;
  for (const KernelRow& row : rows) {
    for (const findings::LineProfile& line : row.shown->lines) {
      const size_t last = std::min<size_t>(size_t{line.line} + kContextLines, sources.lines(line.file).size());
      for (size_t near = std::max(line.line, kContextLines + 1) - kContextLines; near <= last; ++near)
        wanted[line.file].insert(near);
    }
  }
  return jsonList(wanted, [&](const auto& file) {
    return fmt::format("[{},{}]", jsonString(displayPath(file.first)), jsonList(file.second, [&](uint32_t number) {
                         return fmt::format("[{},{}]", number,
                                            jsonString(sources.line(file.first, number).substr(0, kLongestSourceLine)));
                       }));
  });
}

/// Each span is five numbers: its track, its kind of work, its start, its time, and its row, bytes or routine.
std::string timelineJson(const findings::Profile& profile, const ProfileSummary& summary) {
  std::map<std::array<uint32_t, 3>, size_t> tracks;
  for (const findings::Span& span : profile.spans) tracks[{span.process, span.device, span.stream}];
  size_t count = 0;
  for (auto& [key, track] : tracks) track = count++;
  std::vector<std::string> routines;
  const std::string spans = jsonList(profile.spans, [&](const findings::Span& span) {
    uint64_t subject = span.work == findings::Work::Launch ? summary.rowOf[span.subject] : span.subject;
    if (span.work == findings::Work::Routine) {
      subject = std::ranges::find(routines, span.routine) - routines.begin();
      if (subject == routines.size()) routines.push_back(span.routine);
    }
    return fmt::format("{},{},{:.2f},{:.2f},{}", tracks[{span.process, span.device, span.stream}],
                       static_cast<int>(span.work), span.start, span.time, subject);
  });
  const auto trackJson = [](const auto& track) { return fmt::format("[{}]", fmt::join(track.first, ",")); };
  return fmt::format(R"({{"end":{:.2f},"tracks":{},"routines":{},"spans":{}}})", summary.end,
                     jsonList(tracks, trackJson), jsonStrings(routines), spans);
}

template <class Enum>
std::string termsJson() {
  std::vector<std::string> terms;
  for (size_t index = 0; index < static_cast<size_t>(Enum::Count); ++index) {
    const Term term = termOf(static_cast<Enum>(index));
    terms.push_back(fmt::format(R"("{}":"{}")", term.key, term.label));
  }
  return fmt::format("{{{}}}", fmt::join(terms, ","));
}

std::string pageJson(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources) {
  const auto rows = std::span(summary.rows).first(std::min(summary.rows.size(), kMostPageRows));
  std::vector<std::string> notes = summary.notes;
  if (rows.size() < summary.rows.size())
    notes.push_back(fmt::format("Only the {} longest kernels are shown. --json has them all.", rows.size()));
  const auto rowJson = [&](const KernelRow& row) {
    return fmt::format(R"({{"launches":{},"total_us":{:.2f},"mixed":{},{},{}}})", row.launches, row.time, row.isMixed,
                       totalsJson(*row.shown, row.name), detailsJson(*row.shown, profile.gpu));
  };
  return fmt::format(R"({{"program":{},"model":{},"advice":{},"notes":{},"kernels":{},"sources":{},"timeline":{},)"
                     R"("bounds":{},"limiters":{},"accesses":{},"works":{}}})",
                     jsonString(summary.program), gpuJson(profile.gpu), jsonStrings(summary.advice), jsonStrings(notes),
                     jsonList(rows, rowJson), sourcesJson(rows, sources), timelineJson(profile, summary),
                     termsJson<findings::Bound>(), termsJson<findings::Limiter>(), termsJson<findings::AccessKind>(),
                     termsJson<findings::Work>());
}

}  // namespace

Result<std::string> profileHtml(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources) {
  const std::filesystem::path folder = toolkitFolder() / "profile";
  const Result<std::string> frame = readFile(folder / "page.html");
  HEDDLE_TRY(frame);
  std::string page;
  std::string_view rest = *frame;
  // {{NAME}} stands for the title, the data, or a file. What is put in is not searched again.
  for (size_t start = rest.find("{{"); start != std::string_view::npos; start = rest.find("{{")) {
    const std::string_view name = rest.substr(start + 2, rest.find("}}", start) - start - 2);
    const Result<std::string> part = name == "title"  ? escapeHtml(summary.program)
                                     : name == "data" ? pageJson(profile, summary, sources)
                                                      : readFile(folder / name);
    HEDDLE_TRY(part);
    (page += rest.substr(0, start)) += *part;
    rest.remove_prefix(std::min(rest.size(), start + name.size() + 4));
  }
  return page += rest;
}

}  // namespace heddle::report
