// Accesses to the wrong memory.
#include "tools/report/check/explainer.h"
#include "tools/report/check/reading.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

constexpr uint64_t kNullPageBytes = 1 << 16;

bool isAllocation(const Object& object) {
  return object.storage == Storage::Device || object.storage == Storage::Managed || object.storage == Storage::Pinned;
}

/// The overrun of an access, in elements where those can be told and else in bytes.
struct Overrun {
  int64_t unit = 1;
  int64_t size = 0;
  int64_t first = 0;
  int64_t end = 0;
};

Overrun overrunOf(const Explainer& say) {
  const Event& access = say.event();
  const auto unit = static_cast<int64_t>(std::max<uint64_t>(say.elementBytes(access), 1));
  const ByteRange span =
      say.finding.span.value_or(ByteRange{access.offset, access.offset + static_cast<int64_t>(access.bytes)});
  return {unit, static_cast<int64_t>(say.finding.object->bytes) / unit, span.begin / unit, span.end / unit};
}

void helpWithOverrun(Explainer& say, const Overrun& over) {
  const Object& object = *say.finding.object;
  const Launch& launch = say.launchOf(say.event());
  const auto threads = static_cast<int64_t>(threadsOf(launch));
  const auto bytes = static_cast<int64_t>(object.bytes);
  const bool isFlat = launch.grid[1] * launch.block[1] == 1;
  const std::string_view allocation = say.lineOf(object.allocated);
  // As many elements are used as the object has bytes, give or take the last block's spare threads.
  const bool usesOneForEachByte =
      over.unit > 1 && over.end >= bytes && over.end < bytes + static_cast<int64_t>(volumeOf(launch.block));

  const bool hasGuard = isGuarded(say.sources, say.event().place, indexIn(say.expressionOf(say.event())));
  if (over.first < INT32_MIN / 2) {
    say.help(
        "an index this far below 0 comes from a product or a sum that has overflowed `int`; work it out in `size_t`");
  } else if (over.first < 0) {
    say.help("the index is negative; a thread at the edge has no neighbour there, so test the index before using it");
  } else if (object.storage == Storage::DynamicShared) {
    say.help("the kernel uses {} bytes; ask for them, in bytes, as the third value in `<<<grid, block, bytes>>>`",
             over.end * over.unit);
  } else if (isAllocation(object) && usesOneForEachByte && allocation.find("sizeof") == std::string_view::npos &&
             say.dialect() != Dialect::Python) {
    say.help(
        "the allocation has {} bytes, and about as many elements are used; `cudaMalloc` takes bytes, so multiply "
        "the count by `sizeof` the element",
        bytes);
  } else if (hasGuard && isAllocation(object) && over.end > over.size + 1) {
    say.help(
        "the guard lets the index reach {}, but there are only {} elements; check the bound that it is given, which "
        "must count elements and not bytes",
        over.end - 1, over.size);
  } else if (!hasGuard && isAllocation(object) && over.unit > 1 && threads > over.size && over.end == threads) {
    if (isFlat) {
      say.help("the launch has {} threads for {} elements; guard the access with `if (i < n)`", threads, over.size);
    } else {
      say.help("the launch has {} threads for {} elements; guard the access with `if (x < width && y < height)`",
               threads, over.size);
    }
  } else if (over.end == over.size + 1 && over.unit > 1) {
    say.help(
        "the index is one too large: {} elements are numbered 0 to {}. Look for `<=` where `<` is meant, for a "
        "`+ 1` in the index, or make room for one more",
        over.size, over.size - 1);
  } else if (isAllocation(object) && !isFlat && threads > over.size && over.end <= threads) {
    say.help("the launch has {} threads for {} elements; guard the access with `if (x < width && y < height)`", threads,
             over.size);
  } else if (isAllocation(object) && over.unit > 1 && over.end <= bytes && over.end * 4 > bytes * 3) {
    say.help(
        "the indices reach about {} times too far, which is the size of an element; a stride or a length in bytes "
        "may be used where one in elements is meant",
        over.unit);
  } else if (isShared(object) && say.event().block != Triple{} && say.event().thread == Triple{}) {
    say.help("each block has a shared array of its own, numbered from 0; index it with `threadIdx` alone");
  } else if (isShared(object) && over.end == static_cast<int64_t>(volumeOf(launch.block))) {
    say.help("a block has {} threads, but the array has {} elements; give both the same constant", over.end, over.size);
  } else {
    say.help("compare how the index is worked out with the size that {} was given", say.objectName());
  }
}

