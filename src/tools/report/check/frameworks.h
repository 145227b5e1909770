// What a finding gains when its arrays are a framework's: their names and types, and advice in the framework's words.
#pragma once

#include "tools/report/check/explainer.h"

namespace heddle::report {

/// The argument of the event's kernel or operator that lies in the finding's object, where that can be told.
std::optional<findings::Argument> argumentOf(const Explainer& say, const findings::Event& event);

/// For a finding that has its words already.
void adviseForFramework(Explainer& say);

}  // namespace heddle::report
