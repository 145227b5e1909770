// A finding as one line of JSON. Only heddle reads this form; the JSON for users is written by src/tools/report.
#pragma once

#include "support/error.h"
#include "tools/findings/finding.h"

namespace heddle::findings {

std::string toJson(const Finding& finding);
Result<Finding> findingFromJson(std::string_view text);

}  // namespace heddle::findings
