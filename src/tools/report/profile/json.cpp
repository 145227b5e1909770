#include "tools/report/profile/json.h"

#include <cmath>
#include <map>

#include "tools/report/profile/formats.h"
#include "tools/report/profile/words.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using findings::Measurement;
using findings::Work;

/// After this many launches of a kernel, one that repeats an earlier one points to it for its lines and advice.
constexpr uint64_t kMostFullLaunches = 100;

double toMultiples(double value, double perUnit) { return std::round(value * perUnit) / perUnit; }

/// The counters of requests are there even if they are 0.
void addCounters(Json& json, const findings::Counters& counters) {
  for (const CounterRow& row : kCounterRows) {
    if (row.counter <= findings::Counter::SharedStoreWavefronts || counters[row.counter] != 0)
      json[std::string(row.key)] = counters[row.counter];
  }
  json["active_lanes"] = rounded(activeLanes(counters));
}

Json sampleJson(const findings::WarpSample& sample) {
  return {{"block", sample.block}, {"warp", sample.warp}, {"lanes", sample.lanes}};
}

Json accessJson(const findings::AccessProfile& access) {
  Json worst = sampleJson(access.worst);
  worst.update({{"cost", access.worstCost}, {"ideal", access.worstIdeal}, {"addresses", access.addresses}});
  return {{"kind", termOf(access.kind).key},
          {"column", access.column},
          {"bytes", access.bytes},
          {"requests", access.requests},
          {"cost", access.cost},
          {"ideal", access.ideal},
          {"worst", worst}};
}

Json branchJson(const findings::BranchProfile& branch) {
  Json split = sampleJson(branch.split);
  split["first_lanes"] = branch.firstLanes;
  return {
      {"column", branch.column}, {"executions", branch.executions}, {"divergent", branch.divergent}, {"split", split}};
}

Json lineJson(const findings::LineProfile& line) {
  Json json = {
      {"file", printable(displayPath(line.file))}, {"line", line.line}, {"time_share", toMultiples(line.share, 1e4)}};
  addCounters(json, line.counters);
  json["accesses"] = listOf(line.accesses, accessJson);
  json["splits"] = listOf(line.branches, branchJson);
  return json;
}

void setSpan(Json& json, const findings::Span& span) {
  json["process"] = span.process;
  json["device"] = span.device;
  json["stream"] = span.stream;
  json["start_us"] = rounded(span.start);
}

Json transferJson(const findings::Span& span) {
  const bool isRoutine = span.work == Work::Routine;
  Json json = isRoutine ? Json{{"kind", "library"}, {"name", printable(span.routine)}}
                        : Json{{"kind", termOf(span.work).key}, {"bytes", span.subject}, {"pageable", span.isPageable}};
  if (span.isOperator) json.update({{"kind", "operator"}, {"bytes", span.subject}, {"flops", span.arithmetic}});
  setSpan(json, span);
  json["predicted_time_us"] = rounded(span.time);
  return json;
}

class LaunchWriter {
 public:
  LaunchWriter(const findings::Profile& profile, const ProfileSummary& summary)
      : profile_(profile), summary_(summary), firstLaunches_(profile.measurements.size()) {}

  std::string textOf(const findings::Span& span) {
    const Measurement& launch = profile_.measurements[span.subject];
    std::optional<uint64_t>& first = firstLaunches_[span.subject];
    Json json = totalsJson(launch, summary_.rows[summary_.rowOf[span.subject]].name);
    setSpan(json, span);
    if (++launchesOf_[launch.symbol] <= kMostFullLaunches || (!first && !launch.lines.empty())) {
      json.update(detailsJson(launch, profile_.gpu));
    } else {
      json["lines"] = Json::array();
      json["advice"] = Json::array();
      if (first) json["same_as"] = *first;
    }
    if (!first) first = count_;
    ++count_;
    return json.dump();
  }

 private:
  const findings::Profile& profile_;
  const ProfileSummary& summary_;
  std::vector<std::optional<uint64_t>> firstLaunches_;  // Of each measurement.
  std::map<std::string_view, uint64_t> launchesOf_;
  uint64_t count_ = 0;
};

}  // namespace

