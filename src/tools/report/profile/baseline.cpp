#include "tools/report/profile/baseline.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

KernelTotals totalsByKernel(const findings::Profile& profile, const ProfileSummary& summary) {
  std::vector<findings::Counters*> sumsOfRow;
  KernelTotals totals;
  sumsOfRow.reserve(summary.rows.size());
  for (const KernelRow& row : summary.rows) sumsOfRow.push_back(&totals[printable(row.name)].counters);
  for (const findings::Span& span : profile.spans) {
    if (span.work != findings::Work::Launch) continue;
    findings::Counters& sums = *sumsOfRow[summary.rowOf[span.subject]];
    for (const CounterRow& row : kCounterRows)
      sums[row.counter] += profile.measurements[span.subject].counters[row.counter];
  }
  return totals;
}

std::string changeText(const std::string& kernel, const CounterRow& row, uint64_t before, uint64_t after) {
  const std::string change = before != 0 ? fmt::format(" ({:+.1f}%)", 100.0 * after / before - 100) : "";
  return fmt::format("kernel `{}`: {} went from {} to {}{}\n", kernel, row.key, before, after, change);
}

}  // namespace

Result<KernelTotals> readBaseline(const std::string& path) {
  using Json = nlohmann::json;
  const Result<std::string> text = readText(path);
  HEDDLE_TRY(text);
  KernelTotals totals;
  // Each launch is added up and dropped as it is read, since there may be very many.
  const auto addLaunch = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth != 2 || event != Json::parse_event_t::object_end) return true;
    if (!value.contains("kernel")) return false;
    KernelTotal& total = totals[value["kernel"].get<std::string>()];
    total.isSampled = total.isSampled || value.value("sampled", false);
    for (const CounterRow& row : kCounterRows) total.counters[row.counter] += value.value(row.key, uint64_t{0});
    return false;
  };
  const Error wrong = {
      fmt::format("{} is not a profile; make one with `heddle profile --json {} PROGRAM`", path, path)};
  try {
    const Json file = Json::parse(*text, addLaunch);
    if (file.at("version") != 1 || !file.at("launches").is_array()) return wrong;
  } catch (const Json::exception&) {
    return wrong;
  }
  return totals;
}

Comparison compareWithBaseline(const KernelTotals& baseline, const findings::Profile& profile,
                               const ProfileSummary& summary, double tolerance) {
  const KernelTotals now = totalsByKernel(profile, summary);
  Comparison result = {"\n"};
  uint64_t compared = 0;
  uint64_t worse = 0;
  for (const auto& [kernel, total] : now) {
    const auto old = baseline.find(kernel);
    if (old == baseline.end()) {
      result.text += fmt::format("note: kernel `{}` is not in the baseline\n", kernel);
      continue;
    }
    ++compared;
    const uint64_t worseBefore = worse;
    for (const CounterRow& row : kCounterRows) {
      const uint64_t before = old->second.counters[row.counter];
      const uint64_t after = total.counters[row.counter];
      if (!row.isCost || (after > before ? after - before : before - after) <= before * tolerance / 100) continue;
      result.text += (after > before ? "worse: " : "better: ") + changeText(kernel, row, before, after);
      worse += after > before ? 1 : 0;
    }
    if (worse != worseBefore && old->second.isSampled) {
      result.text += fmt::format(
          "note: the baseline has only a sample of the blocks of `{}`; if they differ much, make it with --exact\n",
          kernel);
    }
  }
  for (const auto& [kernel, total] : baseline) {
    if (!now.contains(kernel))
      result.text += fmt::format("note: kernel `{}` of the baseline did not run\n", printable(kernel));
  }
  const bool isUnrelated = compared == 0 && !(baseline.empty() && now.empty());
  result.passes = worse == 0 && !isUnrelated;
  result.text += isUnrelated ? "baseline: failed; it has no kernel in common with this run\n"
                 : worse != 0
                     ? fmt::format("baseline: failed; {} grew by more than {}%\n", counted(worse, "counter"), tolerance)
                     : fmt::format("baseline: passed; no counter of {} grew by more than {}%\n",
                                   counted(compared, "kernel"), tolerance);
  return result;
}

}  // namespace heddle::report
