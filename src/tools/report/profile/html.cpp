// The page is page/page.html with its style, its scripts and the profile put in. The scripts draw everything, and set
// text from the program only as text.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/report/page.h"
#include "tools/report/profile/formats.h"
#include "tools/report/profile/json.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

constexpr size_t kMostPageRows = 300;
constexpr size_t kMostHostSpans = 2000;
constexpr uint32_t kContextLines = 3;
constexpr size_t kLongestSourceLine = 400;

/// By file and number, the lines that have counts and a few around them.
Json sourcesJson(std::span<const KernelRow> rows, Sources& sources) {
  std::map<std::string, std::set<uint32_t>> wanted;
  for (const KernelRow& row : rows) {
    for (const findings::LineProfile& line : row.shown->lines) {
      const size_t last = std::min<size_t>(size_t{line.line} + kContextLines, sources.lines(line.file).size());
      for (size_t near = std::max(line.line, kContextLines + 1) - kContextLines; near <= last; ++near)
        wanted[line.file].insert(near);
    }
  }
  return listOf(wanted, [&](const auto& file) {
    const auto numbered = [&](uint32_t number) {
      return Json::array({number, printable(sources.line(file.first, number).substr(0, kLongestSourceLine))});
    };
    return Json::array({printable(displayPath(file.first)), listOf(file.second, numbered)});
  });
}

/// For each of the row's lines, its instructions.
Json codeJson(const findings::Profile& profile, const findings::Measurement& launch) {
  std::map<std::pair<std::string_view, uint32_t>, const findings::LineCode*> byPlace;
  const auto code = std::ranges::find(profile.codes, launch.symbol, &findings::KernelCode::symbol);
  if (code == profile.codes.end()) return Json::array();
  for (const findings::LineCode& line : code->lines) byPlace[{line.file, line.line}] = &line;
  return listOf(launch.lines, [&](const findings::LineProfile& line) {
    const findings::LineCode* found = byPlace[{line.file, line.line}];
    Json instructions = found != nullptr ? listOf(found->instructions, printable) : Json::array();
    if (found != nullptr && found->count > instructions.size())
      instructions.push_back(fmt::format("and {} more", found->count - instructions.size()));
    return instructions;
  });
}

/// The longest of the host's calls and ranges.
Json hostJson(const findings::Profile& profile, Json& notes) {
  std::vector<findings::HostSpan> spans = profile.hostSpans;
  if (spans.size() > kMostHostSpans) {
    std::ranges::partial_sort(spans, spans.begin() + kMostHostSpans, std::greater(), &findings::HostSpan::time);
    spans.resize(kMostHostSpans);
    notes.push_back(
        fmt::format("The timeline has the {} longest of the host's calls. --perfetto has all.", spans.size()));
  }
  return listOf(spans, [](const findings::HostSpan& span) {
    return Json::array({printable(span.name), rounded(span.start), rounded(span.time), span.isRange});
  });
}

/// Each span is five numbers: its track, its kind of work, its start, its time, and its row, bytes or routine.
Json timelineJson(const findings::Profile& profile, const ProfileSummary& summary) {
  std::map<std::array<uint32_t, 3>, size_t> tracks;
  for (const findings::Span& span : profile.spans) tracks[{span.process, span.device, span.stream}];
  size_t count = 0;
  for (auto& [key, track] : tracks) track = count++;
  std::vector<std::string> routines;
  Json spans = Json::array();
  for (const findings::Span& span : profile.spans) {
    uint64_t subject = span.work == findings::Work::Launch ? summary.rowOf[span.subject] : span.subject;
    if (span.work == findings::Work::Routine) {
      subject = std::ranges::find(routines, span.routine) - routines.begin();
      if (subject == routines.size()) routines.push_back(span.routine);
    }
    spans.push_back(tracks[{span.process, span.device, span.stream}]);
    spans.push_back(static_cast<int>(span.work));
    spans.push_back(rounded(span.start));
    spans.push_back(rounded(span.time));
    spans.push_back(subject);
  }
  return {{"end", rounded(summary.end)},
          {"tracks", listOf(tracks, [](const auto& track) { return track.first; })},
          {"routines", listOf(routines, printable)},
          {"spans", std::move(spans)}};
}

template <class Enum>
Json termsJson() {
  Json terms;
  for (size_t index = 0; index < static_cast<size_t>(Enum::Count); ++index) {
    const Term term = termOf(static_cast<Enum>(index));
    terms[std::string(term.key)] = term.label;
  }
  return terms;
}

Json pageJson(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources) {
  const auto rows = std::span(summary.rows).first(std::min(summary.rows.size(), kMostPageRows));
  Json page = headingJson(profile, summary);
  if (rows.size() < summary.rows.size())
    page["notes"].push_back(fmt::format("Only the {} longest kernels are shown. --json has them all.", rows.size()));
  page["kernels"] = listOf(rows, [&](const KernelRow& row) {
    Json json = {{"launches", row.launches}, {"total_us", rounded(row.time)}, {"mixed", row.isMixed}};
    json.update(totalsJson(*row.shown, row.name));
    json.update(detailsJson(*row.shown, profile.gpu));
    json["ptx"] = codeJson(profile, *row.shown);
    return json;
  });
  page["sources"] = sourcesJson(rows, sources);
  page["timeline"] = timelineJson(profile, summary);
  Json host = hostJson(profile, page["notes"]);
  page["timeline"]["host"] = std::move(host);
  page["bounds"] = termsJson<findings::Bound>();
  page["limiters"] = termsJson<findings::Limiter>();
  page["accesses"] = termsJson<findings::AccessKind>();
  page["works"] = termsJson<findings::Work>();
  return page;
}

/// With no `<`, nothing in it can end a script element.
std::string forScript(const Json& json) {
  std::string text;
  for (const char letter : json.dump())
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return text;
}

}  // namespace

Result<std::string> profileHtml(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources) {
  return fillPage("profile",
                  {{"title", escapeHtml(summary.program)}, {"data", forScript(pageJson(profile, summary, sources))}});
}

}  // namespace heddle::report
