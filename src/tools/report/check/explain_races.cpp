// Two accesses that nothing orders.
#include "tools/report/check/explainer.h"
#include "tools/report/check/reading.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

constexpr uint64_t kLanesOfWarp = 32;

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// Whether the index is made from the thread's place in its block alone, so that every block gets the same ones.
bool forgetsBlock(const Explainer& say, const Event& write, const Event& other) {
  if (write.block == other.block) return false;
  if (say.lineOf(write).empty()) {
    return write.thread == other.thread && write.thread[0] != 0 &&
           write.offset == static_cast<int64_t>(write.thread[0] * write.bytes);
  }
  const std::string index = withDefinitions(say.sources, write.place, indexIn(say.expressionOf(write)));
  return mentions(index, {"threadIdx", "get_local_id"}) &&
         !mentions(index, {"blockIdx", "get_group_id", "get_global_id", "grid(", "["});
}

/// Whether both threads read, change and write one cell, as in `total += x`.
bool bothUpdate(const Explainer& say, const Event& write, const Event& other) {
  const std::string_view target = say.expressionOf(write);
  if (write.place.line != other.place.line || !updatesInPlace(say.lineOf(write), target)) return false;
  // With no columns, the read may be of another cell of the array.
  if (say.dialect() == Dialect::Python && other.action == Action::Read) {
    const std::string_view statement = say.expressionOf(other);
    const std::string array = std::string(arrayIn(target)) + "[";
    for (size_t at = 0; (at = statement.find(array, at)) != std::string_view::npos; ++at) {
      if (!statement.substr(at).starts_with(target)) return false;
    }
    return true;
  }
  return target == say.expressionOf(other);
}

bool hasBarrierBetween(const Explainer& say, const SourcePlace& above, const SourcePlace& below) {
  for (uint32_t line = above.line + 1; line < below.line && above.file == below.file; ++line) {
    const std::string_view text = say.sources.line(above.file, line);
    if (mentions(text.substr(0, std::min(text.find("//"), text.find('#'))), {"syncthreads(", "barrier("})) return true;
  }
  return false;
}

void helpWithRace(Explainer& say, const Event& write, const Event& other) {
  const Launch& launch = say.launchOf(write);
  const bool sameBlock = write.block == other.block;
  const bool sameWarp = sameBlock && linearIndex(write.thread, launch.block) / kLanesOfWarp ==
                                         linearIndex(other.thread, launch.block) / kLanesOfWarp;
  const bool sameLine = write.place.line == other.place.line && write.place.file == other.place.file;

  if (say.finding.ordering == Ordering::AtomicWithoutFence) {
    say.help(
        "an atomic tells the other thread that the data is ready, but does not make the data arrive first. Call "
        "`__threadfence()` between the write and the atomic, and again between the other thread's atomic and its "
        "access");
  } else if (say.finding.ordering == Ordering::MisplacedFence) {
    say.help(
        "the kernel has fences and atomics, but none lie between these two. The first access must come before its "
        "block's "
        "fence and flag, or before the grid's barrier, and the second after the flag is seen");
  } else if (say.finding.ordering == Ordering::NarrowScope) {
    say.help(
        "an atomic or a fence between them has a scope that does not reach the other thread; between blocks, use "
        "`atomicAdd` and `__threadfence()`, not their `_block` forms");
  } else if (forgetsBlock(say, write, other)) {
    say.help(
        "the index uses `threadIdx` without `blockIdx`, so the {} all work on the same elements; use "
        "`blockIdx.x * blockDim.x + threadIdx.x`",
        say.countOf(volumeOf(launch.grid), "block"));
  } else if (say.finding.problem == Problem::SameValueRace) {
    say.help("the result is the same whichever comes last. If one write is enough, let one thread do it");
  } else if (bothUpdate(say, write, other)) {
    say.help(
        "each thread reads the old value, changes it and writes it back, so one can undo another's change; use an "
        "atomic, such as `atomicAdd`");
  } else if (sameLine && other.action == Action::Write) {
    say.help("either value may be the one that stays. Give each thread an element of its own, or let only one write");
  } else if (!sameBlock && (write.action == Action::Atomic || other.action == Action::Atomic)) {
    say.help(
        "an atomic is safe only against other atomics, and blocks run in any order. Move the plain access to "
        "before or after this launch");
  } else if (!sameBlock) {
    say.help(
        "blocks run in any order, and `__syncthreads()` orders only the threads of one block. Write the results to a "
        "second array, or split the work into two launches");
  } else if (say.finding.ordering == Ordering::ThroughMbarrier) {
    say.help(
        "no barrier lies between the two. If an mbarrier is meant to, each thread must arrive on it after its access, "
        "or "
        "meet the one that does in `__syncwarp()` first, and the other must wait for that phase");
  } else if (sameWarp && (write.isVolatile || other.isVolatile)) {
    say.help(
        "the threads of a warp need not move in step, and `volatile` orders nothing. Read into a variable, call "
        "`__syncwarp()`, write, and call it again");
  } else if (sameLine) {
    say.help(
        "one thread can be a step ahead of the other. Call `__syncthreads()` between the steps: in a loop, at the end "
        "of each turn, where every thread of the block reaches it");
  } else if (other.action == Action::Read && hasBarrierBetween(say, write.place, other.place)) {
    say.help(
        "a fast thread may come round and write again while a slow one still reads. Call `__syncthreads()` after "
        "the read too, before the memory is used again");
  } else {
    say.help("call `__syncthreads()` between the two, where every thread of the block reaches it");
  }
}

std::string streamName(const Explainer& say, const Event& event) {
  if (event.stream == 0) return say.words("the default stream");
  return say.words("{}stream {}", event.streamIsNonBlocking ? "the non-blocking " : "", event.stream);
}

