// Nsight Systems' command, on `heddle profile --clock gpu`.
#include <fmt/format.h>

#include <algorithm>

#include "cli/fronts/front.h"
#include "cli/tool.h"
#include "os/files.h"
#include "tools/report/profile/activities.h"
#include "tools/report/profile/formats.h"
#include "tools/report/profile/table.h"
#include "tools/report/text.h"

namespace heddle::cli {
namespace {

using report::Activity;

constexpr FrontOption kNsysProfileOptions[] = {
    {"output", "-o", "FILE"},         {"force-overwrite", "-f", "true|false"},
    {"stats", "", "true|false"},      {"trace", "-t", "cuda|nvtx|cublas|cudnn|osrt"},
    {"sample", "-s", "none"},         {"cpuctxsw", "", "none"},
    {"show-output", "-w", "true"},    {"capture-range", "-c", "none"},
    {"cuda-graph-trace", "", "node"}, {"cuda-um-gpu-page-faults", "", "true|false"},
};

constexpr FrontOption kNsysStatsOptions[] = {
    {"report", "-r",
     "nvtx_sum|cuda_api_sum|cuda_gpu_kern_sum|cuda_gpu_mem_time_sum|cuda_gpu_mem_size_sum|cuda_gpu_sum|cuda_gpu_trace"},
    {"format", "-f", "column|table|csv"},
    {"force-export", "", "true|false"},
    {"quiet", "-q", ""},
};

constexpr Front kNsys = {"nsys", "Its commands are `nsys profile`, `nsys stats` and `nsys nvprof`.", {}};
constexpr Front kNsysProfile = {"nsys profile", "It runs `heddle profile --clock gpu`.", kNsysProfileOptions};
constexpr Front kNsysStats = {"nsys stats", "It sums a file of heddle's `nsys profile`.", kNsysStatsOptions};

struct NsysReport {
  std::string_view key, title;
  Activity::Kind kind;
};

/// Those that are shown by default.
constexpr NsysReport kNsysReports[] = {
    {"nvtx_sum", "NVTX Range Summary", Activity::Kind::Range},
    {"cuda_api_sum", "CUDA API Summary", Activity::Kind::Call},
    {"cuda_gpu_kern_sum", "CUDA GPU Kernel Summary", Activity::Kind::Kernel},
    {"cuda_gpu_mem_time_sum", "CUDA GPU MemOps Summary (by Time)", Activity::Kind::Transfer},
    {"cuda_gpu_mem_size_sum", "CUDA GPU MemOps Summary (by Size)", Activity::Kind::Transfer},
};

report::Table sumsTable(const std::vector<report::Statistic>& sums, bool isOfSizes) {
  const auto figure = [&](double value) {
    return fmt::format("{:.{}f}", value * (isOfSizes ? 1e-6 : 1e3), isOfSizes ? 3 : 0);
  };
  const std::string unit = isOfSizes ? " (MB)" : " (ns)";
  report::Table table = {{isOfSizes ? "Size (%)" : "Time (%)", (isOfSizes ? "Total" : "Total Time") + unit, "Instances",
                          "Avg" + unit, "Med" + unit, "Min" + unit, "Max" + unit, "Name"}};
  for (const report::Statistic& one : sums) {
    table.push_back({fmt::format("{:.1f}", 100 * one.share), figure(one.total), std::to_string(one.values.size()),
                     figure(one.total / one.values.size()), figure(one.values[one.values.size() / 2]),
                     figure(one.values.front()), figure(one.values.back()), one.name});
  }
  return table;
}

std::string statsText(const findings::Profile& profile, const report::ProfileSummary& summary, const Words& asked,
                      report::TableFormat format) {
  const std::vector<Activity> activities = report::activitiesOf(profile, summary);
  const bool takesDefaults = asked.empty();
  Words defaults;
  for (const NsysReport& one : kNsysReports) defaults.emplace_back(one.key);
  std::string text;
  for (const std::string& key : takesDefaults ? defaults : asked) {
    const NsysReport* known = std::ranges::find(kNsysReports, key, &NsysReport::key);
    report::Table table;
    if (key == "cuda_gpu_trace") {
      table = gpuTraceTable(profile, activities);
    } else if (key == "cuda_gpu_sum") {
      table = sumsTable(statisticsOf(activities, {Activity::Kind::Kernel, Activity::Kind::Transfer}), false);
    } else if (key == "cuda_gpu_mem_size_sum") {
      const auto bytesOf = [](const Activity& one) -> double { return one.span->subject; };
      table = sumsTable(statisticsOf(activities, {known->kind}, bytesOf), true);
    } else {
      table = sumsTable(statisticsOf(activities, {known->kind}), false);
    }
    if (takesDefaults && table.size() == 1) continue;
    if (format == report::TableFormat::Columns)
      text += fmt::format("\n ** {} ({}):\n\n", known != std::end(kNsysReports) ? known->title : "CUDA GPU", key);
    text += tableText(table, format, " ");
  }
  return text;
}

ExitStatus nsysProfile(const Words& words) {
  HEDDLE_LET(line, FrontLine::parse(kNsysProfile, words));
  if (!line) return 0;
  std::string file = line->value("output");
  for (int number = 1; !line->has("output") && (file.empty() || os::exists(file)); ++number)
    file = fmt::format("report{}.nsys-rep", number);
  if (!file.ends_with(".nsys-rep")) file += ".nsys-rep";
  HEDDLE_TRY(checkReportFile(file, line->value("force-overwrite") == "true"));
  if (std::ranges::count(line->list("trace"), "osrt") != 0)
    fmt::print(stderr, "heddle: warning: --trace osrt is not served, so calls of the system are left out\n");
  HEDDLE_LET(command, line->commandWith({"--clock", "gpu"}));
  return profileAndShow(
      command,
      [&](const findings::Profile& profile, const report::ProfileSummary& summary, report::Sources& sources) -> Status {
        HEDDLE_TRY(saveProfile(file, profile, summary));
        HEDDLE_TRY(writeReport(file + ".html", profileHtml(profile, summary, sources)));
        HEDDLE_TRY(writeReport(file + ".json", perfettoJson(profile, summary)));
        fmt::print("{}\n", profilerBanner("nsys", profile));
        for (const std::string& note : summary.notes) fmt::print("{}\n", report::printable(note));
        if (line->value("stats") == "true")
          fmt::print("{}\n", statsText(profile, summary, {}, report::TableFormat::Columns));
        fmt::print(
            "Generated:\n    {0} (for `nsys stats`, not for NVIDIA's viewer)\n    {0}.html\n    {0}.json (for "
            "Perfetto)\n",
            file);
        return {};
      });
}

ExitStatus nsysStats(const Words& words) {
  // Its options may follow the file.
  Words reordered = words;
  if (!words.empty() && !words[0].starts_with('-')) std::ranges::rotate(reordered, reordered.begin() + 1);
  HEDDLE_LET(line, FrontLine::parse(kNsysStats, reordered));
  if (!line) return 0;
  if (line->rest.size() != 1) return Error{"name one file, as in `nsys stats report1.nsys-rep`"};
  const auto format = line->value("format") == "csv" ? report::TableFormat::Csv : report::TableFormat::Columns;
  return showSavedProfile(line->rest[0], [&](const findings::Profile& profile, const auto& summary, report::Sources&) {
    if (!line->has("quiet")) fmt::print(stderr, "{}\n", profilerBanner("nsys", profile));
    return line->print(statsText(profile, summary, line->list("report"), format), stdout);
  });
}

}  // namespace

ExitStatus nsysCommand(const Words& words) {
  HEDDLE_LET(line, FrontLine::parse(kNsys, words));
  if (!line) return 0;
  const std::string verb = line->rest.empty() ? "" : line->rest[0];
  const Words rest(line->rest.begin() + (line->rest.empty() ? 0 : 1), line->rest.end());
  if (verb == "profile") return nsysProfile(rest);
  if (verb == "stats") return nsysStats(rest);
  if (verb == "nvprof") return nvprofCommand(rest);
  return Error{fmt::format("heddle's nsys does not serve the command '{}'. {}", verb, kNsys.summary)};
}

}  // namespace heddle::cli
