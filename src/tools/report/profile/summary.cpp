#include "tools/report/profile/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using findings::Measurement;
using findings::Work;

constexpr size_t kMostRowsOfKernel = 12;

/// Measurements that show the same, such as those of two processes, share a row.
using RowKey = std::tuple<std::string_view, std::array<uint32_t, 3>, std::array<uint32_t, 3>, double>;

RowKey rowKeyOf(const Measurement& one) { return {one.symbol, one.grid, one.block, one.time}; }

void addRows(const findings::Profile& profile, ProfileSummary& summary) {
  std::map<std::string_view, std::set<RowKey>> variants;
  for (const Measurement& one : profile.measurements) {
    if (std::set<RowKey>& keys = variants[one.symbol]; keys.size() <= kMostRowsOfKernel) keys.insert(rowKeyOf(one));
  }
  std::map<RowKey, uint32_t> places;
  for (const Measurement& one : profile.measurements) {
    const bool isMixed = variants[one.symbol].size() > kMostRowsOfKernel;
    const auto [place, isNew] =
        places.try_emplace(isMixed ? RowKey{one.symbol, {}, {}, 0} : rowKeyOf(one), places.size());
    if (isNew) summary.rows.push_back({.name = demangle(one.symbol), .shown = &one, .isMixed = isMixed});
    KernelRow& row = summary.rows[place->second];
    if (!one.lines.empty() && one.time > row.shown->time) row.shown = &one;
    summary.rowOf.push_back(place->second);
  }
  for (const findings::Span& span : profile.spans) {
    if (span.work != Work::Launch) continue;
    ++summary.rows[summary.rowOf[span.subject]].launches;
    summary.rows[summary.rowOf[span.subject]].time += span.time;
  }
}

void sortRows(ProfileSummary& summary) {
  std::vector<uint32_t> order(summary.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t index) { return std::pair(-summary.rows[index].time, index); });
  std::vector<KernelRow> rows;
  std::vector<uint32_t> places(order.size());
  for (const uint32_t index : order) {
    places[index] = rows.size();
    rows.push_back(std::move(summary.rows[index]));
  }
  summary.rows = std::move(rows);
  for (uint32_t& row : summary.rowOf) row = places[row];
}

void adviseOnProgram(const findings::Profile& profile, ProfileSummary& summary) {
  double pageable = 0;
  uint64_t brief = 0;
  for (const findings::Span& span : profile.spans) {
    if (span.isPageable) pageable += span.time;
    if (span.work == Work::Launch && profile.measurements[span.subject].bound == findings::Bound::Launch) ++brief;
  }
  const double copies = summary.times[Work::ToDevice] + summary.times[Work::ToHost];
  if (summary.counts[Work::Launch] != 0 && summary.counts[Work::Routine] == 0 && copies > 100 &&
      copies > summary.times[Work::Launch]) {
    summary.advice.push_back(fmt::format(
        "Copies over PCIe take {}, and kernels {}. Keep data on the device between kernels{}.", timeText(copies),
        timeText(summary.times[Work::Launch]),
        pageable > copies / 2 ? ", and copy from pinned memory (cudaMallocHost), which is several times faster" : ""));
  }
  if (brief >= 100 && 2 * brief > summary.counts[Work::Launch]) {
    summary.advice.push_back(fmt::format(
        "{} launches do less work than it takes to launch them. Give each more to do, or fuse kernels.", brief));
  }
}

/// Each name with its number of calls, the commonest first.
std::string operatorList(const findings::Profile& profile) {
  std::map<std::string_view, int64_t> calls;
  for (const findings::Span& span : profile.spans) {
    if (span.isOperator) ++calls[span.routine];
  }
  std::vector<std::pair<std::string_view, int64_t>> sorted(calls.begin(), calls.end());
  std::ranges::sort(sorted, {}, [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  std::string list;
  for (const auto& [name, count] : sorted) list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", name, count);
  return list;
}

void addNotes(const findings::Profile& profile, ProfileSummary& summary) {
  const auto note = [&](auto&& applies, std::string_view text) {
    if (std::ranges::any_of(summary.rows, applies,
                            [](const KernelRow& row) -> const Measurement& { return *row.shown; })) {
      summary.notes.emplace_back(text);
    }
  };
  if (!profile.gpu.isCalibrated && !profile.spans.empty()) {
    summary.notes.push_back("No hardware has calibrated the " + profile.gpu.key +
                            " model: its times are rough, and its counters follow the H100's rules.");
  }
  note([](const Measurement& one) { return one.registersAreEstimate; },
       "Registers marked ~ are estimated from live ranges, and so is the occupancy that follows; ptxas gave no count.");
  const uint64_t sampled = std::ranges::count_if(profile.spans, [&](const findings::Span& span) {
    return span.work == Work::Launch && profile.measurements[span.subject].watchedShare < 1;
  });
  if (sampled != 0) {
    summary.notes.push_back(fmt::format(
        "In {} of {} launches only a sample of the blocks was counted, and scaled up. --exact counts them all.",
        sampled, summary.counts[Work::Launch]));
  }
  note([](const Measurement& one) { return one.wasRegrouped; },
       "Some kernels ran on the thread tier. Their warps were put together afterwards, so where they diverge the "
       "counts may differ from a GPU's.");
  note([](const Measurement& one) { return !one.lines.empty() && one.lines.back().line == 0; },
       "Some kernels have no line tables. Build with `heddle cc`, or give nvcc -lineinfo, to see their lines.");
  for (const KernelRow& row : summary.rows) {
    if (!row.shown->faulted) continue;
    summary.notes.push_back("Kernel " + row.name +
                            " ended with a fault, so its counts are of a part. `heddle check` finds the cause.");
  }
  const uint64_t operators = std::ranges::count_if(profile.spans, &findings::Span::isOperator);
  if (summary.counts[Work::Routine] > operators) {
    summary.notes.push_back(counted(summary.counts[Work::Routine] - operators, "library call") +
                            " ran on the CPU's own code. Their times are a roofline's.");
  }
  if (operators != 0) {
    summary.notes.push_back(
        fmt::format("{} ran on the host, with times that are a roofline's, and with rounding and random numbers that "
                    "are not a GPU's: {}.",
                    counted(operators, "call") + " of operators", operatorList(profile)));
  }
}

}  // namespace

ProfileSummary summarize(const findings::Profile& profile, std::string program) {
  ProfileSummary summary = {.program = std::move(program)};
  addRows(profile, summary);
  sortRows(summary);
  for (const findings::Span& span : profile.spans) {
    ++summary.counts[span.work];
    summary.times[span.work] += span.time;
    summary.end = std::max(summary.end, span.start + span.time);
  }
  adviseOnProgram(profile, summary);
  addNotes(profile, summary);
  return summary;
}

}  // namespace heddle::report
