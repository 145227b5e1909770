// The profile's names and sentences.
#pragma once

#include <string>
#include <string_view>

#include "tools/findings/profile.h"

namespace heddle::report {

/// A name for programs to read, and one for people.
struct Term {
  std::string_view key;
  std::string_view label;
};

Term termOf(findings::Bound bound);
Term termOf(findings::Limiter limiter);
Term termOf(findings::AccessKind kind);
Term termOf(findings::Work work);

struct CounterRow {
  findings::Counter counter;
  std::string_view key;
  bool isCost;
};

inline constexpr CounterRow kCounterRows[] = {
#define COUNTER(name, json, isCost) {findings::Counter::name, json, isCost},
#include "tools/findings/counters.def"
};

/// "2.45 µs", "311 µs", "11.4 ms".
std::string timeText(double microseconds);

/// The mean number of lanes that take part in an instruction.
double activeLanes(const findings::Counters& counters);

struct AdviceText {
  std::string_view kind;
  std::string cause;  ///< "line 12 touches 32 sectors a request where 4 would do"
  std::string detail;
  std::string fix;
  std::string gain;
};

AdviceText textOf(const findings::Advice& advice, const findings::Measurement& launch, const findings::GpuFacts& gpu);

}  // namespace heddle::report