/// What wrote the first part of an object often shows why the rest is missing.
void helpWithPartlyWritten(Explainer& say, const Event& writer) {
  const uint64_t bytes = say.finding.object->bytes;
  const uint64_t written = say.finding.writtenBytes;
  if (writer.actor != Actor::Kernel) {
    say.label(Role::Background, writer, fmt::format("only {} of the {} bytes are written here", written, bytes));
    const uint64_t ratio = bytes % written == 0 ? bytes / written : 0;
    if (ratio > 1 && (ratio == say.event().bytes || ratio == 4 || ratio == 8) &&
        say.lineOf(writer).find("sizeof") == std::string_view::npos && say.dialect() != Dialect::Python) {
      return say.help(
          "{} takes a size in bytes, and {} looks like a count of elements; multiply it by `sizeof` the element",
          say.actor(writer), written);
    }
    return say.help("write all that is read later, or read only what was written");
  }
  const Launch& launch = say.launchOf(writer);
  const uint64_t threads = threadsOf(launch);
  const uint64_t block = volumeOf(launch.block);
  say.labelLaunch(Role::Background, launch,
                  fmt::format("this launch, {}, writes {} of the {} bytes", say.shape(launch), written, bytes));
  const uint64_t each = written % threads == 0 ? written / threads : 0;
  if (each != 0 && bytes % each == 0 && bytes / each - threads < block) {
    say.help(
        "the launch has {} threads for {} elements, so its grid was probably rounded down; round it up, as "
        "`(n + size - 1) / size`, and guard the access with `if (i < n)`",
        threads, bytes / each);
  } else if (threads > block && written % block == 0 && bytes / (written / block) <= threads &&
             bytes / (written / block) + block > threads) {
    say.help(
        "only one block's share is written, as when the index is `threadIdx` without `blockIdx`; use "
        "`blockIdx.x * blockDim.x + threadIdx.x`");
  } else if (each != 0 && bytes % each == 0) {
    say.help(
        "the launch has {} threads for {} elements; launch more blocks, or let each thread loop over several "
        "elements",
        threads, bytes / each);
  } else {
    say.help("{} leaves elements out; check its index and its guard, or clear the memory first with `cudaMemset`",
             say.actor(writer));
  }
}

void explainBadSubscript(Explainer& say) {
  const Event& access = say.event();
  const Index index = say.finding.index.value_or(Index());
  say.message("{} uses an index that is outside its row or member array", say.actor(access));
  say.label(Role::Fault, access,
            fmt::format("{} uses the index {}, but the last is {}", say.who(access), index.value, index.other - 1));
  say.note("the access lands in the row or the member beside it, so a GPU reports nothing");
  say.help("test the index against {}, the length of that array", index.other);
}

void explainUnsetVariable(Explainer& say) {
  const Event& use = say.event();
  say.message("{} uses a variable that was never given a value", say.actor(use));
  const auto line = static_cast<uint32_t>(say.finding.index.value_or(Index()).value);
  if (line > 1 && line != use.place.line) say.label(Role::Fault, SourcePlace{use.place.file, line}, "it is read here");
  say.label(Role::Fault, use, fmt::format("what {} does here depends on it", say.who(use)));
  say.help("a local variable starts with leftovers, not with zero; give it a value where it is declared");
}

void explainPeerAccess(Explainer& say) {
  const Event& access = say.event();
  say.message("{} {} memory of another device", say.actor(access), verbOf(access.action));
  say.label(Role::Fault, access, fmt::format("{} {} here", say.who(access), verbOf(access.action)));
  say.labelObject();
  say.help(
      "a kernel runs on the device that was current at its launch. Call `cudaSetDevice` before the launch, or let this "
      "device reach the other with `cudaDeviceEnablePeerAccess`");
}

}  // namespace

