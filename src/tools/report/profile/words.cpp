#include "tools/report/profile/words.h"

#include <fmt/core.h>

#include <cmath>

#include "tools/report/text.h"

namespace heddle::report {
namespace {

using findings::AccessKind;
using findings::Advice;
using findings::Measurement;

/// With one decimal, unless it is whole.
std::string amount(double value) {
  return fmt::format("{:.{}f}", value, std::abs(value - std::round(value)) < 0.05 ? 0 : 1);
}

std::string placeOf(const Advice& advice) {
  return advice.line != 0 ? fmt::format("line {}", advice.line) : "the kernel";
}

std::string_view verbOf(AccessKind kind) {
  return kind == AccessKind::GlobalStore || kind == AccessKind::SharedStore ? "write" : "read";
}

AdviceText uncoalescedText(const Advice& advice) {
  const int64_t stride = std::abs(advice.stride);
  AdviceText text = {"uncoalesced", fmt::format("{} touches {} sectors a request where {} would do", placeOf(advice),
                                                amount(advice.actual), amount(advice.ideal))};
  text.detail = fmt::format("neighbouring lanes {} {}", verbOf(advice.access),
                            stride == 0 ? "scattered addresses" : fmt::format("{} bytes apart", stride));
  if (stride == 0) {
    text.fix = "sort or group the indices, so that the lanes of a warp use neighbouring elements";
  } else if (stride == advice.bytes) {
    text.detail = "a warp's addresses are adjacent, but in short or misaligned runs";
    text.fix = "make blocks 32 threads wide, and start each row at a multiple of 32 bytes";
  } else if (stride <= 64) {
    text.fix = "keep the elements that a warp uses side by side: an array for each field, or one vector access for all";
  } else {
    text.fix = "let threadIdx.x run along the fastest index, or pass a tile through shared memory";
  }
  return text;
}

AdviceText conflictText(const Advice& advice) {
  const int64_t stride = std::abs(advice.stride);
  AdviceText text = {"bank-conflict", fmt::format("{} needs {} wavefronts a request where {} would do", placeOf(advice),
                                                  amount(advice.actual), amount(advice.ideal))};
  text.detail = fmt::format("lanes {} different words of one bank of shared memory", verbOf(advice.access));
  if (stride > advice.bytes) text.detail += fmt::format(", {} bytes apart", stride);
  text.fix = stride >= 64 && stride % advice.bytes == 0
                 ? fmt::format("pad each row by one element, as in [{}] for [{}]", stride / advice.bytes + 1,
                               stride / advice.bytes)
                 : "let neighbouring lanes use neighbouring words, or keep an odd number of words between them";
  return text;
}

AdviceText occupancyText(const Advice& advice, const Measurement& launch) {
  AdviceText text = {"low-occupancy", fmt::format("a multiprocessor holds {} warps of {}, too few to hide latency",
                                                  amount(advice.actual), amount(advice.ideal))};
  if (launch.limiter == findings::Limiter::SharedMemory) {
    text.detail = fmt::format("{} bytes of shared memory a block leave room for {}", launch.sharedBytes,
                              counted(launch.residentBlocks, "block"));
    text.fix = "use less shared memory for each thread: smaller tiles, or more threads to a block";
  } else if (launch.limiter == findings::Limiter::Registers) {
    text.detail = fmt::format("{}{} registers a thread leave room for {}", launch.registersAreEstimate ? "about " : "",
                              launch.registers, counted(launch.residentBlocks, "block"));
    text.fix = "keep fewer values live, or cap the registers with __launch_bounds__";
  } else {
    text.detail = fmt::format("it takes at most {} blocks, however small", launch.residentBlocks);
    text.fix = "use blocks of 128 or 256 threads";
  }
  return text;
}

AdviceText causeText(const Advice& advice, const Measurement& launch, const findings::GpuFacts& gpu) {
  using enum findings::Cause;
  const std::string place = placeOf(advice);
  const std::string actual = amount(advice.actual);
  switch (advice.cause) {
    case Uncoalesced:
      return uncoalescedText(advice);
    case BankConflict:
      return conflictText(advice);
    case LowOccupancy:
      return occupancyText(advice, launch);
    case AtomicContention:
      return {"atomic-contention", fmt::format("{} makes {} atomic operations on few addresses", place, actual),
              "atomics that meet at one address, or close to it, take turns",
              isGlobal(advice.access)
                  ? "combine a block's values first, with shuffles or in shared memory, and add the result once"
                  : "combine a warp's values with shuffles first, or give each warp its own copy"};
    case Divergence:
      return {"divergence", fmt::format("the branch on {} splits warps", place),
              fmt::format("{} of {} lanes are active in an average instruction", actual, amount(advice.ideal)),
              "arrange the work so that the 32 threads of a warp take the same path"};
    case LocalMemory:
      return {"local-memory", fmt::format("{} makes {} requests of local memory", place, actual),
              "an array that is indexed at run time cannot stay in registers",
              "index it with constants (unroll the loop), or move it to shared memory"};
    case ConstantSpread:
      return {"constant-spread", fmt::format("{} reads {} addresses of constant memory a request", place, actual),
              "the constant cache serves one address at a time",
              "keep a table that lanes index differently in shared or global memory"};
    case DoublePrecision:
      return {"double-precision", fmt::format("{} widens floats, and makes {} operations on doubles", place, actual),
              "a literal such as 0.5, or a function of doubles, makes the whole expression double",
              "write 0.5f, and call the functions that end in f"};
    case PartialWarps:
      return {"partial-warps", fmt::format("blocks of {} threads leave lanes idle", actual),
              "each block takes whole warps of 32", "use a multiple of 32 threads a block, such as 256"};
    case SmallGrid:
      return {
          "small-grid",
          fmt::format("a grid of {} has too few warps to keep the GPU busy", counted(advice.actual, "block")),
          fmt::format("its {} multiprocessors hold {} such blocks at once", gpu.multiprocessors, amount(advice.ideal)),
          "split the work among more blocks, if its steps are independent"};
    case ShortBlocks:
    case Count:
      break;
  }
  return {"short-blocks", fmt::format("the GPU cannot start {} blocks as fast as they finish", actual),
          "each block does very little", "use larger blocks, or give each thread several elements"};
}

}  // namespace

Term termOf(findings::Bound bound) {
  constexpr Term kTerms[] = {{"launch", "launch cost"},  {"block-rate", "starting blocks"},
                             {"dram", "DRAM"},           {"l2", "L2 cache"},
                             {"l1", "L1 and shared"},    {"issue", "instruction issue"},
                             {"fp64", "FP64 units"},     {"special", "special functions"},
                             {"tensor", "tensor cores"}, {"latency", "latency"},
                             {"atomics", "atomics"}};
  static_assert(std::size(kTerms) == static_cast<size_t>(findings::Bound::Count));
  return kTerms[static_cast<size_t>(bound)];
}

Term termOf(findings::Limiter limiter) {
  constexpr Term kTerms[] = {{"warps", "warp slots"},
                             {"blocks", "block slots"},
                             {"registers", "registers"},
                             {"shared-memory", "shared memory"}};
  return kTerms[static_cast<size_t>(limiter)];
}

Term termOf(AccessKind kind) {
  constexpr Term kTerms[] = {{"global-load", "global load"},     {"global-store", "global store"},
                             {"global-atomic", "global atomic"}, {"shared-load", "shared load"},
                             {"shared-store", "shared store"},   {"shared-atomic", "shared atomic"},
                             {"local", "local access"},          {"constant", "constant load"}};
  return kTerms[static_cast<size_t>(kind)];
}

Term termOf(findings::Work work) {
  constexpr Term kTerms[] = {{"launch", "kernel"},
                             {"host-to-device", "copy to device"},
                             {"device-to-host", "copy to host"},
                             {"device-to-device", "copy on device"},
                             {"memset", "memset"},
                             {"library", "library call"},
                             {"migration", "page migration"}};
  return kTerms[static_cast<size_t>(work)];
}

std::string timeText(double microseconds) {
  const char* unit = microseconds < 1e3 ? "µs" : microseconds < 1e6 ? "ms" : "s";
  const double value = microseconds / (microseconds < 1e3 ? 1 : microseconds < 1e6 ? 1e3 : 1e6);
  return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : value < 100 ? 1 : 0, unit);
}

double activeLanes(const findings::Counters& counters) {
  const uint64_t instructions = counters[findings::Counter::WarpInstructions];
  return instructions != 0 ? 1.0 * counters[findings::Counter::ThreadInstructions] / instructions : 0;
}

AdviceText textOf(const Advice& advice, const Measurement& launch, const findings::GpuFacts& gpu) {
  AdviceText text = causeText(advice, launch, gpu);
  const double speedup = launch.time / advice.timeAfter;
  text.gain = speedup >= 1.05
                  ? fmt::format("about {:.1f} times as fast: {} to {}", speedup, timeText(launch.time),
                                timeText(advice.timeAfter))
                  : fmt::format("little by itself, since this launch is bound by {}", termOf(launch.bound).label);
  return text;
}

}  // namespace heddle::report
