#include "tools/report/check/explainer.h"

#include "tools/report/check/frameworks.h"
#include "tools/report/check/reading.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

std::string sizeText(const Triple& size) {
  std::string text = std::to_string(size[0]);
  if (size[1] != 1 || size[2] != 1) text += fmt::format("x{}", size[1]);
  return size[2] != 1 ? text + fmt::format("x{}", size[2]) : text;
}

/// Numba gives every instruction of a line column 1, or that of the statement.
uint32_t columnOf(const SourcePlace& place) { return place.file.ends_with(".py") ? 0 : place.column; }

}  // namespace

Diagnostic explain(const Finding& finding, const HostNames& names, Sources& sources) {
  Explainer say(finding, names, sources);
  switch (say.result.kind) {
#define HEDDLE_KIND(id, name, summary) \
  case Kind::id:                       \
    explain##id(say);                  \
    break;
#include "tools/findings/kinds.def"
  }
  adviseForFramework(say);
  return std::move(say.result);
}

Explainer::Explainer(const Finding& finding, const HostNames& names, Sources& sources)
    : finding(finding), sources(sources), names_(names), dialect_(dialectOf(finding, sources)) {
  result.kind = rowOf(finding.problem).kind;
  result.severity = rowOf(finding.problem).severity;
  result.count = finding.count;
  for (const Event& each : finding.events) {
    if (!each.function.empty()) result.functions.push_back(each.function);
  }
  const std::array hasTrait = {finding.object && isShared(*finding.object), finding.problem == Problem::UnsetVariable,
                               finding.problem == Problem::OverwriteAfterFlag};
  for (size_t trait = 0; trait < kTraits.size(); ++trait) {
    if (hasTrait.at(trait)) result.traits.push_back(kTraits.at(trait));
  }
  for (const Event* side : {&event(0), &event(1)}) {
    if (result.kernel.empty() && (finding.launch || result.kind == Kind::StreamRace)) {
      result.kernel = demangle(launchOf(*side).kernel);
    }
  }
}

void Explainer::label(Role role, const SourcePlace& place, std::string text) {
  if (place.line == 0 && role == Role::Background) return;
  Label label{.place = place, .text = std::move(text), .isPrimary = role == Role::Fault};
  const std::string_view line = sources.line(place.file, place.line);
  if (const std::string_view expression = expressionAt(line, columnOf(place)); !expression.empty()) {
    label.place.column = expression.data() - line.data() + 1;
    label.length = expression.size();
  }
  result.labels.push_back(std::move(label));
}

void Explainer::labelCall(Role role, const HostCall& call, const std::string& kernel, std::string text) {
  const std::vector<Caller> callers = names_.callersOf(call, kernel);
  if (callers.empty()) return label(role, SourcePlace{}, std::move(text));
  if (callers[0].place.line == 0) {
    result.labels.push_back({.text = text + ", in " + callers[0].function, .isPrimary = role == Role::Fault});
    return;
  }
  label(role, callers[0].place, std::move(text));
  result.labels.back().callers.assign(callers.begin() + 1, callers.end());
}

void Explainer::label(Role role, const HostCall& call, std::string text) { labelCall(role, call, "", std::move(text)); }

void Explainer::label(Role role, const Event& event, std::string text) {
  if (event.actor != Actor::Kernel) return label(role, event.call, std::move(text));
  if (event.place.line == 0 || !isLibraryFile(event.place.file)) return label(role, event.place, std::move(text));
  // A line of a library's header says little without the program's own line that started the kernel.
  label(role, event.place, std::move(text));
  result.labels.back().callers = names_.callersOf(launchOf(event).call, demangle(launchOf(event).kernel));
  std::erase_if(result.labels.back().callers, [](const Caller& caller) { return caller.place.line == 0; });
}

void Explainer::labelLaunch(Role role, const Launch& launch, const std::string& text) {
  const std::string said = text.empty() ? "launched here, as " + shape(launch) : text;
  if (launch.inParent.line != 0) return label(role, SourcePlace{launch.inParent.file, launch.inParent.line}, said);
  labelCall(role, launch.call, demangle(launch.kernel), said);
}

