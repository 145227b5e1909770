#include "tools/report/profile/json.h"

#include <fmt/format.h>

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

/// The counters of requests are there even if they are 0.
std::string countersJson(const findings::Counters& counters, findings::Counter lastRequired) {
  std::string text;
  for (const CounterRow& row : kCounterRows) {
    if (row.counter > lastRequired && counters[row.counter] == 0) continue;
    fmt::format_to(std::back_inserter(text), R"("{}":{},)", row.key, counters[row.counter]);
  }
  return text + fmt::format(R"("active_lanes":{:.4g})", activeLanes(counters));
}

std::string sampleJson(const findings::WarpSample& sample) {
  return fmt::format(R"("block":{},"warp":{},"lanes":{})", sample.block, sample.warp, sample.lanes);
}

std::string accessJson(const findings::AccessProfile& access) {
  return fmt::format(R"({{"kind":"{}","column":{},"bytes":{},"requests":{},"cost":{},"ideal":{},)"
                     R"("worst":{{{},"cost":{},"ideal":{},"addresses":[{}]}}}})",
                     termOf(access.kind).key, access.column, access.bytes, access.requests, access.cost, access.ideal,
                     sampleJson(access.worst), access.worstCost, access.worstIdeal, fmt::join(access.addresses, ","));
}

std::string branchJson(const findings::BranchProfile& branch) {
  return fmt::format(R"({{"column":{},"executions":{},"divergent":{},"split":{{{},"first_lanes":{}}}}})", branch.column,
                     branch.executions, branch.divergent, sampleJson(branch.split), branch.firstLanes);
}

std::string lineJson(const findings::LineProfile& line) {
  return fmt::format(R"({{"file":{},"line":{},"time_share":{:.4f},{},"accesses":{},"splits":{}}})",
                     jsonString(displayPath(line.file)), line.line, line.share,
                     countersJson(line.counters, findings::Counter::SharedStoreWavefronts),
                     jsonList(line.accesses, accessJson), jsonList(line.branches, branchJson));
}

std::string spanJson(const findings::Span& span) {
  return fmt::format(R"("process":{},"device":{},"stream":{},"start_us":{:.2f})", span.process, span.device,
                     span.stream, span.start);
}

std::string transferJson(const findings::Span& span) {
  if (span.work == Work::Routine)
    return fmt::format(R"({{"kind":"library","name":{},{}}})", jsonString(span.routine), spanJson(span));
  return fmt::format(R"({{"kind":"{}","bytes":{},"pageable":{},{},"predicted_time_us":{:.2f}}})", termOf(span.work).key,
                     span.subject, span.isPageable, spanJson(span), span.time);
}

class LaunchWriter {
 public:
  LaunchWriter(const findings::Profile& profile, const ProfileSummary& summary)
      : profile_(profile), summary_(summary), written_(profile.measurements.size()) {}

  void write(const findings::Span& span, std::string& text) {
    const Measurement& launch = profile_.measurements[span.subject];
    Written& written = written_[span.subject];
    const bool isFirst = written.totals.empty();
    if (isFirst) written = {totalsJson(launch, summary_.rows[summary_.rowOf[span.subject]].name), count_};
    text += count_++ == 0 ? "\n{" : ",\n{";
    (text += written.totals) += ',';
    (text += spanJson(span)) += ',';
    if (++launchesOf_[launch.symbol] <= kMostFullLaunches || (isFirst && !launch.lines.empty())) {
      text += detailsJson(launch, profile_.gpu);
    } else {
      text += R"("lines":[],"advice":[])";
      if (!isFirst) text += fmt::format(R"(,"same_as":{})", written.firstLaunch);
    }
    text += '}';
  }

 private:
  struct Written {
    std::string totals;
    uint64_t firstLaunch = 0;
  };

