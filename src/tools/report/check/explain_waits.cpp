// Threads that should meet, and do not.
#include <bit>

#include "tools/report/check/explainer.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

constexpr uint32_t kWarpWidth = 32;

/// "lanes 0 to 7", or the mask itself where its lanes are not in a row.
std::string lanesText(uint32_t mask) {
  if (mask == 0) return "no lane";
  const int first = std::countr_zero(mask);
  const int count = std::popcount(mask);
  if (count == 1) return fmt::format("lane {}", first);
  if (std::countr_one(mask >> first) != count) return fmt::format("the lanes {:#010x}", mask);
  return fmt::format("lanes {} to {}", first, first + count - 1);
}

std::string waiters(const Explainer& say, const Event& wait, std::string_view verb) {
  if (wait.threads <= 1) return fmt::format("{} {}s here", say.who(wait), verb);
  return fmt::format("{} and {} more {} here", say.who(wait), wait.threads - 1, verb);
}

}  // namespace

void explainBarrierDivergence(Explainer& say) {
  say.message("the threads of a block of {} wait at different barriers", say.actor(say.event()));
  for (const Event& wait : say.finding.events) say.label(Role::Fault, wait, waiters(say, wait, "wait"));
  say.note("on a GPU this may hang, or let threads go on too early");
  say.help(
      "every thread of a block must reach the same `__syncthreads()`, the same number of times. Move it out of any "
      "`if`, and any loop, whose condition differs between threads");
}

void explainWarpMask(Explainer& say) {
  const Finding& finding = say.finding;
  const Event& call = say.event();
  const Launch& launch = say.launchOf(call);
  const uint64_t lane = linearIndex(call.thread, launch.block) % kWarpWidth;
  const std::string who = fmt::format("{}, lane {},", say.who(call), lane);
  if (finding.problem == Problem::CallerNotInMask) {
    say.message("a thread of {} calls a warp operation with a mask that leaves it out", say.actor(call));
    say.label(Role::Fault, call,
              fmt::format("{} passes {:#010x}, which names {}", who, finding.mask, lanesText(finding.mask)));
    say.help(
        "bit n of the mask stands for lane n of the warp, and each caller must be in its own mask. Pass `0xffffffff` "
        "if all 32 take part; for a smaller group, shift the mask to the group's first lane");
  } else if (finding.problem == Problem::AbsentSourceLane) {
    say.message("{} uses a value that was shuffled from a lane that takes no part", say.actor(call));
    say.label(Role::Fault, call, fmt::format("{} takes the value of lane {}", who, finding.otherLane));
    say.note("only {} took part; what comes from any other is undefined",
             lanesText(finding.activeLanes & finding.mask));
    if (volumeOf(launch.block) % kWarpWidth != 0) {
      say.labelLaunch(Role::Background, launch);
      return say.help(
          "the last warp of a block of {} is not full. Round the block up to a multiple of 32, and give the "
          "spare threads a value that changes nothing",
          say.countOf(volumeOf(launch.block), "thread"));
    }
    say.help(
        "keep all 32 threads of the warp in the shuffle, and give those with no data a value that changes nothing");
  } else {
    say.message("the threads of a warp of {} disagree on who takes part in a warp operation", say.actor(call));
    say.label(Role::Fault, call,
              fmt::format("{} passes {:#010x}, but lane {} does not come with that mask", who, finding.mask,
                          finding.otherLane));
    say.help(
        "every lane that a mask names must make the same call with the same mask. Move the call out of the branch, or "
        "work out the mask before the branch with `__ballot_sync`");
  }
}

void explainDeadlock(Explainer& say) {
  if (say.finding.phase) return explainMbarrierDeadlock(say);
  const Finding& finding = say.finding;
  const Launch& launch = say.launchOf(say.event());
  say.message("{} can never finish", say.actor(say.event()));
  // Those at a barrier only wait for the ones that spin.
  const bool anyPolls = std::ranges::count(finding.events, Action::Poll, &Event::action) != 0;
  for (const Event& wait : finding.events) {
    if (wait.action == Action::Poll) say.label(Role::Fault, wait, waiters(say, wait, "spin"));
  }
  for (const Event& wait : finding.events) {
    if (wait.action != Action::Poll)
      say.label(anyPolls ? Role::Background : Role::Fault, wait, waiters(say, wait, "wait"));
  }
  say.labelLaunch(finding.events.empty() ? Role::Fault : Role::Background, launch);
  if (finding.residentBlocks != 0 && finding.residentBlocks < volumeOf(launch.grid)) {
    say.help(
        "the GPU holds only {} of the {} blocks at once, and the rest start when those end, so blocks cannot wait for "
        "each other. Split the kernel into two launches, or use a cooperative launch that fits",
        finding.residentBlocks, volumeOf(launch.grid));
  } else if (anyPolls) {
    say.help(
        "no thread that could still run changes the value that these wait for. Look for a lock that is not released "
        "on some path, or a flag that nothing sets");
  } else {
    say.help("each of these waits for a thread that is waiting somewhere else; all must reach the same call");
  }
}

void explainBlockSize(Explainer& say) {
  const Launch& launch = say.launchOf(say.event());
  const uint64_t threads = volumeOf(launch.block);
  const uint64_t rounded = (threads + kWarpWidth - 1) / kWarpWidth * kWarpWidth;
  say.message("{} has blocks of {}, which is no multiple of 32", say.actor(say.event()),
              say.countOf(threads, "thread"));
  say.labelLaunch(Role::Fault, launch);
  say.help(
      "a GPU runs threads in warps of 32, so {} of every {} lanes are idle. That is legal, but a block of {} "
      "would waste none",
      rounded - threads, rounded, rounded);
}

}  // namespace heddle::report
