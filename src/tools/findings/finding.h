// A finding, as facts. The words for it are in src/tools/report. kinds.def says which facts each problem has.
// A new field also needs its name in finding_json.cpp.
#pragma once

#include <array>
#include <optional>

#include "tools/findings/kinds.h"
#include "tools/findings/place.h"

namespace heddle::findings {

using Triple = std::array<uint32_t, 3>;

inline constexpr std::string_view kTriton = "triton";

/// An array that a framework has given to a kernel or an operator.
struct Argument {
  std::string name;
  std::string elementType;  ///< Empty for a parameter that is no pointer.
  uint32_t elementBytes = 0;
  uint64_t address = 0;
};

struct Launch {
  std::string kernel;  ///< Mangled.
  Triple grid = {1, 1, 1};
  Triple block = {1, 1, 1};
  uint64_t dynamicSharedBytes = 0;
  HostCall call;
  /// False if the kernel had no literal image, so that the optimiser may have hidden a bug or moved a line.
  bool literal = true;
  /// Such as "triton". Both are empty unless a framework has described the kernel.
  std::string language;
  std::vector<Argument> arguments;
  /// Where its parent kernel launched it, if it is a child. `call` is then that of the first kernel.
  SourcePlace inParent;
};

enum class Storage : uint8_t {
  Device,  ///< From cudaMalloc and its kin.
  Managed,
  Pinned,
  Heap,      ///< From malloc in a kernel.
  Variable,  ///< __device__
  Constant,
  Shared,
  DynamicShared,
  Local,
  Parameter,
  Pageable,  ///< The host's own.
};

/// An allocation or a variable.
struct Object {
  Storage storage = Storage::Device;
  std::string name;  ///< A variable's, mangled or not.
  uint64_t bytes = 0;
  SourcePlace declared;
  HostCall allocated;
  HostCall freed;
};

enum class Actor : uint8_t {
  Kernel,
  Copy,  ///< A copy, a fill or a library's routine: `call` names it.
  Host,
};

enum class Action : uint8_t { Read, Write, Atomic, Wait, Poll, Call };

/// One thing that was done, and by whom.
struct Event {
  Actor actor = Actor::Kernel;
  Action action = Action::Read;

  // By a kernel.
  SourcePlace place;
  Triple thread = {};
  Triple block = {};
  uint64_t threads = 0;   ///< How many wait here.
  std::string operation;  ///< The PTX name of a warp operation or an asynchronous one, such as "shfl" or "wgmma".
  std::string function;   ///< The innermost, with its namespaces.
  bool isVolatile = false;
  /// Only where it is not the finding's own: one side of a stream race, or the kernel that wrote part of an object.
  std::optional<Launch> launch;

  // By a copy or the host.
  HostCall call;
  /// By a framework's operator, which `call` names.
  std::optional<Argument> operand;

  /// 0 is the default stream. Others are numbered from 1, in the order of their creation.
  uint32_t stream = 0;
  bool streamIsNonBlocking = false;

  uint64_t address = 0;
  int64_t offset = 0;  ///< From the start of the finding's object.
  uint64_t bytes = 0;
};

/// Bytes of an object, as offsets from its start.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};

/// What lies between the two sides of a race, short of ordering them.
enum class Ordering : uint8_t {
  Nothing,
  AtomicWithoutFence,  ///< The later thread saw an atomic or a flag of the earlier one, but a fence is missing.
  NarrowScope,         ///< An atomic or a fence whose scope does not reach the other thread.
  MisplacedFence,   ///< The later thread saw an atomic or a flag, and the kernel has fences, but not between the two.
  ThroughMbarrier,  ///< Nothing, in a kernel that waits for mbarriers.
  // The earlier access is asynchronous in these four.
  NotAwaited,          ///< Its thread has not waited for its group.
  AwaitedByOther,      ///< Its thread has, but nothing has told the later one.
  PhaseNotAwaited,     ///< The later thread has not seen the end of the mbarrier's phase.
  BytesNotExpected,    ///< The same, and the mbarrier has got more bytes than it was told to expect.
  NoProxyFence,        ///< The later access is asynchronous, and they are ordered but for a proxy fence.
  NoPrerequisiteWait,  ///< The later kernel is a programmatic dependent of the earlier one, and has not waited for it.
  ChildKernel,         ///< One kernel is a child, and the other its ancestor or another's child.
  Allocation,          ///< The earlier work is the allocation of the memory, in a stream's order.
};

/// What an mbarrier still waits for.
struct Phase {
  uint32_t parity = 0;
  uint32_t pending = 0;
  uint32_t expected = 0;
  int64_t bytes = 0;
};

/// An index, and the length of its array or what the index would be with no overflow.
struct Index {
  int64_t value = 0;
  int64_t other = 0;
};

struct Failure {
  std::string error;   ///< Such as "cudaErrorInvalidValue".
  std::string reason;  ///< The driver's sentence.
};

struct Finding {
  Problem problem = Problem::OutOfBounds;
  /// How often it happened: threads' accesses, calls, or allocations.
  uint64_t count = 1;
  std::optional<Launch> launch;
  /// For one example: the lowest thread of the lowest block, where that is cheap to know.
  std::vector<Event> events;
  std::optional<Object> object;
  std::optional<Object> neighbour;
  std::optional<ByteRange> span;
  uint64_t writtenBytes = 0;
  Ordering ordering = Ordering::Nothing;
  /// The kernel's argument, counted from 0, that holds the pointer.
  std::optional<uint32_t> argument;
  uint32_t mask = 0;
  uint32_t activeLanes = 0;
  uint32_t otherLane = 0;
  uint64_t residentBlocks = 0;
  Failure failure;
  std::optional<Phase> phase;
  std::optional<Index> index;
};

template <class Visit>
void forEachCall(Finding& finding, Visit visit) {
  if (finding.launch) visit(finding.launch->call);
  for (Event& event : finding.events) {
    visit(event.call);
    if (event.launch) visit(event.launch->call);
  }
  for (std::optional<Object>* object : {&finding.object, &finding.neighbour}) {
    if (!*object) continue;
    visit((*object)->allocated);
    visit((*object)->freed);
  }
}

}  // namespace heddle::findings
