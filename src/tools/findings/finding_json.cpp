#include "tools/findings/finding_json.h"

#include <nlohmann/json.hpp>

#include "tools/findings/traced_launch.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& from) {
    if (from) to = *from;
  }
  static void from_json(const json& from, std::optional<T>& to) {
    if (!from.is_null()) to = from.get<T>();
  }
};

namespace heddle::findings {

// By name, so that a report is never worded for another problem than the one that was found.
void to_json(nlohmann::json& to, Problem from) { to = rowOf(from).name; }
void from_json(const nlohmann::json& from, Problem& to) { to = problemNamed(from.get<std::string>()).value(); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourcePlace, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFrame, address, module)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCall, api, stack, script)
// With defaults, so that results which lack a newer field can still be read.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Argument, name, elementType, elementBytes, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Launch, kernel, grid, block, dynamicSharedBytes, call, literal,
                                                language, arguments, inParent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Object, storage, name, bytes, declared, allocated, freed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Event, actor, action, place, thread, block, threads, operation,
                                                function, isVolatile, launch, call, operand, stream,
                                                streamIsNonBlocking, address, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, error, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phase, parity, pending, expected, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Index, value, other)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, problem, count, launch, events, object, neighbour, span,
                                                writtenBytes, ordering, argument, mask, activeLanes, otherLane,
                                                residentBlocks, failure, phase, index)

std::string toJson(const Finding& finding) {
  return nlohmann::json(finding).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result<Finding> findingFromJson(std::string_view text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (!json.contains("problem")) return Error{"a finding does not say what it is about"};
    return json.get<Finding>();
  } catch (const std::exception& problem) {
    return Error{std::string("a finding cannot be read; was it written by another version of heddle? ") +
                 problem.what()};
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TracedRegion, isShared, symbol, parameter, begin, end, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TracedAccess, kind, region, offset, bytes, value, place, round, barrier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TracedThread, finished, accesses, guard)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TracedLaunch, symbol, grid, block, omission, failed, parameters, places,
                                                regions, onlyBlock, threads)

std::string toJson(const TracedLaunch& launch) {
  return nlohmann::json(launch).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result<TracedLaunch> tracedLaunchFromJson(std::string_view text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (!json.contains("symbol")) return Error{"a trace does not say which kernel it is of"};
    return json.get<TracedLaunch>();
  } catch (const std::exception& problem) {
    return Error{std::string("a trace cannot be read; was it written by another version of heddle? ") + problem.what()};
  }
}

}  // namespace heddle::findings