  const findings::Profile& profile_;
  const ProfileSummary& summary_;
  std::vector<Written> written_;
  std::map<std::string_view, uint64_t> launchesOf_;
  uint64_t count_ = 0;
};

}  // namespace

std::string jsonString(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return result += '"';
}

std::string jsonStrings(const std::vector<std::string>& texts) { return jsonList(texts, jsonString); }

std::string gpuJson(const findings::GpuFacts& gpu) {
  return fmt::format(
      R"({{"key":{},"name":{},"calibrated":{},"dram_gb_per_s":{:.0f},"fp32_gflops":{:.0f},"fp64_gflops":{:.0f}}})",
      jsonString(gpu.key), jsonString(gpu.name), gpu.isCalibrated, gpu.dramBytesPerMicrosecond / 1e3,
      gpu.floatOperationsPerMicrosecond / 1e3, gpu.doubleOperationsPerMicrosecond / 1e3);
}

std::string totalsJson(const Measurement& launch, std::string_view name) {
  return fmt::format(R"("kernel":{},"grid":[{}],"block":[{}],{},"registers":{},"registers_estimated":{},)"
                     R"("theoretical_occupancy_pct":{:.6g},"predicted_time_us":{:.2f},"bound":"{}","sampled":{})",
                     jsonString(name), fmt::join(launch.grid, ","), fmt::join(launch.block, ","),
                     countersJson(launch.counters, findings::Counter::SharedStoreWavefronts), launch.registers,
                     launch.registersAreEstimate, launch.occupancy, launch.time, termOf(launch.bound).key,
                     launch.watchedShare < 1);
}

std::string detailsJson(const Measurement& launch, const findings::GpuFacts& gpu) {
  std::vector<std::string> bounds;
  bounds.reserve(launch.bounds.size());
  for (size_t index = 0; index < launch.bounds.size(); ++index) {
    bounds.push_back(
        fmt::format(R"("{}":{:.2f})", termOf(static_cast<findings::Bound>(index)).key, launch.bounds.at(index)));
  }
  const auto adviceJson = [&](const findings::Advice& advice) {
    const AdviceText text = textOf(advice, launch, gpu);
    return fmt::format(
        R"({{"kind":"{}","file":{},"line":{},"message":{},"detail":{},"fix":{},"gain":{},"expected_speedup":{:.2f}}})",
        text.kind, jsonString(displayPath(advice.file)), advice.line, jsonString(text.cause), jsonString(text.detail),
        jsonString(text.fix), jsonString(text.gain), launch.time / advice.timeAfter);
  };
  return fmt::format(
      R"("symbol":{},"shared_bytes":{},"resident_blocks":{},"occupancy_limiter":"{}","l2_bytes":{},"dram_bytes":{},)"
      R"("cache_sampling":{},"faulted":{},"bounds_us":{{{}}},"lines":{},"advice":{})",
      jsonString(launch.symbol), launch.sharedBytes, launch.residentBlocks, termOf(launch.limiter).key, launch.l2Bytes,
      launch.dramBytes, launch.cacheSampling, launch.faulted, fmt::join(bounds, ","), jsonList(launch.lines, lineJson),
      jsonList(launch.advice, adviceJson));
}

std::string profileJson(const findings::Profile& profile, const ProfileSummary& summary) {
  std::string text = fmt::format(R"({{"version":1,"program":{},"model":{},"advice":{},"notes":{},"launches":[)",
                                 jsonString(summary.program), gpuJson(profile.gpu), jsonStrings(summary.advice),
                                 jsonStrings(summary.notes));
  LaunchWriter writer(profile, summary);
  std::string transfers;
  for (const findings::Span& span : profile.spans) {
    if (span.work == Work::Launch) {
      writer.write(span, text);
    } else {
      (transfers += transfers.empty() ? "\n" : ",\n") += transferJson(span);
    }
  }
  return std::move(text) + "\n],\"transfers\":[" + transfers + "\n]}\n";
}

}  // namespace heddle::report
