// The parts of a profile's JSON, for the file of --json and for the web page.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "tools/report/profile/summary.h"

namespace heddle::report {

using Json = nlohmann::ordered_json;

/// To hundredths. What is not finite becomes null.
Json rounded(double value);

/// An array of what `make` gives for each element.
template <class Range, class Make>
Json listOf(const Range& range, const Make& make) {
  Json list = Json::array();
  for (const auto& element : range) list.push_back(make(element));
  return list;
}

/// The program, the model, the advice and the notes.
Json headingJson(const findings::Profile& profile, const ProfileSummary& summary);
Json totalsJson(const findings::Measurement& launch, std::string_view name);
Json detailsJson(const findings::Measurement& launch, const findings::GpuFacts& gpu);

}  // namespace heddle::report
