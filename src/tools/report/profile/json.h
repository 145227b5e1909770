// The parts of a profile's JSON, for the file of --json and for the web page. Each gives text, since a profile may have
// too many launches to build a tree of them all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/findings/profile.h"

namespace heddle::report {

/// A JSON string. `<` is escaped, so that it can stand in a script element.
std::string jsonString(std::string_view text);
std::string jsonStrings(const std::vector<std::string>& texts);

/// A JSON array of what `write` gives for each element.
template <class Range, class Write>
std::string jsonList(const Range& range, const Write& write, std::string_view separator = ",") {
  std::string text = "[";
  for (const auto& element : range) (text += text.size() > 1 ? separator : "") += write(element);
  return text += ']';
}

std::string gpuJson(const findings::GpuFacts& gpu);

/// These give members of an object, without its braces.
std::string totalsJson(const findings::Measurement& launch, std::string_view name);
std::string detailsJson(const findings::Measurement& launch, const findings::GpuFacts& gpu);

}  // namespace heddle::report
