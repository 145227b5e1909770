// Nsight Compute's command, on `heddle profile`.
#include <fmt/format.h>

#include <algorithm>

#include <regex>

#include "cli/fronts/front.h"
#include "cli/tool.h"
#include "tools/report/profile/formats.h"
#include "tools/report/profile/metrics.h"
#include "tools/report/profile/table.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::cli {
namespace {

using report::Metric;

constexpr FrontOption kNcuOptions[] = {
    {"kernel-name", "-k", "NAME, or regex:PATTERN"},
    {"launch-skip", "-s", "COUNT"},
    {"launch-count", "-c", "COUNT"},
    {"set", "", "basic|default|detailed|full"},
    {"section", "",
     "SpeedOfLight|LaunchStats|Occupancy|MemoryWorkloadAnalysis|ComputeWorkloadAnalysis|InstructionStats|"
     "WarpStateStats|SourceCounters"},
    {"metrics", "", "LIST"},
    {"query-metrics", "", ""},
    {"page", "", "details|raw"},
    {"csv", "", ""},
    {"log-file", "", "FILE"},
    {"export", "-o", "FILE"},
    {"force-overwrite", "-f", ""},
    {"import", "-i", "FILE"},
    {"import-source", "", "yes|no|on|off|1|0"},
    {"target-processes", "", "all"},
    {"kernel-name-base", "", "function|demangled"},
    {"replay-mode", "", "kernel|application"},
    {"cache-control", "", "all"},
    {"clock-control", "", "none"},
};

constexpr Front kNcu = {"ncu", "It runs `heddle profile`, and shows its figures under Nsight Compute's names.",
                        kNcuOptions};

/// A metric, and the heading and the name that it is shown under.
struct ShownMetric {
  const Metric* metric;
  std::string_view section, label;
};

Result<std::vector<ShownMetric>> metricsOf(const FrontLine& line) {
  Words sections = line.list("section");
  const bool takesAll = line.value("set") == "full" || line.value("set") == "detailed";
  if (line.has("set") || (sections.empty() && !line.has("metrics")))
    sections.insert(sections.end(), {"SpeedOfLight", "LaunchStats", "Occupancy"});
  std::vector<ShownMetric> shown;
  for (const Metric& metric : report::metrics()) {
    if (!metric.section.empty() && (takesAll || std::ranges::count(sections, metric.section) != 0))
      shown.push_back({&metric, metric.section, line.value("page") == "raw" ? metric.name : metric.label});
  }
  for (const std::string& name : line.list("metrics")) {
    const size_t before = shown.size();
    for (const Metric& metric : report::metrics()) {
      if (!name.empty() && (metric.name == name || metric.name.starts_with(name + ".")))
        shown.push_back({&metric, "Command line profiler metrics", metric.name});
    }
    if (shown.size() == before)
      return Error{"heddle's ncu does not serve the metric " + name +
                   "; `ncu --query-metrics` lists those that it does"};
  }
  return shown;
}

class LaunchChoice {
 public:
  static Result<LaunchChoice> of(const FrontLine& line) {
    HEDDLE_LET(skipped, line.count("launch-skip", 0));
    HEDDLE_LET(most, line.count("launch-count", UINT64_MAX));
    LaunchChoice choice = {line.value("kernel-name"), std::nullopt, skipped, most};
    try {
      if (choice.name.starts_with("regex:")) choice.pattern.emplace(choice.name.substr(choice.name.find(':') + 1));
    } catch (const std::regex_error& problem) {
      return Error{fmt::format("--kernel-name {}: {}", choice.name, problem.what())};
    }
    return choice;
  }

  /// The profile with the chosen launches alone.
  findings::Profile applyTo(const findings::Profile& profile) const {
    findings::Profile chosen = {.gpu = profile.gpu};
    std::map<uint64_t, uint64_t> places;
    uint64_t seen = 0;
    for (findings::Span span : profile.spans) {
      if (span.work != findings::Work::Launch || chosen.spans.size() == most) continue;
      const findings::Measurement& launch = profile.measurements[span.subject];
      if (!matches(report::demangle(launch.symbol)) || seen++ < skipped) continue;
      const auto [place, isNew] = places.try_emplace(span.subject, places.size());
      if (isNew) chosen.measurements.push_back(launch);
      span.subject = place->second;
      chosen.spans.push_back(span);
    }
    return chosen;
  }

  std::string name;
  std::optional<std::regex> pattern;
  uint64_t skipped, most;

