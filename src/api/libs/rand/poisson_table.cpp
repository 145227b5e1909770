#include "api/libs/rand/poisson_table.h"

#include <cmath>
#include <cstddef>
#include <set>

#include "api/libs/common/entry.h"

namespace heddle::libs::rand {
namespace {

using Discrete = curandDiscreteDistribution_st;

/// The start of a distribution's allocation. The limits follow it, and then the aliases.
struct DistributionHead {
  Discrete distribution;
  Discrete::Table table;
  Discrete::Columns columns;
};

}  // namespace

Status checkPoissonMean(double mean) {
  if (mean > 0 && mean <= 400000) return {};
  return invalidValue("lambda must be positive, and at most 400000");
}

PoissonTable::PoissonTable(double mean) {
  if (mean >= kLeastNormalMean) return;
  // There is a column for each value whose probability a double can tell from 0.
  const auto massOf = [mean](unsigned k) { return std::exp(k * std::log(mean) - mean - std::lgamma(k + 1.0)); };
  while (massOf(shift_) == 0) ++shift_;
  std::vector<double> masses;
  for (unsigned k = shift_; massOf(k) != 0; ++k) masses.push_back(massOf(k));

  const double width = 1.0 / double(masses.size());
  std::set<unsigned> poor;
  std::vector<unsigned> rich;
  for (unsigned i = 0; i < masses.size(); ++i) {
    masses[i] < width ? void(poor.insert(i)) : rich.push_back(i);
    limits_.push_back((i + 1) * width);
    aliases_.push_back(i);
  }
  // The order decides the sequence: the last rich column fills the poor ones, in sweeps from the first.
  for (auto next = poor.begin(); !poor.empty() && !rich.empty(); next = poor.erase(next)) {
    if (next == poor.end()) next = poor.begin();
    const unsigned taker = *next, giver = rich.back();
    aliases_[taker] = giver;
    limits_[taker] = taker * width + masses[taker];
    masses[giver] -= width - masses[taker];
    if (masses[giver] >= width) continue;
    rich.pop_back();
    poor.insert(giver);
  }
}

unsigned PoissonTable::draw(unsigned bits) const {
  const Discrete::Columns columns{limits_.data(), nullptr, aliases_.data()};
  return __heddle::poisson::fromTable(bits, {&columns, nullptr, shift_, unsigned(limits_.size())});
}

Result<curandDiscreteDistribution_t> PoissonTable::upload(double mean) {
  const PoissonTable table(mean);
  const size_t length = table.limits_.size();
  CUdeviceptr start = 0;
  HEDDLE_TRY(ensureContext());
  HEDDLE_TRY(
      HEDDLE_DRIVER(cuMemAlloc_v2, &start, sizeof(DistributionHead) + length * (sizeof(double) + sizeof(unsigned))));
  const CUdeviceptr limits = start + sizeof(DistributionHead), aliases = limits + length * sizeof(double);
  const DistributionHead head{
      .distribution = {.table = reinterpret_cast<Discrete::Table*>(start + offsetof(DistributionHead, table)),
                       .deviation = std::sqrt(mean),
                       .mean = mean,
                       .method = length == 0 ? CURAND_DISCRETE_GAUSS : CURAND_M2},
      .table = {reinterpret_cast<Discrete::Columns*>(start + offsetof(DistributionHead, columns)), nullptr,
                table.shift_, unsigned(length)},
      .columns = {reinterpret_cast<double*>(limits), nullptr, reinterpret_cast<unsigned*>(aliases)}};
  HEDDLE_TRY(HEDDLE_DRIVER(cuMemcpyHtoD_v2, start, &head, sizeof head));
  HEDDLE_TRY(HEDDLE_DRIVER(cuMemcpyHtoD_v2, limits, table.limits_.data(), length * sizeof(double)));
  HEDDLE_TRY(HEDDLE_DRIVER(cuMemcpyHtoD_v2, aliases, table.aliases_.data(), length * sizeof(unsigned)));
  return reinterpret_cast<curandDiscreteDistribution_t>(start);
}

}  // namespace heddle::libs::rand
