// The forms that a report of `heddle check` takes.
#pragma once

#include "support/error.h"
#include "tools/report/check/diagnostic.h"
#include "tools/report/sources.h"

namespace heddle::report {

enum class Colour : uint8_t { Off, On };

std::string checkText(const CheckReport& report, Sources& sources, Colour colour);
std::string checkJson(const CheckReport& report);
/// SARIF 2.1.0. Files are named from the root of the git checkout that holds the working folder, as GitHub wants them.
std::string checkSarif(const CheckReport& report, Sources& sources);
/// One page, with no script and nothing to fetch.
Result<std::string> checkHtml(const CheckReport& report, Sources& sources);

}  // namespace heddle::report