void Explainer::labelObject(uint64_t elementBytes) {
  if (!finding.object) return;
  const Object& object = *finding.object;
  std::string size = counted(object.bytes, "byte");
  if (const std::optional<Argument> typed = argumentOf(*this, event()); typed && typed->elementBytes != 0) {
    size += fmt::format(" ({} of {})", counted(object.bytes / typed->elementBytes, "element"), typed->elementType);
  } else if (elementBytes > 1 && elementBytes < object.bytes) {
    size += fmt::format(" ({} of {} bytes)", counted(object.bytes / elementBytes, "element"), elementBytes);
  }
  if (!object.freed.empty()) label(Role::Background, object.freed, "freed here");
  if (object.storage == Storage::DynamicShared && finding.launch) {
    labelLaunch(Role::Background, *finding.launch, words("the launch gives each block {}", size));
  } else if (!object.allocated.empty()) {
    label(Role::Background, object.allocated, size + ", allocated here");
  } else if (const SourcePlace at = declarationOf(sources, object, event().place); at.line != 0) {
    label(Role::Background, at, size + (object.storage == Storage::Heap ? ", allocated here" : ", declared here"));
  } else {
    note("{} has {}", objectName(), size);
  }
}

const Event& Explainer::event(size_t index) const {
  static const Event none;
  return index < finding.events.size() ? finding.events[index] : none;
}

const Launch& Explainer::launchOf(const Event& event) const {
  static const Launch none;
  return event.launch ? *event.launch : finding.launch ? *finding.launch : none;
}

std::string Explainer::actor(const Event& event) const {
  if (event.actor == Actor::Kernel) return fmt::format("kernel `{}`", shortName(demangle(launchOf(event).kernel)));
  if (event.actor == Actor::Host && event.action != Action::Call) return "the host";
  // Python's user never wrote the name of the driver's function.
  if (!event.call.script.empty() && event.actor == Actor::Copy && !event.operand) return "a copy";
  return event.call.api.empty() ? "a call" : fmt::format("`{}`", event.call.api);
}

std::string Explainer::who(const Event& event) const {
  if (event.actor != Actor::Kernel) return actor(event);
  const auto text = [](const Triple& at) { return fmt::format("({},{},{})", at[0], at[1], at[2]); };
  if (volumeOf(launchOf(event).grid) == 1) return words("thread {}", text(event.thread));
  return words("thread {} of block {}", text(event.thread), text(event.block));
}

std::string Explainer::objectName() const {
  if (!finding.object) return "memory";
  const Object& object = *finding.object;
  std::string variable = demangle(object.name);
  // Numba makes up the names of its arrays. The target of a write has the real one.
  if (variable.starts_with("_cudapy")) {
    const Event& write = event(event().action == Action::Write ? 0 : 1);
    variable = write.action == Action::Write ? arrayIn(expressionOf(write)) : "";
  }
  const bool isScalar = object.bytes == event().bytes;
  switch (object.storage) {
    case Storage::Shared:
      if (variable.empty()) return words("shared memory");
      return isScalar ? words("`{}` in shared memory", variable) : words("the shared array `{}`", variable);
    case Storage::DynamicShared:
      return words("dynamic shared memory");
    case Storage::Local:
      return variable.empty() ? words("a local array") : words("the local array `{}`", variable);
    case Storage::Constant:
      return variable.empty() ? "constant memory" : fmt::format("the constant `{}`", variable);
    case Storage::Variable:
      return fmt::format("the device variable `{}`", variable);
    case Storage::Parameter:
      return "the kernel's arguments";
    case Storage::Pageable:
      return "host memory";
    default:
      break;
  }
  const std::string_view pointer = pointerName();
  const Event& user = event(result.kind == Kind::StreamRace ? 1 : 0);
  if (const std::optional<Argument> argument = argumentOf(*this, user);
      argument && (!user.operand || pointer.empty())) {
    return fmt::format("{}`{}`", user.operand ? "its argument " : "", argument->name);
  }
  return pointer.empty() ? words("an allocation") : fmt::format("`{}`", pointer);
}

