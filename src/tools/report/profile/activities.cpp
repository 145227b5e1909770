#include "tools/report/profile/activities.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/report/profile/json.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

std::string transferName(findings::Work work) {
  using enum findings::Work;
  if (work == Fill) return "[CUDA memset]";
  if (work == Migration) return "[Unified Memory migration]";
  return fmt::format("[CUDA memcpy {}]", work == ToDevice ? "HtoD" : work == ToHost ? "DtoH" : "DtoD");
}

std::string trackOf(const Activity& activity) {
  if (activity.span == nullptr) return activity.kind == Activity::Kind::Range ? "NVTX" : "CUDA API";
  return fmt::format("GPU {}, stream {}", activity.span->device, activity.span->stream);
}

}  // namespace

std::vector<Activity> activitiesOf(const findings::Profile& profile, const ProfileSummary& summary) {
  using enum Activity::Kind;
  std::vector<Activity> all;
  for (const findings::Span& span : profile.spans) {
    const bool isLaunch = span.work == findings::Work::Launch, isRoutine = span.work == findings::Work::Routine;
    const std::string name = isLaunch    ? summary.rows[summary.rowOf[span.subject]].name
                             : isRoutine ? span.routine
                                         : transferName(span.work);
    all.push_back({isLaunch || isRoutine ? Kernel : Transfer, name, span.start, span.time, span.process, &span});
  }
  for (const findings::HostSpan& span : profile.hostSpans)
    all.push_back({span.isRange ? Range : Call, span.name, span.start, span.time, span.process, nullptr});
  std::ranges::sort(all, {}, [](const Activity& one) { return std::tie(one.start, one.kind, one.name); });
  return all;
}

std::vector<Statistic> statisticsOf(const std::vector<Activity>& activities,
                                    std::initializer_list<Activity::Kind> kinds, double (*value)(const Activity&)) {
  std::map<std::string, Statistic> byName;
  double whole = 0;
  for (const Activity& activity : activities) {
    if (std::ranges::count(kinds, activity.kind) == 0) continue;
    Statistic& one = byName[activity.name];
    one.total += one.values.emplace_back(value(activity));
    whole += one.values.back();
  }
  std::vector<Statistic> all;
  for (auto& [name, one] : byName) {
    std::ranges::sort(one.values);
    all.push_back({name, whole > 0 ? one.total / whole : 0, one.total, std::move(one.values)});
  }
  std::ranges::sort(all, {}, [](const Statistic& one) { return std::pair(-one.total, std::string_view(one.name)); });
  return all;
}

Table gpuTraceTable(const findings::Profile& profile, const std::vector<Activity>& activities) {
  Table table = {
      {"Start (us)", "Duration (us)", "Grid", "Block", "Regs", "SMem (B)", "Size (B)", "GB/s", "Stream", "Name"}};
  for (const Activity& one : activities) {
    if (one.span == nullptr) continue;
    auto& row = table.emplace_back(std::vector{fmt::format("{:.2f}", one.start), fmt::format("{:.2f}", one.time)});
    if (one.span->work == findings::Work::Launch) {
      const findings::Measurement& launch = profile.measurements[one.span->subject];
      row.insert(row.end(),
                 {fmt::format("({})", fmt::join(launch.grid, " ")), fmt::format("({})", fmt::join(launch.block, " ")),
                  std::to_string(launch.registers), std::to_string(launch.sharedBytes), "", ""});
    } else {
      row.insert(row.end(), {"", "", "", "", std::to_string(one.span->subject),
                             fmt::format("{:.1f}", one.time > 0 ? one.span->subject / one.time / 1e3 : 0)});
    }
    row.insert(row.end(), {std::to_string(one.span->stream), one.name});
  }
  return table;
}

std::string perfettoJson(const findings::Profile& profile, const ProfileSummary& summary) {
  std::string events;
  const auto add = [&](const Json& event) { events += (events.empty() ? "\n" : ",\n") + event.dump(); };
  std::map<std::pair<uint32_t, std::string>, size_t> tracks;
  for (const Activity& activity : activitiesOf(profile, summary)) {
    const auto [track, isNew] = tracks.try_emplace({activity.process, trackOf(activity)}, tracks.size() + 1);
    Json event = {{"pid", activity.process + 1}, {"tid", track->second}, {"ph", "M"}, {"name", "thread_name"}};
    event["args"]["name"] = track->first.second;
    if (isNew) add(event);
    event.update({{"ph", "X"}, {"name", printable(activity.name)}, {"ts", activity.start}, {"dur", activity.time}});
    event["args"] = Json::object();
    if (activity.kind == Activity::Kind::Transfer) event["args"]["bytes"] = activity.span->subject;
    add(event);
  }
  return R"({"displayTimeUnit":"ns","traceEvents":[)" + events + "\n]}\n";
}

}  // namespace heddle::report