void explainIndexOverflow(Explainer& say) {
  const Event& access = say.event();
  const Index index = say.finding.index.value_or(Index());
  say.message("an index of {} overflows 32 bits", say.actor(access));
  say.label(Role::Fault, access,
            fmt::format("{} means the index {}, and gets {}", say.who(access), index.other, index.value));
  say.help("work the index out in 64 bits: cast one factor to `size_t` before the product, and keep the result in one");
}

void explainOutOfBounds(Explainer& say) {
  if (explainPageable(say)) return;
  if (say.finding.problem == Problem::BadSubscript) return explainBadSubscript(say);
  if (say.finding.problem == Problem::PeerAccess) return explainPeerAccess(say);
  const Event& access = say.event();
  const bool updates = access.action != Action::Atomic && updatesInPlace(say.lineOf(access), say.expressionOf(access));
  const std::string_view verb = updates ? "reads and writes" : verbOf(access.action);
  if (!say.finding.object) {
    const bool isNull = access.address < kNullPageBytes;
    say.message("{} {} {}", say.actor(access), verb,
                isNull ? "through a null pointer" : "memory that belongs to nothing");
    say.label(Role::Fault, access, fmt::format("{} {} {}", say.who(access), verb, say.position(access)));
    if (say.finding.launch) say.labelLaunch(Role::Background, *say.finding.launch);
    if (isNull) return say.help("the pointer was never set, or the `cudaMalloc` that should have set it failed");
    return say.help("the pointer was never set, or the index is far too large; look for an overflow in it");
  }
  const Overrun over = overrunOf(say);
  say.message("{} {} {} of {}", say.actor(access), verb, access.offset < 0 ? "before the start" : "past the end",
              say.objectName());
  const bool isJustPast = access.offset == over.size * over.unit && over.size != 0;
  say.label(
      Role::Fault, access,
      fmt::format("{} {} {}{}", say.who(access), updates ? "updates" : verb, say.position(access),
                  isJustPast ? fmt::format(", but the last is {}", over.size - 1) : fmt::format(" of {}", over.size)));
  say.labelObject(say.elementBytes(access));
  if (say.finding.neighbour) {
    const Object& other = *say.finding.neighbour;
    if (!other.allocated.empty())
      say.label(Role::Background, other.allocated, say.words("it lands in this allocation"));
    if (!other.name.empty()) say.note("the access lands in `{}`, so a GPU reports nothing", demangle(other.name));
  }
  if ((over.end - over.first) * over.unit > static_cast<int64_t>(access.bytes)) {
    say.note("the stray accesses lie from {} {} to {}", over.unit > 1 ? "element" : "byte", over.first, over.end - 1);
  }
  helpWithOverrun(say, over);
}

void explainMisalignedAccess(Explainer& say) {
  if (explainAsyncMemory(say)) return;
  const Event& access = say.event();
  const std::string_view verb = verbOf(access.action);
  say.message("{} {} {} bytes at an address that is no multiple of {}", say.actor(access), verb, access.bytes,
              access.bytes);
  const std::string where = say.finding.object ? fmt::format("byte {} of {}", access.offset, say.objectName())
                                               : fmt::format("address {:#x}", access.address);
  say.label(Role::Fault, access, fmt::format("{} {} at {}", say.who(access), verb, where));
  say.labelObject();
  say.help(
      "a GPU moves {0} bytes at once only at a multiple of {0}. This usually comes from a cast to a wider type after "
      "adding an offset; keep the offset a multiple of {0} bytes, or use the narrow type",
      access.bytes);
}

void explainUseAfterFree(Explainer& say) {
  if (explainAsyncMemory(say) || explainPageable(say)) return;
  const Event& access = say.event();
  const std::string_view verb = verbOf(access.action);
  say.message("{} {} {} after it was freed", say.actor(access), verb, say.objectName());
  say.label(Role::Fault, access, fmt::format("{} {} {}", say.who(access), verb, say.position(access)));
  say.labelObject(say.elementBytes(access));
  if (access.actor == Actor::Kernel) say.labelLaunch(Role::Background, say.launchOf(access));
  say.help(
      "free the memory after its last use. Until it is given out again it keeps its old values, which hides this bug");
}

