// A launch's time: the cost of launching, plus a soft maximum of what each resource would take alone.
#pragma once

#include <vector>

#include "tools/findings/profile.h"
#include "tools/profile/workload.h"

namespace heddle::profile {

using findings::Bound;

struct Prediction {
  double time = 0;  ///< In microseconds, as are the bounds.
  Bound bound = Bound::Launch;
  findings::EnumArray<Bound, double> bounds = {};
};

Prediction predict(const Workload& work);

/// For each of Listing::lines, its share of the resources, each weighed by how much it limits the launch.
std::vector<double> shareByLine(const Workload& work);

}  // namespace heddle::profile