Json rounded(double value) { return toMultiples(value, 100); }

Json headingJson(const findings::Profile& profile, const ProfileSummary& summary) {
  const findings::GpuFacts& gpu = profile.gpu;
  const Json model = {{"key", printable(gpu.key)},
                      {"name", printable(gpu.name)},
                      {"calibrated", gpu.isCalibrated},
                      {"dram_gb_per_s", std::llround(gpu.dramBytesPerMicrosecond / 1e3)},
                      {"fp32_gflops", std::llround(gpu.floatOperationsPerMicrosecond / 1e3)},
                      {"fp64_gflops", std::llround(gpu.doubleOperationsPerMicrosecond / 1e3)}};
  return {{"version", 1},
          {"program", printable(summary.program)},
          {"model", model},
          {"advice", listOf(summary.advice, printable)},
          {"notes", listOf(summary.notes, printable)}};
}

Json totalsJson(const Measurement& launch, std::string_view name) {
  Json json;
  json["kernel"] = printable(name);
  json["grid"] = launch.grid;
  json["block"] = launch.block;
  addCounters(json, launch.counters);
  json["registers"] = launch.registers;
  json["registers_estimated"] = launch.registersAreEstimate;
  json["theoretical_occupancy_pct"] = toMultiples(launch.occupancy, 1e4);
  json["predicted_time_us"] = rounded(launch.time);
  json["bound"] = termOf(launch.bound).key;
  json["sampled"] = launch.watchedShare < 1;
  return json;
}

Json detailsJson(const Measurement& launch, const findings::GpuFacts& gpu) {
  Json bounds = Json::object();
  for (size_t index = 0; index < launch.bounds.size(); ++index) {
    bounds[std::string(termOf(static_cast<findings::Bound>(index)).key)] = rounded(launch.bounds.at(index));
  }
  const auto adviceJson = [&](const findings::Advice& advice) -> Json {
    const AdviceText text = textOf(advice, launch, gpu);
    return {{"kind", text.kind},
            {"file", printable(displayPath(advice.file))},
            {"line", advice.line},
            {"message", printable(text.cause)},
            {"detail", printable(text.detail)},
            {"fix", printable(text.fix)},
            {"gain", printable(text.gain)},
            {"expected_speedup", rounded(launch.time / advice.timeAfter)}};
  };
  return {{"symbol", printable(launch.symbol)},
          {"shared_bytes", launch.sharedBytes},
          {"resident_blocks", launch.residentBlocks},
          {"occupancy_limiter", termOf(launch.limiter).key},
          {"l2_bytes", launch.l2Bytes},
          {"dram_bytes", launch.dramBytes},
          {"dram_gb_per_s", rounded(launch.dramBytes / launch.time / 1e3)},
          {"dram_pct_of_peak", rounded(100 * launch.dramBytes / launch.time / gpu.dramBytesPerMicrosecond)},
          {"fp32_pct_of_peak", rounded(100 * launch.counters[findings::Counter::FloatOperations] / launch.time /
                                       gpu.floatOperationsPerMicrosecond)},
          {"cache_sampling", launch.cacheSampling},
          {"faulted", launch.faulted},
          {"bounds_us", bounds},
          {"lines", listOf(launch.lines, lineJson)},
          {"advice", listOf(launch.advice, adviceJson)}};
}

/// A profile may have too many launches for a tree of them all, so each is written by itself, on a line.
std::string profileJson(const findings::Profile& profile, const ProfileSummary& summary) {
  LaunchWriter writer(profile, summary);
  std::string launches, transfers;
  for (const findings::Span& span : profile.spans) {
    std::string& list = span.work == Work::Launch ? launches : transfers;
    list += list.empty() ? "\n" : ",\n";
    list += span.work == Work::Launch ? writer.textOf(span) : transferJson(span).dump();
  }
  std::string text = headingJson(profile, summary).dump();
  text.pop_back();
  return text.append(",\"launches\":[")
      .append(launches)
      .append("\n],\"transfers\":[")
      .append(transfers)
      .append("\n]}\n");
}

}  // namespace heddle::report
