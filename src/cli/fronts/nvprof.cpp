// nvprof, on `heddle profile --clock gpu`.
#include <fmt/format.h>

#include "cli/fronts/front.h"
#include "os/this_process.h"
#include "tools/report/profile/activities.h"
#include "tools/report/profile/metrics.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::cli {
namespace {

constexpr FrontOption kNvprofOptions[] = {
    {"print-summary", "-s", ""},
    {"print-gpu-summary", "", ""},
    {"print-gpu-trace", "", ""},
    {"print-api-trace", "", ""},
    {"metrics", "-m", "LIST"},
    {"query-metrics", "", ""},
    {"csv", "", ""},
    {"log-file", "", "FILE"},
    {"export-profile", "-o", "FILE"},
    {"force-overwrite", "-f", ""},
    {"import-profile", "-i", "FILE"},
    {"profile-child-processes", "", ""},
    {"unified-memory-profiling", "", "per-process-device|off"},
};

constexpr Front kNvprof = {"nvprof", "It runs `heddle profile --clock gpu`.", kNvprofOptions};

Result<std::vector<const report::Metric*>> nvprofMetrics(const Words& names) {
  std::vector<const report::Metric*> chosen;
  for (const std::string& name : names) {
    const size_t before = chosen.size();
    for (const report::Metric& metric : report::metrics()) {
      if (!metric.nvprofName.empty() && (name == "all" || name == metric.nvprofName)) chosen.push_back(&metric);
    }
    if (chosen.size() == before)
      return Error{"heddle's nvprof does not serve the metric " + name +
                   "; `nvprof --query-metrics` lists those that it does"};
  }
  return chosen;
}

report::Table metricTable(const findings::Profile& profile, const report::ProfileSummary& summary,
                          const std::vector<const report::Metric*>& chosen) {
  report::Table table = {{"Kernel", "Invocations", "Metric Name", "Value", "Unit"}};
  for (const report::KernelRow& row : summary.rows) {
    for (const report::Metric* metric : chosen) {
      table.push_back({row.name + (row.isMixed ? " (slowest launch)" : ""), std::to_string(row.launches),
                       std::string(metric->nvprofName), metric->text(*row.shown, profile.gpu),
                       std::string(metric->unit)});
    }
  }
  return table;
}

report::Table nvprofSummary(const std::vector<report::Activity>& activities, bool isOfGpuAlone,
                            report::TableFormat format) {
  using enum report::Activity::Kind;
  const bool isCsv = format == report::TableFormat::Csv;
  report::Table table = {{"Type", "Time(%)", "Time", "Calls", "Avg", "Min", "Max", "Name"}};
  if (isCsv) table.push_back({"", "%", "us", "", "us", "us", "us", ""});
  const auto time = [&](double value) { return isCsv ? fmt::format("{:.3f}", value) : report::timeText(value); };
  const auto add = [&](const std::string& type, const std::vector<report::Statistic>& sums) {
    for (const report::Statistic& one : sums) {
      table.push_back({isCsv                 ? type
                       : &one == sums.data() ? type + ":"
                                             : "",
                       fmt::format("{:.2f}{}", 100 * one.share, isCsv ? "" : "%"), time(one.total),
                       std::to_string(one.values.size()), time(one.total / one.values.size()), time(one.values.front()),
                       time(one.values.back()), one.name});
    }
  };
  add("GPU activities", statisticsOf(activities, {Kernel, Transfer}));
  if (!isOfGpuAlone)
    add("API calls", statisticsOf(activities, {Call})), add("Range", statisticsOf(activities, {Range}));
  return table;
}

report::Table apiTraceTable(const std::vector<report::Activity>& activities) {
  report::Table table = {{"Start (us)", "Duration (us)", "Name"}};
  for (const report::Activity& one : activities) {
    if (one.span == nullptr)
      table.push_back({fmt::format("{:.2f}", one.start), fmt::format("{:.2f}", one.time), one.name});
  }
  return table;
}

}  // namespace

ExitStatus nvprofCommand(const Words& words) {
  HEDDLE_LET(line, FrontLine::parse(kNvprof, words));
  if (!line) return 0;
  HEDDLE_LET(chosen, nvprofMetrics(line->has("query-metrics") ? Words{"all"} : line->list("metrics")));
  if (line->has("query-metrics")) {
    for (const report::Metric* metric : chosen) fmt::print("{}\n", metric->nvprofName);
    return 0;
  }
  const std::string file = line->value("export-profile");
  if (!file.empty()) HEDDLE_TRY(checkReportFile(file, line->has("force-overwrite")));
  const auto format = line->has("csv") ? report::TableFormat::Csv : report::TableFormat::Columns;

  const auto show = [&](const findings::Profile& profile, const report::ProfileSummary& summary,
                        report::Sources&) -> Status {
    std::string text;
    const auto say = [&](const std::string& sentence) {
      text += fmt::format("=={}== {}\n", os::processId(), report::printable(sentence));
    };
    say(profilerBanner("nvprof", profile));
    for (const std::string& note : summary.notes) say(note);
    if (!file.empty()) {
      HEDDLE_TRY(saveProfile(file, profile, summary));
      say("Generated result file: " + file + " (for `nvprof -i`, not for NVIDIA's viewer)");
      return line->print(text, stderr);
    }
    say("Profiling result:");
    const std::vector<report::Activity> activities = report::activitiesOf(profile, summary);
    const size_t heading = text.size();
    if (!chosen.empty()) text += tableText(metricTable(profile, summary, chosen), format);
    if (line->has("print-gpu-trace")) text += tableText(gpuTraceTable(profile, activities), format);
    if (line->has("print-api-trace")) text += tableText(apiTraceTable(activities), format);
    if (text.size() == heading || line->has("print-summary") || line->has("print-gpu-summary"))
      text += tableText(nvprofSummary(activities, line->has("print-gpu-summary"), format), format);
    return line->print(text, stderr);
  };
  if (line->has("import-profile")) return showSavedProfile(line->value("import-profile"), show);
  HEDDLE_LET(command, line->commandWith({"--clock", "gpu"}));
  return profileAndShow(command, show);
}

}  // namespace heddle::cli
