// Asynchronous operations, mbarriers and clusters.
#include "tools/report/check/explainer.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using namespace findings;

std::string subjectOf(const Explainer& say, const Event& event) {
  return event.operation.empty() ? say.who(event) : fmt::format("a `{}` of {}", event.operation, say.who(event));
}

/// The instructions that end an operation which completes by its group.
std::string waitFor(const Event& event) {
  if (event.operation == "wgmma") return "`wgmma.commit_group` and `wgmma.wait_group`";
  if (event.operation == "cp.async") return "`cp.async.commit_group` and `cp.async.wait_group`";
  return fmt::format("`cp.async.bulk.commit_group` and `cp.async.bulk.wait_group{}`",
                     event.action == Action::Read ? ".read" : "");
}

void helpWithAsyncRace(Explainer& say, const Event& earlier, const Event& later) {
  const std::string_view barrier = earlier.block == later.block ? "`__syncthreads()`" : "`cluster.sync()`";
  switch (say.finding.ordering) {
    case Ordering::NotAwaited:
      return say.help(
          "the thread that issued it has not waited for it. It needs {} before the second access; `wait_group N` "
          "leaves "
          "the N latest groups in flight",
          waitFor(earlier));
    case Ordering::AwaitedByOther:
      return say.help(
          "the thread that issued it has waited for it, but that tells no other thread. Put {} or an mbarrier after "
          "the wait",
          barrier);
    case Ordering::BytesNotExpected:
      return say.help(
          "its mbarrier expects fewer bytes than are copied, so the phase can end first. Give `expect_tx` the bytes of "
          "all "
          "the phase's copies");
    case Ordering::PhaseNotAwaited:
      return say.help(
          "nothing has waited for the phase of the mbarrier in which it completes. Look for a missing "
          "`mbarrier.try_wait`, "
          "and at the stage and the parity that the wait names");
    case Ordering::NoProxyFence:
      return say.help(
          "a barrier does not order an ordinary write before an asynchronous read. Let the thread that writes execute "
          "`fence.proxy.async` after the write, and before the barrier");
    default:
      break;
  }
  if (earlier.operation == "mbarrier.init")
    return say.help("put {} between the `mbarrier.init` and the first use", barrier);
  if (earlier.action == Action::Read) {
    return say.help(
        "nothing orders the read and the copy. Before a stage is filled again, each reader must arrive on an mbarrier "
        "that the copy waits for, or pass {0}. If the read is meant to see the copy, put its wait and {0} first",
        barrier);
  }
  say.help("nothing orders the first before the second; put {} or an mbarrier between them", barrier);
}

void explainTwoOperations(Explainer& say) {
  const Event &earlier = say.event(0), &later = say.event(1);
  const auto nameOf = [](const Event& event) {
    return event.operation.empty() ? "a thread" : fmt::format("`{}`", event.operation);
  };
  if (earlier.operation == "mbarrier.init") {
    say.message("{} may use an mbarrier in {} before it is initialised", say.actor(later), say.objectName());
    say.label(Role::Fault, later, say.who(later) + " uses it");
    say.label(Role::Fault, earlier, say.who(earlier) + " initialises it");
    return helpWithAsyncRace(say, earlier, later);
  }
  if (say.finding.ordering == Ordering::NoProxyFence) {
    say.message("in {}, {} reads {} with no proxy fence after a thread's write", say.actor(later), nameOf(later),
                say.objectName());
  } else {
    say.message("in {}, {} {} {} while {} may still be {} it", say.actor(later), nameOf(later), verbOf(later.action),
                say.objectName(), nameOf(earlier), earlier.action == Action::Read ? "reading" : "writing");
  }
  say.label(Role::Fault, later,
            fmt::format("{} {} {}", subjectOf(say, later), verbOf(later.action), say.position(later)));
  say.label(Role::Fault, earlier, fmt::format("{} {} it", subjectOf(say, earlier), verbOf(earlier.action)));
  helpWithAsyncRace(say, earlier, later);
}