void explainHostPointerOnDevice(Explainer& say) {
  const Event& access = say.event();
  const std::string_view verb = verbOf(access.action);
  const std::string_view array = arrayIn(say.expressionOf(access));
  say.message("{} {} through a pointer to host memory", say.actor(access), verb);
  say.label(Role::Fault, access,
            array.empty()
                ? fmt::format("{} {} the host's address {:#x}", say.who(access), verb, access.address)
                : fmt::format("{} {} here, but `{}` points into the host's memory", say.who(access), verb, array));
  const std::optional<uint32_t> argument = say.finding.argument;
  say.labelLaunch(argument ? Role::Fault : Role::Background, say.launchOf(access),
                  argument ? fmt::format("argument {} is the host pointer", *argument + 1) : "");
  if (!argument)
    say.note("a pointer inside a structure stays a host pointer when the structure is copied to the device");
  say.help(
      "a kernel cannot reach memory from `malloc`, `new`, a `std::vector` or the stack. Pass a pointer from "
      "`cudaMalloc`, after copying the data there, or one from `cudaMallocManaged`");
}

void explainDevicePointerOnHost(Explainer& say) {
  const Event& access = say.event();
  const std::string_view line = say.lineOf(access);
  if (access.offset < 0 &&
      (line.find("free(") != std::string_view::npos || line.find("delete") != std::string_view::npos)) {
    say.message("the host frees {} as if it were its own memory", say.objectName());
    say.label(Role::Fault, access, "this is given a pointer to the device's memory");
    say.labelObject();
    return say.help("memory from `cudaMalloc` goes back with `cudaFree`");
  }
  say.message("the host {} device memory", verbOf(access.action));
  say.label(Role::Fault, access,
            say.finding.object ? fmt::format("this is byte {} of {}, on the device", access.offset, say.objectName())
                               : fmt::format("the address {:#x} is on the device", access.address));
  say.labelObject();
  say.help(
      "only kernels can follow a pointer from `cudaMalloc`. Move the data with `cudaMemcpy`, or allocate it with "
      "`cudaMallocManaged`, which both sides can use");
}

void explainUninitializedRead(Explainer& say) {
  if (say.finding.problem == Problem::UnsetVariable) return explainUnsetVariable(say);
  if (explainAsyncMemory(say)) return;
  const Event& access = say.event();
  const Finding& finding = say.finding;
  const bool isPartial = finding.object && finding.writtenBytes != 0;
  const std::string what = isPartial ? "a part of " + say.objectName() : say.objectName();
  if (access.actor == Actor::Kernel) {
    say.message("{} reads {} before anything has written it", say.actor(access), what);
    say.label(Role::Fault, access,
              fmt::format("{} {} {}", say.who(access), verbOf(access.action), say.position(access)));
  } else {
    const ByteRange span =
        finding.span.value_or(ByteRange{access.offset, access.offset + static_cast<int64_t>(access.bytes)});
    say.message("{} reads {}{} nothing has written", say.actor(access), what, isPartial ? " that" : ", which");
    const std::string where = access.operand ? fmt::format("{} of `{}`", say.position(access), access.operand->name)
                                             : fmt::format("bytes {} to {}", span.begin, span.end - 1);
    say.label(Role::Fault, access,
              fmt::format("{} hold{} whatever was there before", where, where.starts_with("element ") ? "s" : ""));
  }
  if (finding.object && isShared(*finding.object)) {
    say.help(
        "shared memory starts with leftovers, not with zeros. Let the block's threads set it, then call "
        "`__syncthreads()`");
  } else if (finding.object && finding.object->storage == Storage::Local) {
    say.help("a local array starts with leftovers, not with zeros; give it values first");
  } else if (isPartial && finding.events.size() > 1) {
    helpWithPartlyWritten(say, say.event(1));
  } else if (access.actor == Actor::Kernel) {
    say.help("`cudaMalloc` does not clear memory; fill it with `cudaMemcpy` or `cudaMemset` before the launch");
  } else {
    say.help("no kernel has written this memory; check that the launch succeeded, and that it was given this pointer");
  }
  say.labelObject(say.elementBytes(access));
}

}  // namespace heddle::report
