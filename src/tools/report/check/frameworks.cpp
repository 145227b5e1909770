#include "tools/report/check/frameworks.h"

#include <algorithm>
#include <regex>

#include "tools/report/text.h"
#include "tools/report/trace/declarations.h"

namespace heddle::report {
namespace {

using namespace findings;

/// For CUDA C++ that Python launches, as in an extension.
std::optional<Argument> declaredArgument(const Explainer& say, const Event& event) {
  const Launch& launch = say.launchOf(event);
  if (!say.finding.argument || launch.call.script.empty() || isNumbaSymbol(launch.kernel)) return std::nullopt;
  const auto parameter = trace::parameterOf(launch.kernel, event.place, *say.finding.argument, say.sources);
  if (!parameter || parameter->second.find('*') == std::string::npos) return std::nullopt;
  static const std::regex kQualifiers(R"(\s*(\b(const|volatile|__restrict__|__restrict)\b|\*)\s*)");
  const trace::ElementType type = parameter->first.type;
  return Argument{parameter->first.name, std::regex_replace(parameter->second, kQualifiers, ""),
                  type.bytes * type.members, event.address - event.offset};
}

bool usesTorch(const Finding& finding) {
  const auto isTorch = [](const HostFrame& frame) { return frame.module.find("/libc10") != std::string::npos; };
  return std::ranges::any_of(finding.events, [](const Event& event) { return event.operand.has_value(); }) ||
         (finding.object && std::ranges::any_of(finding.object->allocated.stack, isTorch));
}

void adviseOnTritonRace(Explainer& say) {
  const Event &one = say.event(0), &other = say.event(1);
  if (say.finding.problem == Problem::RaceWithCopy) {
    say.help(
        "Triton gives a small tensor to several threads, and each loads it for itself, so one may see what another has "
        "stored since. That matters if the loaded value is used for more than this store: then call "
        "`tl.debug_barrier()` before the store");
  } else if (one.block == other.block) {
    say.help(
        "a program's threads do not move in step, and Triton does not order their accesses to global memory. Call "
        "`tl.debug_barrier()` between the two");
  } else if (say.finding.problem == Problem::SameValueRace) {
    say.help(
        "the result is the same whichever comes last. If one store is enough, give it a `mask=` on `tl.program_id`");
  } else if (say.finding.ordering != Ordering::Nothing) {
    say.help(
        "an atomic between the two does not order all of the programs' threads. Call `tl.debug_barrier()` before the "
        "atomic that lets the other program go on, and leave its `sem` and `scope` at their defaults");
  } else {
    say.help(
        "programs run in any order. Give each its own elements through `tl.program_id`, combine their results with "
        "an atomic such as `tl.atomic_add`, or split the work into two launches");
  }
}

void adviseOnTriton(Explainer& say) {
  if (say.result.kind == Kind::DataRace) return adviseOnTritonRace(say);
  if (say.finding.problem != Problem::OutOfBounds || !say.finding.object) return;
  if (isShared(*say.finding.object)) return say.result.help.clear();
  if (say.event().offset < 0) return say.help("the offset is negative; add `offsets >= 0` to the access's `mask=`");
  if (say.lineOf(say.event()).find("mask") == std::string_view::npos) {
    return say.help("the offsets reach past the tensor's end; give the access a mask, as in `mask=offsets < n`");
  }
  say.help(
      "the `mask=` lets this offset through. Look for `<=` where `<` is meant, for an axis that it leaves out, and at "
      "the sizes and strides that the launch passes");
}

void adviseOnTorch(Explainer& say) {
  if (say.result.kind == Kind::StreamRace && say.event(1).actor == Actor::Host) {
    say.help("the work has only been queued. Call `torch.cuda.synchronize()` before the host uses the memory");
  } else if (say.result.kind == Kind::StreamRace) {
    say.help("streams run in any order. Before this use, call `stream.wait_stream(other)` on the stream that it is in");
  } else if (say.result.kind == Kind::UninitializedRead && say.finding.object && !isShared(*say.finding.object)) {
    if (say.finding.writtenBytes == 0)
      return say.help("`torch.empty` does not clear memory; use `torch.zeros`, or write it first");
    say.help("only a part of the tensor is written; check the writer's grid and its {}, or start from `torch.zeros`",
             say.launchOf(say.event(1)).language == kTriton ? "`mask=`" : "indices");
  }
}

}  // namespace

std::optional<Argument> argumentOf(const Explainer& say, const Event& event) {
  if (event.operand || event.actor != Actor::Kernel || !say.finding.object) return event.operand;
  if (say.finding.object->storage > Storage::Pinned) return std::nullopt;
  const std::vector<Argument>& arguments = say.launchOf(event).arguments;
  if (arguments.empty()) return declaredArgument(say, event);
  const auto isInObject = [&](const Argument& argument) {
    return argument.elementBytes != 0 && argument.address - (event.address - event.offset) <= say.finding.object->bytes;
  };
  const size_t named = say.finding.argument.value_or(arguments.size());
  if (named < arguments.size() && isInObject(arguments[named])) return arguments[named];
  const auto found = std::ranges::find_if(arguments, isInObject);
  return found != arguments.end() ? std::optional(*found) : std::nullopt;
}

void adviseForFramework(Explainer& say) {
  if (say.dialect() == Dialect::Triton) adviseOnTriton(say);
  if (usesTorch(say.finding)) adviseOnTorch(say);
  const Event& access = say.event();
  const std::optional<Argument> argument = argumentOf(say, access);
  if (!argument) return;
  const auto namesLaunch = [](const Label& label) { return label.text.starts_with("launched here"); };
  if (access.actor == Actor::Kernel && std::ranges::none_of(say.result.labels, namesLaunch)) {
    say.labelLaunch(Role::Background, say.launchOf(access));
  }
  if (const uint64_t start = argument->address - (access.address - access.offset);
      start != 0 && argument->elementBytes != 0) {
    say.note("`{}` is a view that starts at element {}", argument->name, start / argument->elementBytes);
  }
}

}  // namespace heddle::report
