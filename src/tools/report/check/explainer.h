// Puts one finding into words. Each family of problems has a file explain_*.cpp, and these are their common tools.
#pragma once

#include <fmt/core.h>

#include "tools/findings/finding.h"
#include "tools/report/check/dialect.h"
#include "tools/report/check/host_names.h"
#include "tools/report/sources.h"

namespace heddle::report {

Diagnostic explain(const findings::Finding& finding, const HostNames& names, Sources& sources);

enum class Role : uint8_t { Fault, Background };

class Explainer {
 public:
  Explainer(const findings::Finding& finding, const HostNames& names, Sources& sources);

  const findings::Finding& finding;
  Sources& sources;
  Diagnostic result;

  /// Formats, in the finding's dialect.
  template <class... Values>
  std::string words(fmt::format_string<Values...> format, Values&&... values) const {
    const fmt::string_view text = format;
    return fmt::vformat(translate({text.data(), text.size()}, dialect_), fmt::make_format_args(values...));
  }
  template <class... Values>
  void message(fmt::format_string<Values...> format, Values&&... values) {
    result.message = words(format, std::forward<Values>(values)...);
  }
  template <class... Values>
  void note(fmt::format_string<Values...> format, Values&&... values) {
    result.notes.push_back(words(format, std::forward<Values>(values)...));
  }
  template <class... Values>
  void help(fmt::format_string<Values...> format, Values&&... values) {
    result.help = words(format, std::forward<Values>(values)...);
  }

  void label(Role role, const SourcePlace& place, std::string text);
  void label(Role role, const findings::HostCall& call, std::string text);
  void label(Role role, const findings::Event& event, std::string text);
  void labelLaunch(Role role, const findings::Launch& launch, const std::string& text = "");
  /// Where the object was allocated or declared, with its size; and where it was freed.
  void labelObject(uint64_t elementBytes = 0);

  /// The finding's event, or an empty one.
  const findings::Event& event(size_t index = 0) const;
  const findings::Launch& launchOf(const findings::Event& event) const;

  /// "kernel `add`", "`cudaMemcpy`" or "the host".
  std::string actor(const findings::Event& event) const;
  /// "thread (1,0,0) of block (2,0,0)"; for a copy or the host, its `actor`.
  std::string who(const findings::Event& event) const;
  /// "`d_x`", "the shared array `tile`", or "an allocation".
  std::string objectName() const;
  /// "element 3", or "bytes 12 to 15" where elements cannot be told.
  std::string position(const findings::Event& event) const;
  /// The size of an element as this access sees the object, or 0.
  uint64_t elementBytes(const findings::Event& event) const;
  /// "4 blocks of 256 threads".
  std::string shape(const findings::Launch& launch) const;
  std::string countOf(uint64_t count, std::string_view noun) const;

  std::string_view lineOf(const findings::Event& event) const;
  std::string_view expressionOf(const findings::Event& event) const;
  std::string_view lineOf(const findings::HostCall& call) const;
  /// The pointer that the call which allocated the object sets.
  std::string_view pointerName() const;
  Dialect dialect() const { return dialect_; }

 private:
  void labelCall(Role role, const findings::HostCall& call, const std::string& kernel, std::string text);

  const HostNames& names_;
  Dialect dialect_;
};

/// Without its template arguments, if they are long.
std::string shortName(const std::string& function);
/// In explain_async.cpp. Each gives whether the finding is one of its own.
bool explainAsyncRace(Explainer& say);
bool explainAsyncMemory(Explainer& say);
/// The same, in explain_pageable.cpp.
bool explainPageable(Explainer& say);
void explainMbarrierDeadlock(Explainer& say);

/// "reads", "writes" or "atomically updates".
std::string_view verbOf(findings::Action action);
uint64_t volumeOf(const findings::Triple& size);
uint64_t linearIndex(const findings::Triple& index, const findings::Triple& size);
uint64_t threadsOf(const findings::Launch& launch);
bool isShared(const findings::Object& object);

/// One for each kind, such as explainOutOfBounds.
#define HEDDLE_KIND(id, name, summary) void explain##id(Explainer& say);
#include "tools/findings/kinds.def"

}  // namespace heddle::report