 private:
  bool matches(const std::string& kernel) const {
    if (pattern) return std::regex_search(kernel, *pattern);
    const std::string plain = kernel.substr(0, kernel.find('<'));
    return name.empty() || name == kernel || name == plain || plain.ends_with("::" + name);
  }
};

std::string tripleText(const std::array<uint32_t, 3>& size) { return fmt::format("({})", fmt::join(size, ", ")); }

std::string detailsText(const findings::Measurement& launch, const findings::GpuFacts& gpu,
                        std::span<const ShownMetric> shown, bool advises) {
  std::string text = fmt::format("  {} {}x{}\n", report::printable(report::demangle(launch.symbol)),
                                 tripleText(launch.grid), tripleText(launch.block));
  while (!shown.empty()) {
    const std::string_view section = shown[0].section;
    report::Table table = {{"Metric Name", "Metric Unit", "Metric Value"}};
    for (; !shown.empty() && shown[0].section == section; shown = shown.subspan(1))
      table.push_back(
          {std::string(shown[0].label), std::string(shown[0].metric->unit), shown[0].metric->text(launch, gpu)});
    text += fmt::format("    Section: {}\n{}\n", section, tableText(table, report::TableFormat::Columns, "    "));
  }
  for (const findings::Advice& advice : std::span(launch.advice).first(advises ? launch.advice.size() : 0)) {
    const report::AdviceText words = report::textOf(advice, launch, gpu);
    text += fmt::format("    OPT   {}: {}\n          help: {}\n          gain: {}\n\n", words.cause, words.detail,
                        words.fix, words.gain);
  }
  return text;
}

std::string ncuCsv(const findings::Profile& profile, const std::vector<ShownMetric>& shown, bool isRaw) {
  report::Table table = {{"ID", "Kernel Name", "Block Size", "Grid Size"}};
  if (isRaw) {
    table.emplace_back(table[0].size());
    for (const ShownMetric& one : shown)
      table[0].emplace_back(one.metric->name), table[1].emplace_back(one.metric->unit);
  } else {
    table[0].insert(table[0].end(), {"Section Name", "Metric Name", "Metric Unit", "Metric Value"});
  }
  for (size_t id = 0; id < profile.spans.size(); ++id) {
    const findings::Measurement& launch = profile.measurements[profile.spans[id].subject];
    const Words start = {std::to_string(id), report::demangle(launch.symbol), tripleText(launch.block),
                         tripleText(launch.grid)};
    for (const ShownMetric& one : shown) {
      Words& row = isRaw && &one != shown.data() ? table.back() : table.emplace_back(start);
      if (!isRaw)
        row.insert(row.end(), {std::string(one.section), std::string(one.label), std::string(one.metric->unit)});
      row.push_back(one.metric->text(launch, profile.gpu));
    }
  }
  return tableText(table, report::TableFormat::Csv);
}

}  // namespace

ExitStatus ncuCommand(const Words& words) {
  HEDDLE_LET(line, FrontLine::parse(kNcu, words));
  if (!line) return 0;
  if (line->has("query-metrics")) {
    for (const Metric& metric : report::metrics()) metric.name.empty() ? void() : fmt::print("{}\n", metric.name);
    return 0;
  }
  HEDDLE_LET(shown, metricsOf(*line));
  HEDDLE_LET(choice, LaunchChoice::of(*line));
  std::string file = line->value("export");
  if (!file.empty() && !file.ends_with(".ncu-rep")) file += ".ncu-rep";
  if (!file.empty()) HEDDLE_TRY(checkReportFile(file, line->has("force-overwrite")));

  const auto show = [&](const findings::Profile& all, const report::ProfileSummary& ofAll,
                        report::Sources& sources) -> Status {
    const findings::Profile profile = choice.applyTo(all);
    const report::ProfileSummary summary = report::summarize(profile, ofAll.program);
    std::string text = "==PROF== " + profilerBanner("ncu", profile) + "\n";
    for (const std::string& note : ofAll.notes) text += "==PROF== " + report::printable(note) + "\n";
    if (profile.spans.empty()) return line->print(text + "==WARNING== No kernels were profiled.\n", stdout);
    if (!file.empty()) {
      HEDDLE_TRY(saveProfile(file, profile, summary));
      HEDDLE_TRY(writeReport(file + ".html", profileHtml(profile, summary, sources)));
      text += fmt::format("==PROF== Report: {0} is for `ncu --import`, not for NVIDIA's viewer; open {0}.html\n", file);
    }
    if (line->has("csv")) return line->print(text + ncuCsv(profile, shown, line->value("page") == "raw"), stdout);
    if (!file.empty() && !line->has("page")) return line->print(text, stdout);
    for (const findings::Span& span : profile.spans)
      text += detailsText(profile.measurements[span.subject], profile.gpu, shown, !line->has("metrics"));
    return line->print(text, stdout);
  };
  if (line->has("import")) return showSavedProfile(line->value("import"), show);
  HEDDLE_LET(command, line->commandWith({}));
  return profileAndShow(command, show);
}

}  // namespace heddle::cli
