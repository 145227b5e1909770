// A profile as text, as JSON and as a web page.
#pragma once

#include <string>

#include "support/error.h"
#include "tools/report/profile/summary.h"
#include "tools/report/sources.h"

namespace heddle::report {

struct TerminalStyle {
  bool usesColour = false;
};

std::string profileText(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources,
                        TerminalStyle style);

std::string profileJson(const findings::Profile& profile, const ProfileSummary& summary);

/// One file that needs no network. Fails if the installation lacks the page's parts.
Result<std::string> profileHtml(const findings::Profile& profile, const ProfileSummary& summary, Sources& sources);

}  // namespace heddle::report
