#include "tools/check/frameworks/kernels.h"

#include <algorithm>
#include <cstring>

#include "device/code/function.h"

namespace heddle::check {

void nameArguments(findings::Launch& described, const device::ObservedLaunch& launch) {
  const device::KernelNames& names = launch.function.names;
  const std::vector<device::Parameter>& parameters = launch.function.facts().parameters;
  described.language = names.language;
  for (size_t at = 0; at < std::min(names.parameters.size(), parameters.size()); ++at) {
    const auto& [name, elementType, elementBytes] = names.parameters[at];
    findings::Argument& argument = described.arguments.emplace_back(name, elementType, elementBytes);
    if (!elementType.empty() && parameters[at].bytes == sizeof argument.address) {
      std::memcpy(&argument.address, launch.frame.parameters + parameters[at].offset, sizeof argument.address);
    }
  }
}

std::optional<findings::Problem> judgeWithinProgram(findings::Problem problem, const abi::ProbeTable& table, Racer one,
                                                    Racer other) {
  if (problem == findings::Problem::SameValueRace) return std::nullopt;
  // All lanes store a reduction's result, whose last bit may differ where the first addition is fused.
  if (one.site == other.site && table.sites[one.site].space == abi::Space::Shared) return std::nullopt;
  const auto [load, store] = one.site < other.site ? std::pair(one, other) : std::pair(other, one);
  const abi::ProbeSite &loading = table.sites[load.site], &storing = table.sites[store.site];
  // Of the threads that hold copies, the one stores whose number has 0 in the bits that tell them apart.
  const bool isCopy =
      loading.kind == abi::ProbeKind::Load && loading.space != abi::Space::Shared && (store.thread & ~load.thread) == 0;
  if (!isCopy) return problem;
  // A copy that is too new does harm only through a write of another statement.
  const auto mayUseCopy = [&](const abi::ProbeSite& site) {
    return abi::isAccess(site.kind) && site.kind != abi::ProbeKind::Load && !abi::isWindowed(site.space) &&
           table.places[site.place].line != table.places[storing.place].line;
  };
  const bool matters = std::any_of(table.sites + load.site, table.sites + table.siteCount, mayUseCopy);
  return matters ? std::optional(findings::Problem::RaceWithCopy) : std::nullopt;
}

}  // namespace heddle::check
