// Calls of the API that went wrong, or were never made.
#include "tools/report/check/explainer.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

constexpr uint64_t kMostThreadsInBlock = 1024;

void helpWithLaunch(Explainer& say, const Launch& launch) {
  if (volumeOf(launch.block) > kMostThreadsInBlock && volumeOf(launch.grid) % 32 == 0 &&
      volumeOf(launch.grid) <= kMostThreadsInBlock && launch.block[1] == 1) {
    say.help("a block has at most 1024 threads. The grid comes first and the block second: are they swapped?");
  } else if (volumeOf(launch.block) > kMostThreadsInBlock) {
    say.help(
        "a block has at most 1024 threads. Use more blocks of fewer threads, such as {} of 256, and index with "
        "`blockIdx.x * blockDim.x + threadIdx.x`",
        (threadsOf(launch) + 255) / 256);
  } else if (volumeOf(launch.grid) == 0) {
    say.help("a division may have rounded the grid down to 0 blocks; round it up, as `(n + size - 1) / size`");
  } else {
    say.help("change the launch to fit the device; `heddle info` lists its limits");
  }
}

}  // namespace

void explainInvalidFree(Explainer& say) {
  const Event& call = say.event();
  const std::string name = call.actor == Actor::Kernel ? "`free` in " + say.actor(call) : say.actor(call);
  switch (say.finding.problem) {
    case Problem::DoubleFree:
      say.message("{} frees {} a second time", name, say.objectName());
      say.label(Role::Fault, call, "freed again here");
      say.help(
          "free each allocation once. If an object frees it in its destructor, do not free it by hand, and do not "
          "copy that object");
      break;
    case Problem::FreeOfInterior:
      say.message("{} is given a pointer into the middle of {}", name, say.objectName());
      say.label(Role::Fault, call, fmt::format("this points {} past the start", counted(call.offset, "byte")));
      say.help("keep the pointer that the allocation gave, and free that one");
      break;
    case Problem::FreeByWrongCall:
      say.message("{} cannot free {}, which came from another kind of call", name, say.objectName());
      say.label(Role::Fault, call, "nothing is freed here");
      say.help(
          "`cudaFree` goes with `cudaMalloc` and `cudaMallocManaged`, `cudaFreeHost` with `cudaMallocHost` and "
          "`cudaHostAlloc`, and `free` in a kernel with `malloc` in a kernel");
      break;
    default:
      say.message("{} is given a pointer that no allocation gave", name);
      say.label(Role::Fault, call, fmt::format("the pointer is {:#x}", call.address));
      say.help(
          "memory from `malloc` or `new` goes back with `free` or `delete`. Check too that the pointer was set, and "
          "that it is `p` that is passed, not `&p`");
  }
  say.labelObject();
}

void explainApiError(Explainer& say) {
  const Finding& finding = say.finding;
  const Event& call = say.event();
  const Failure& failure = finding.failure;
  const std::string error = fmt::format("fails with `{}`", failure.error);
  if (finding.problem == Problem::FailedLaunch && finding.launch) {
    Launch launch = *finding.launch;
    if (launch.call.empty()) launch.call = call.call;
    say.message("kernel `{}` never ran: its launch failed, and nothing looked at the error",
                shortName(say.result.kernel));
    say.labelLaunch(Role::Fault, launch, fmt::format("this launch, {}, {}", say.shape(launch), error));
    if (!failure.reason.empty()) say.note("{}", failure.reason);
    say.note("a launch returns no result: call `cudaGetLastError()` after it");
    return helpWithLaunch(say, launch);
  }
  if (finding.problem == Problem::CopyDirection) {
    say.message("{} copies nothing, because its direction does not match its pointers", say.actor(call));
    say.help(
        "the destination comes first, then the source. `cudaMemcpyHostToDevice` sends data to the GPU, and "
        "`cudaMemcpyDeviceToHost` fetches it; `cudaMemcpyDefault` works it out from the pointers");
  } else if (finding.problem == Problem::CopyOverrun && finding.object) {
    const uint64_t room = finding.object->bytes - call.offset;
    say.message("{} does nothing, because it asks for {} bytes and {} has only {}{}", say.actor(call), call.bytes,
                say.objectName(), room, call.offset != 0 ? " from there on" : "");
    const bool lacksSizeof = say.lineOf(finding.object->allocated).find("sizeof") == std::string_view::npos &&
                             say.lineOf(call).find("sizeof") != std::string_view::npos;
    if (lacksSizeof && room != 0 && call.bytes % room == 0) {
      say.help(
          "the size here is {} times the allocation's; `cudaMalloc` takes bytes, so multiply its count by `sizeof` "
          "the element",
          call.bytes / room);
    } else {
      say.help("use the size that this allocation was made with");
    }
  } else {
    say.message("{} failed, and nothing looked at the error", say.actor(call));
    say.help("test the result of every call{}",
             failure.error.starts_with("cuda") ? "; `cudaGetErrorString` turns it into words" : "");
  }
  say.label(Role::Fault, call, "this " + error);
  say.labelObject();
  if (!failure.reason.empty() && finding.problem == Problem::FailedCall) say.note("{}", failure.reason);
}

void explainLeak(Explainer& say) {
  if (!say.finding.object) return say.message("an allocation is never freed");
  const Object& object = *say.finding.object;
  const uint64_t count = say.finding.count;
  if (count == 1) {
    say.message("{} is never freed", say.objectName());
  } else {
    say.message("{} allocations made on one line are never freed", count);
  }
  // By now `bytes` is the sum over them all.
  const std::string text =
      fmt::format("{}{}, allocated here", counted(object.bytes, "byte"), count == 1 ? "" : " in all");
  if (object.storage == Storage::Heap) {
    say.label(Role::Fault, object.declared, text);
    return say.help("call `free` on it in a kernel");
  }
  say.label(Role::Fault, object.allocated, text);
  if (object.storage == Storage::Pinned) return say.help("call `cudaFreeHost` on it after its last use");
  say.help("call `cudaFree` on it after its last use");
}

}  // namespace heddle::report