std::string_view Explainer::pointerName() const {
  const std::vector<Caller> callers = names_.callersOf(finding.object->allocated, "");
  return callers.empty() ? "" : pointerSetIn(lineOf(finding.object->allocated), callers[0].place.column);
}

uint64_t Explainer::elementBytes(const Event& event) const {
  const std::optional<Argument> argument = argumentOf(*this, event);
  if (argument && argument->elementBytes != 0) return argument->elementBytes;
  if (!finding.object || event.actor != Actor::Kernel || event.bytes == 0 || !event.operation.empty()) return 0;
  const bool divides =
      event.offset % static_cast<int64_t>(event.bytes) == 0 && finding.object->bytes % event.bytes == 0;
  const std::string_view expression = expressionOf(event);
  const bool isMember =
      expression.find("].") != std::string_view::npos || expression.find("->") != std::string_view::npos;
  return divides && !isMember ? event.bytes : 0;
}

std::string Explainer::position(const Event& event) const {
  if (!finding.object) return fmt::format("address {:#x}", event.address);
  if (const auto each = static_cast<int64_t>(elementBytes(event))) {
    const int64_t first = event.offset / each, count = static_cast<int64_t>(event.bytes) / each;
    return count > 1 ? fmt::format("elements {} to {}", first, first + count - 1) : fmt::format("element {}", first);
  }
  if (event.bytes <= 1) return fmt::format("byte {}", event.offset);
  return fmt::format("bytes {} to {}", event.offset, event.offset + static_cast<int64_t>(event.bytes) - 1);
}

std::string Explainer::shape(const Launch& launch) const {
  const auto plural = [](const Triple& size) { return volumeOf(size) == 1 ? "" : "s"; };
  return words("{} block{} of {} thread{}", sizeText(launch.grid), plural(launch.grid), sizeText(launch.block),
               plural(launch.block));
}

std::string Explainer::countOf(uint64_t count, std::string_view noun) const {
  return counted(count, translate(noun, dialect_));
}

std::string_view Explainer::lineOf(const Event& event) const {
  return event.actor == Actor::Kernel ? sources.line(event.place.file, event.place.line) : lineOf(event.call);
}

std::string_view Explainer::lineOf(const HostCall& call) const {
  const std::vector<Caller> callers = names_.callersOf(call, "");
  return callers.empty() ? std::string_view() : sources.line(callers[0].place.file, callers[0].place.line);
}

std::string_view Explainer::expressionOf(const Event& event) const {
  if (event.actor != Actor::Kernel) return {};
  const std::string_view statement = expressionAt(lineOf(event), columnOf(event.place));
  // Of a whole statement, a write concerns what it starts with.
  return columnOf(event.place) == 0 && event.action == Action::Write ? expressionAt(statement, 1) : statement;
}

std::string shortName(const std::string& function) {
  constexpr size_t kLongest = 60;
  if (function.size() <= kLongest) return function;
  std::string name;
  int depth = 0;
  for (const char c : function) {
    if (c == '>') --depth;
    if (depth == 0) name += c == '<' ? "<..." : std::string(1, c);
    if (c == '<') ++depth;
  }
  return depth == 0 ? name : function;
}

std::string_view verbOf(Action action) {
  return action == Action::Write ? "writes" : action == Action::Atomic ? "atomically updates" : "reads";
}

uint64_t volumeOf(const Triple& size) { return uint64_t{size[0]} * size[1] * size[2]; }

uint64_t linearIndex(const Triple& index, const Triple& size) {
  return (uint64_t{index[2]} * size[1] + index[1]) * size[0] + index[0];
}

uint64_t threadsOf(const Launch& launch) { return volumeOf(launch.grid) * volumeOf(launch.block); }

bool isShared(const Object& object) {
  return object.storage == Storage::Shared || object.storage == Storage::DynamicShared;
}

}  // namespace heddle::report