void explainOutlivingAccess(Explainer& say) {
  const Event &access = say.event(0), &owner = say.event(1);
  say.message("a block of {} may exit while {} is still in use", say.actor(access), say.objectName());
  say.label(Role::Fault, access,
            fmt::format("{} {} it in block ({},{},{})", subjectOf(say, access),
                        access.action == Action::Call ? "uses" : verbOf(access.action), owner.block[0], owner.block[1],
                        owner.block[2]));
  if (access.block != owner.block) {
    say.help(
        "a block's shared memory goes when it exits. Call `cluster.sync()` after the last access to another block's");
  } else if (access.action == Action::Read) {
    say.help("a block's shared memory goes when it exits. Wait for the copy first: one to global memory with {}",
             waitFor(access));
  } else {
    say.help("a block's shared memory goes when it exits. Wait for the copy's mbarrier first");
  }
}

}  // namespace

bool explainAsyncRace(Explainer& say) {
  const Event& first = say.event(0);
  switch (say.finding.problem) {
    case Problem::AsyncRace:
      explainTwoOperations(say);
      return true;
    case Problem::AccumulatorInFlight:
      say.message("{} uses an accumulator while `wgmma` may still be writing it", say.actor(first));
      say.label(Role::Fault, say.event(1), say.who(say.event(1)) + " uses it here");
      say.label(Role::Fault, first, "this product has not been waited for");
      say.help("it needs {} before the use; `wait_group N` leaves the N latest groups in flight", waitFor(first));
      return true;
    case Problem::UnfencedProduct:
      say.message("{} starts a `wgmma` with no `wgmma.fence` before it", say.actor(first));
      say.label(Role::Fault, first, "this may overtake earlier writes of its registers");
      say.help("execute `wgmma.fence.sync.aligned` before a warpgroup's first product");
      return true;
    case Problem::PrecedesBlock:
      say.message("{} uses {} of a block that may not have started", say.actor(first), say.objectName());
      say.label(Role::Fault, first,
                fmt::format("{} reaches into block ({},{},{})", subjectOf(say, first), say.event(1).block[0],
                            say.event(1).block[1], say.event(1).block[2]));
      say.help("call `cluster.sync()` before the first access to another block's shared memory");
      return true;
    default:
      return false;
  }
}

bool explainAsyncMemory(Explainer& say) {
  const Event& access = say.event();
  if (say.finding.problem == Problem::OutlivesBlock) {
    explainOutlivingAccess(say);
  } else if (say.finding.problem == Problem::Misaligned && access.operation.starts_with("cp.async.bulk")) {
    say.message("a `{}` of {} is given an address that is no multiple of {}", access.operation, say.actor(access),
                access.bytes);
    say.label(Role::Fault, access,
              say.finding.object ? fmt::format("this is byte {} of {}", access.offset, say.objectName())
                                 : fmt::format("the address is {:#x}", access.address));
    say.labelObject();
    say.help("declare the memory with `alignas({0})`, and keep every offset into it a multiple of {0} bytes",
             access.bytes);
  } else if (say.finding.problem == Problem::UnwrittenRead && access.operation == "mbarrier") {
    say.message("{} uses an mbarrier in {} that has not been initialised", say.actor(access), say.objectName());
    say.label(Role::Fault, access, say.who(access) + " uses it");
    say.help("let one thread execute `mbarrier.init`, and put a barrier between that and the first use");
  } else {
    return false;
  }
  return true;
}

void explainMbarrierDeadlock(Explainer& say) {
  const Phase phase = say.finding.phase.value_or(Phase());
  say.message("{} waits for a phase of an mbarrier that can never end", say.actor(say.event()));
  for (const Event& wait : say.finding.events) {
    say.label(wait.operation == "mbarrier" ? Role::Fault : Role::Background, wait,
              wait.threads <= 1 ? say.who(wait) + " waits here"
                                : fmt::format("{} and {} more wait here", say.who(wait), wait.threads - 1));
  }
  say.note("the mbarrier is at byte {} of {}. Its phase with parity {} still expects {} of {} arrivals and {} bytes",
           say.event().offset, say.objectName(), phase.parity, phase.pending, phase.expected, phase.bytes);
  if (phase.pending == 0) {
    say.help(
        "all arrivals have come, but the bytes do not add up. Give `expect_tx` exactly the bytes of the phase's "
        "copies");
  } else if (phase.pending == phase.expected) {
    say.help(
        "nothing has arrived in this phase. Check the parity of the wait, since a producer passes an empty stage on "
        "its "
        "first lap by waiting for parity 1, and that some thread arrives at all");
  } else {
    say.help("only {} of the {} arrivals have come; give `mbarrier.init` the number of threads that arrive",
             phase.expected - phase.pending, phase.expected);
  }
}

}  // namespace heddle::report