void labelStreamSide(Explainer& say, const Event& side, std::string_view where) {
  const std::string what = fmt::format("{} {}", verbOf(side.action), where);
  if (side.actor == Actor::Host) return say.label(Role::Fault, side, "the host " + what);
  if (side.actor == Actor::Copy) {
    return say.label(Role::Fault, side, fmt::format("this, in {}, {}", streamName(say, side), what));
  }
  const Launch& launch = say.launchOf(side);
  if (side.place.line == 0) {
    return say.labelLaunch(Role::Fault, launch,
                           fmt::format("{}, in {}, {}", say.actor(side), streamName(say, side), what));
  }
  say.label(Role::Fault, side, fmt::format("{} {}", say.actor(side), what));
  say.labelLaunch(Role::Background, launch,
                  launch.inParent.line != 0 ? "launched here" : "launched here, in " + streamName(say, side));
}

}  // namespace

void explainDataRace(Explainer& say) {
  if (explainAsyncRace(say)) return;
  const bool firstWrites = say.event(0).action != Action::Read;
  const Event& write = say.event(firstWrites ? 0 : 1);
  const Event& other = say.event(firstWrites ? 1 : 0);
  const bool isUpdate = say.finding.problem != Problem::SameValueRace && say.finding.problem != Problem::RaceWithCopy &&
                        bothUpdate(say, write, other);
  const std::string_view writeVerb = isUpdate ? "updates" : verbOf(write.action);
  const std::string_view otherVerb = isUpdate ? "updates" : verbOf(other.action);
  if (say.dialect() == Dialect::Triton && write.block != other.block && say.result.severity == Severity::Error) {
    say.message("one block of {} writes {} while another may be {} it", say.actor(write), say.objectName(),
                other.action == Action::Read ? "reading" : "writing");
  } else if (isUpdate) {
    say.message("two threads of {} update the same place in {}, so an update can be lost", say.actor(write),
                say.objectName());
  } else if (say.finding.problem == Problem::SameValueRace) {
    say.message("threads of {} write the same value to the same place in {}", say.actor(write), say.objectName());
  } else if (other.action == Action::Read) {
    say.message("one thread of {} writes {} while another may be reading it", say.actor(write), say.objectName());
  } else {
    say.message("two threads of {} write the same place in {}, in no fixed order", say.actor(write), say.objectName());
  }
  say.label(Role::Fault, write, fmt::format("{} {} {}", say.who(write), writeVerb, say.position(write)));
  const bool isSameCell = write.offset == other.offset && write.bytes == other.bytes;
  say.label(Role::Fault, other,
            fmt::format("{} {} {}{}", say.who(other), otherVerb, isSameCell ? "it" : say.position(other),
                        otherVerb == writeVerb ? " too" : ""));
  if (say.finding.object && !isShared(*say.finding.object)) say.labelObject(say.elementBytes(write));
  const std::string_view oneName = arrayIn(say.expressionOf(write));
  const std::string_view otherName = arrayIn(say.expressionOf(other));
  if (!oneName.empty() && !otherName.empty() && oneName != otherName && say.dialect() != Dialect::Python) {
    say.note("`{}` and `{}` point to the same memory", oneName, otherName);
  }
  helpWithRace(say, write, other);
}

void explainStreamRace(Explainer& say) {
  if (explainPageable(say)) return;
  const Event& earlier = say.event(0);
  const Event& later = say.event(1);
  const bool allocates = say.finding.ordering == Ordering::Allocation;
  const std::string_view doing = allocates ? "allocating" : earlier.action == Action::Read ? "reading" : "writing";
  say.message("{} {} {} while {} may still be {} it", say.actor(later), verbOf(later.action), say.objectName(),
              say.actor(earlier), doing);
  // Of the host's access, only the first byte is known.
  labelStreamSide(say, later, (later.actor == Actor::Host ? "it" : say.position(later)) + " without waiting");
  if (allocates) {
    say.label(Role::Fault, earlier, fmt::format("this allocates it in the order of {}", streamName(say, earlier)));
    return say.help(
        "the memory exists only once its stream has come to the allocation. Use it in that stream, or wait for that "
        "with `cudaEventRecord` and `cudaStreamWaitEvent`");
  }
  labelStreamSide(say, earlier, "it");
  say.labelObject();
  if (say.finding.ordering == Ordering::ChildKernel) {
    say.help(
        "a child kernel may run beside its parent, and beside the children of other blocks or in "
        "`cudaStreamFireAndForget`. Put what must follow it in a kernel that is launched into `cudaStreamTailLaunch`");
  } else if (say.finding.ordering == Ordering::NoPrerequisiteWait) {
    say.help(
        "this launch may start before the one ahead of it has ended. Call `cudaGridDependencySynchronize()`, which is "
        "`griddepcontrol.wait`, before the access");
  } else if (later.actor == Actor::Host && earlier.actor == Actor::Kernel) {
    say.help(
        "a launch returns at once, before the kernel has run. Call `cudaDeviceSynchronize()` before the host uses "
        "the memory");
  } else if (later.actor == Actor::Host) {
    say.help(
        "an asynchronous copy returns at once, before the data has moved. Call `cudaStreamSynchronize` before the "
        "host uses the memory");
  } else if ((earlier.streamIsNonBlocking && later.stream == 0) || (later.streamIsNonBlocking && earlier.stream == 0)) {
    say.help(
        "the default stream and a non-blocking stream do not wait for each other. Put both in one stream, or call "
        "`cudaStreamSynchronize` between them");
  } else {
    say.help(
        "work in different streams runs in any order. Put both in one stream, or order them with "
        "`cudaEventRecord` and `cudaStreamWaitEvent`");
  }
}

}  // namespace heddle::report
