// A line is a letter and then fields, each ended by a tab. A launch has to cost about a microsecond, which rules out
// JSON.
#include "tools/findings/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ranges>

namespace heddle::findings {
namespace {

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Each record's fields, for writing and for reading.
void fields(auto& visit, Is<GpuFacts> auto& gpu) {
  visit(gpu.key, gpu.name, gpu.isCalibrated, gpu.multiprocessors, gpu.dramBytesPerMicrosecond,
        gpu.floatOperationsPerMicrosecond, gpu.doubleOperationsPerMicrosecond);
}
void fields(auto& visit, Is<WarpSample> auto& sample) { visit(sample.block, sample.warp, sample.lanes); }
void fields(auto& visit, Is<AccessProfile> auto& access) {
  visit(access.kind, access.column, access.bytes, access.requests, access.cost, access.ideal, access.worst,
        access.worstCost, access.worstIdeal, access.addresses);
}
void fields(auto& visit, Is<BranchProfile> auto& branch) {
  visit(branch.column, branch.executions, branch.divergent, branch.split, branch.firstLanes);
}
void fields(auto& visit, Is<LineProfile> auto& line) {
  visit(line.file, line.line, line.share, line.counters, line.accesses, line.branches);
}
void fields(auto& visit, Is<Advice> auto& advice) {
  visit(advice.cause, advice.file, advice.line, advice.access, advice.bytes, advice.stride, advice.actual, advice.ideal,
        advice.timeAfter);
}
void fields(auto& visit, Is<Measurement> auto& one) {
  visit(one.symbol, one.grid, one.block, one.sharedBytes, one.registers, one.registersAreEstimate, one.residentBlocks,
        one.occupancy, one.limiter, one.counters, one.l2Bytes, one.dramBytes, one.watchedShare, one.cacheSampling,
        one.wasRegrouped, one.faulted, one.time, one.bound, one.bounds, one.lines, one.advice);
}
void fields(auto& visit, Is<Span> auto& span) {
  visit(span.work, span.device, span.stream, span.start, span.time, span.subject, span.isPageable, span.routine);
  if (span.isOperator) visit(span.arithmetic);
}

void fields(auto& visit, Is<HostSpan> auto& span) { visit(span.name, span.start, span.time, span.isRange); }
void fields(auto& visit, Is<LineCode> auto& code) { visit(code.file, code.line, code.instructions, code.count); }
void fields(auto& visit, Is<KernelCode> auto& code) { visit(code.symbol, code.lines); }

class FieldWriter {
 public:
  explicit FieldWriter(std::string& text) : text_(text) {}
  void operator()(const auto&... values) { (write(values), ...); }

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (std::is_enum_v<T> || std::same_as<T, bool>) {
      write(static_cast<unsigned>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      char digits[32];
      text_.append(digits, std::to_chars(digits, std::end(digits), value).ptr) += '\t';
    } else if constexpr (std::same_as<T, std::string>) {
      for (const char letter : value) text_ += letter == '\t' || letter == '\n' ? ' ' : letter;
      text_ += '\t';
    } else if constexpr (std::ranges::range<T>) {
      if constexpr (requires(T list) { list.clear(); }) write(value.size());
      for (const auto& element : value) write(element);
    } else {
      fields(*this, value);
    }
  }

  std::string& text_;
};

class FieldReader {
 public:
  FieldReader(std::string_view text, Counter firstAbsent) : rest_(text), firstAbsent_(firstAbsent) {}
  void operator()(auto&... values) { (read(values), ...); }
  bool succeeded() const { return isGood_ && rest_.empty(); }

 private:
  std::string_view next() {
    const size_t end = rest_.find('\t');
    isGood_ = isGood_ && end != std::string_view::npos;
    const std::string_view field = rest_.substr(0, end);
    rest_.remove_prefix(isGood_ ? end + 1 : rest_.size());
    return field;
  }

  size_t numberBelow(size_t limit) {
    size_t number = 0;
    read(number);
    isGood_ = isGood_ && number < limit;
    return isGood_ ? number : 0;
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(numberBelow(static_cast<size_t>(T::Count)));
    } else if constexpr (std::same_as<T, bool>) {
      value = numberBelow(2) != 0;
    } else if constexpr (std::is_arithmetic_v<T>) {
      const std::string_view field = next();
      isGood_ = isGood_ && std::from_chars(field.data(), field.data() + field.size(), value).ec == std::errc();
    } else if constexpr (std::same_as<T, std::string>) {
      value = next();
    } else if constexpr (std::same_as<T, Counters>) {
      for (auto& count : value | std::views::take(static_cast<size_t>(firstAbsent_))) read(count);
    } else if constexpr (std::ranges::range<T>) {
      if constexpr (requires { value.clear(); }) value.resize(numberBelow(rest_.size()));
      for (auto& element : value) read(element);
    } else {
      fields(*this, value);
    }
  }

  std::string_view rest_;
  Counter firstAbsent_;
  bool isGood_ = true;
};

void encodeAs(char letter, const auto& record, std::string& text) {
  FieldWriter write(text += letter);
  write(record);
  text += '\n';
}

bool addRecord(std::string_view line, uint32_t process, size_t firstMeasurement, Profile& profile) {
  if (line.empty()) return false;
  // Version 1 wrote its measurements with an M, and with fewer counters.
  FieldReader read(line.substr(1), line[0] == 'M' ? Counter::BulkBytes : Counter::Count);
  if (line[0] == 'G') read(profile.gpu);
  if (line[0] == 'M' || line[0] == 'N') read(profile.measurements.emplace_back());
  if (line[0] == 'P') read(profile.codes.emplace_back());
  if (line[0] == 'H') read(profile.hostSpans.emplace_back(HostSpan{.process = process}));
  if (line[0] != 'S' && line[0] != 'O') return read.succeeded();
  Span& span = profile.spans.emplace_back(Span{.isOperator = line[0] == 'O', .process = process});
  read(span);
  if (span.work != Work::Launch) return read.succeeded();
  span.subject += firstMeasurement;
  return read.succeeded() && span.subject < profile.measurements.size();
}

}  // namespace

void encode(const GpuFacts& gpu, std::string& text) { encodeAs('G', gpu, text); }
void encode(const Measurement& measurement, std::string& text) { encodeAs('N', measurement, text); }
void encode(const Span& span, std::string& text) { encodeAs(span.isOperator ? 'O' : 'S', span, text); }
void encode(const HostSpan& span, std::string& text) { encodeAs('H', span, text); }
void encode(const KernelCode& code, std::string& text) { encodeAs('P', code, text); }

Result<Profile> readProfile(const std::vector<ProcessResults>& processes) {
  Profile profile;
  for (uint32_t index = 0; index < processes.size(); ++index) {
    const size_t firstMeasurement = profile.measurements.size();
    for (const std::string& line : processes[index].lines) {
      if (addRecord(line, index, firstMeasurement, profile)) continue;
      return Error{fmt::format("the profile of {} is damaged, or comes from another version of heddle",
                               processes[index].program)};
    }
  }
  return profile;
}

}  // namespace heddle::findings
