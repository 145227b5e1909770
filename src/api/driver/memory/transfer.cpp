#include "api/driver/memory/transfer.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <set>

#include "api/driver/core/system.h"
#include "api/driver/memory/array.h"
#include "device/observe/observer.h"

namespace heddle::driver {
namespace {

/// An asynchronous copy from pageable memory returns once the source may change. Up to this size it takes a snapshot,
/// and above it waits, as a GPU's driver does when its staging buffers are full.
constexpr uint64_t kMaxStagedBytes = 1 << 20;

enum class Residence : uint8_t {
  Pageable,
  Pinned,
  Shared,  ///< The host may look at it straight after the call.
  Device,
};

struct AwaitedAllocations {
  std::mutex mutex;
  std::set<uint64_t> ids;
};

/// The source or the destination of a CUDA_MEMCPY3D.
struct End {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  size_t x, y, z, pitch, height;
};

struct Located {
  device::Rows rows;
  Residence residence;
  std::shared_ptr<const void> storage;
};

/// A pitch or a height of 0 stands for one that just fits.
End completed(End end, const device::Box& box) {
  if (end.pitch == 0) end.pitch = end.x + box.rowBytes;
  if (end.height == 0) end.height = end.y + box.height;
  return end;
}

device::Box boxOf(const CUDA_MEMCPY3D& request) { return {request.WidthInBytes, request.Height, request.Depth}; }

End sourceOf(const CUDA_MEMCPY3D& c) {
  return completed(
      {c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight},
      boxOf(c));
}

End destinationOf(const CUDA_MEMCPY3D& c) {
  return completed(
      {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight},
      boxOf(c));
}

CUDA_MEMCPY3D join(const End& to, const End& from, const device::Box& box) {
  return {from.x,       from.y,     from.z,   0,          from.type,   from.host,
          from.device,  from.array, nullptr,  from.pitch, from.height,  //
          to.x,         to.y,       to.z,     0,          to.type,     const_cast<void*>(to.host),
          to.device,    to.array,   nullptr,  to.pitch,   to.height,  //
          box.rowBytes, box.height, box.depth};
}

bool isEmpty(const device::Box& box) { return box.rowBytes == 0 || box.height == 0 || box.depth == 0; }

Residence residenceOf(DeviceAddress address) {
  const std::optional<device::Allocation> allocation = memory().find(address);
  if (!allocation) return Residence::Pageable;
  using enum device::MemoryKind;
  const device::MemoryKind kind = allocation->kind;
  if (kind == Pinned || kind == Registered) return Residence::Pinned;
  return kind == Managed || isAlwaysAwaited(*allocation) ? Residence::Shared : Residence::Device;
}

/// x + y * pitch + z * slicePitch, or the largest number if that overflows.
uint64_t offsetOf(uint64_t x, uint64_t y, uint64_t z, const device::Rows& rows) {
  uint64_t down = 0, deep = 0, sum = 0;
  const bool overflows = __builtin_mul_overflow(y, rows.pitch, &down) ||
                         __builtin_mul_overflow(z, rows.slicePitch, &deep) ||
                         __builtin_add_overflow(down, deep, &sum) || __builtin_add_overflow(sum, x, &sum);
  return overflows ? UINT64_MAX : sum;
}

Result<Located> locateInMemory(const End& end, const device::Box& box, device::Access access) {
  if (end.pitch < end.x + box.rowBytes) {
    return invalidValue(fmt::format("rows of {} bytes do not fit a pitch of {}", end.x + box.rowBytes, end.pitch));
  }
  if (end.height < end.y + box.height) return invalidValue("the rows do not fit the height of a slice");
  const DeviceAddress base = end.type == CU_MEMORYTYPE_HOST ? DeviceAddress(end.host) : addressOf(end.device);
  if (base.value() == 0) return nullArgument("the address");
  device::Rows rows{nullptr, end.pitch, end.pitch * end.height};
  const DeviceAddress start = base + offsetOf(end.x, end.y, end.z, rows);
  const uint64_t extent = offsetOf(box.rowBytes, box.height - 1, box.depth - 1, rows);
  if (start < base || start + extent < start) return invalidValue("the range runs past the end of all memory");
  const Residence residence = residenceOf(start);
  if (end.type == CU_MEMORYTYPE_DEVICE && residence == Residence::Pageable) {
    return invalidValue(fmt::format("{:#x} is given as device memory, but lies in no allocation", start.value()));
  }
  HEDDLE_LET(first, memory().resolve(start, extent, access));
  rows.start = first;
  return Located{rows, residence};
}

Result<Located> locate(const End& end, const device::Box& box, device::Access access = device::Access::Read) {
  if (end.type < CU_MEMORYTYPE_HOST || end.type > CU_MEMORYTYPE_UNIFIED) return invalidValue("no such type of memory");
  if (end.type != CU_MEMORYTYPE_ARRAY) return locateInMemory(end, box, access);
  HEDDLE_LET(array, Array::find(end.array));
  HEDDLE_LET(rows, array->storage()->rows(end.x, end.y, end.z, box));
  return Located{rows, Residence::Device, array->storage()};
}

device::Copy copyBetween(const Located& to, const Located& from, const device::Box& box) {
  device::Copy copy{to.rows, from.rows, box, to.storage ? to.storage : from.storage};
  if (to.storage && from.storage) {
    copy.keepAlive =
        std::make_shared<std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>>(to.storage, from.storage);
  }
  return copy;
}

Located snapshot(const device::Rows& from, const device::Box& box) {
  const auto bytes = std::make_shared<std::vector<std::byte>>(box.rowBytes * box.height * box.depth);
  const device::Rows to{bytes->data(), box.rowBytes, box.rowBytes * box.height};
  for (uint64_t z = 0; z < box.depth; ++z) {
    for (uint64_t y = 0; y < box.height; ++y) std::memcpy(to.row(y, z), from.row(y, z), box.rowBytes);
  }
  return {to, Residence::Shared, bytes};
}

device::CopyRequest::End requestedEnd(const End& end, const device::Box& box) {
  if (end.type == CU_MEMORYTYPE_ARRAY) return {};
  const device::Rows rows{nullptr, end.pitch, end.pitch * end.height};
  const DeviceAddress base = end.type == CU_MEMORYTYPE_HOST ? DeviceAddress(end.host) : addressOf(end.device);
  return {base + offsetOf(end.x, end.y, end.z, rows), offsetOf(box.rowBytes, box.height - 1, box.depth - 1, rows),
          end.type == CU_MEMORYTYPE_HOST, end.type == CU_MEMORYTYPE_DEVICE};
}

void tellRequest(const CUDA_MEMCPY3D& request) {
  const device::Box box = boxOf(request);
  if (device::Observer* tool = device::observer())
    tool->onCopyRequest({requestedEnd(destinationOf(request), box), requestedEnd(sourceOf(request), box)});
}

/// `stream` is null for a graph's node.
void tellIfPageable(const Located& end, const device::Box& box, device::Stream* stream) {
  if (device::Observer* tool = device::observer(); tool != nullptr && end.residence == Residence::Pageable)
    tool->onPageableKept(end.rows.start, offsetOf(box.rowBytes, box.height - 1, box.depth - 1, end.rows), stream);
}

Transfer nodeFor(const CUDA_MEMCPY3D& request, const Located& to, const Located& from) {
  for (const Located* end : {&to, &from}) tellIfPageable(*end, boxOf(request), nullptr);
  return {request, copyBetween(to, from, boxOf(request))};
}

bool hostWaits(const Located& to, const Located& from, Timing timing) {
  if (timing == Timing::Synchronous) return to.residence != Residence::Device || from.residence != Residence::Device;
  return to.residence == Residence::Pageable || from.residence == Residence::Pageable ||
         (to.residence == Residence::Pinned && from.residence == Residence::Pinned);
}

}  // namespace

CUDA_MEMCPY3D requestFor(const Place& to, const Place& from, size_t bytes) {
  const auto end = [&](const Place& place) -> End {
    if (place.type == CU_MEMORYTYPE_ARRAY) return {.type = place.type, .array = place.array, .x = place.address};
    if (place.type == CU_MEMORYTYPE_HOST) return {.type = place.type, .host = addressOf(place.address).pointer()};
    return {.type = place.type, .device = place.address};
  };
  return join(end(to), end(from), {bytes});
}

CUDA_MEMCPY3D requestFor(const CUDA_MEMCPY2D& c) {
  return join({c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstXInBytes, c.dstY, 0, c.dstPitch, 0},
              {c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcXInBytes, c.srcY, 0, c.srcPitch, 0},
              {c.WidthInBytes, c.Height});
}

CUDA_MEMCPY3D requestFor(const CUDA_MEMCPY3D_PEER& peer) {
  auto request = std::bit_cast<CUDA_MEMCPY3D>(peer);  // The contexts stand where it has reserved fields.
  request.reserved0 = request.reserved1 = nullptr;
  return request;
}

Result<CUDA_MEMCPY3D> requestFor(const CUDA_MEMCPY3D_BATCH_OP& operation) {
  size_t elementBytes = 1;
  for (const CUmemcpy3DOperand* operand : {&operation.src, &operation.dst}) {
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_POINTER) continue;
    if (operand->type != CU_MEMCPY_OPERAND_TYPE_ARRAY) return invalidValue("an operand is neither pointer nor array");
    HEDDLE_LET(array, Array::find(operand->op.array.array));
    elementBytes = array->storage()->shape().format.bytes();
  }
  const CUextent3D& extent = operation.extent;
  const auto end = [&](const CUmemcpy3DOperand& operand) -> End {
    if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
      auto [array, at] = operand.op.array;
      return {.type = CU_MEMORYTYPE_ARRAY, .array = array, .x = at.x * elementBytes, .y = at.y, .z = at.z};
    }
    const auto& pointer = operand.op.ptr;
    return {.type = CU_MEMORYTYPE_UNIFIED,
            .device = pointer.ptr,
            .pitch = (pointer.rowLength != 0 ? pointer.rowLength : extent.width) * elementBytes,
            .height = pointer.layerHeight != 0 ? pointer.layerHeight : extent.height};
  };
  return join(end(operation.dst), end(operation.src), {extent.width * elementBytes, extent.height, extent.depth});
}

Result<Transfer> makeTransfer(const CUDA_MEMCPY3D& request) {
  const device::Box box = boxOf(request);
  if (isEmpty(box)) return invalidValue("the copy is empty");
  tellRequest(request);
  HEDDLE_LET(to, locate(destinationOf(request), box, device::Access::Write));
  HEDDLE_LET(from, locate(sourceOf(request), box));
  return nodeFor(request, to, from);
}

Status copy(Stream& stream, const CUDA_MEMCPY3D& request, Timing timing) {
  const device::Box box = boxOf(request);
  if (isEmpty(box)) return {};
  tellRequest(request);
  HEDDLE_LET(to, locate(destinationOf(request), box, device::Access::Write));
  HEDDLE_LET(from, locate(sourceOf(request), box));
  if (stream.isCapturing() && timing == Timing::Asynchronous) {
    return stream.submit(nodeFor(request, to, from));
  }
  HEDDLE_TRY(stream.checkDirect());
  if (timing == Timing::Asynchronous && from.residence == Residence::Pageable && to.residence != Residence::Pageable &&
      box.rowBytes * box.height * box.depth <= kMaxStagedBytes) {
    from = snapshot(from.rows, box);
  }
  stream.queue().copy(copyBetween(to, from, box));
  return hostWaits(to, from, timing) ? stream.queue().synchronize() : Status();
}

Status copyOfBatch(Stream& stream, const CUDA_MEMCPY3D& request, CUmemcpySrcAccessOrder order) {
  HEDDLE_TRY(copy(stream, request, Timing::Asynchronous));
  if (order != CU_MEMCPY_SRC_ACCESS_ORDER_STREAM || device::observer() == nullptr) return {};
  HEDDLE_LET(from, locate(sourceOf(request), boxOf(request)));
  tellIfPageable(from, boxOf(request), &stream.queue());
  return {};
}

bool isAlwaysAwaited(const device::Allocation& allocation) {
  auto& awaited = immortal<AwaitedAllocations>();
  const std::scoped_lock lock(awaited.mutex);
  return awaited.ids.contains(allocation.id);
}

void setAlwaysAwaited(const device::Allocation& allocation, bool isAwaited) {
  auto& awaited = immortal<AwaitedAllocations>();
  const std::scoped_lock lock(awaited.mutex);
  awaited.ids.erase(allocation.id);
  if (isAwaited) awaited.ids.insert(allocation.id);
}

Result<Memset> makeMemset(const CUDA_MEMSET_NODE_PARAMS& request) {
  const unsigned unit = request.elementSize;
  if (unit != 1 && unit != 2 && unit != 4) return invalidValue("an element has 1, 2 or 4 bytes");
  if (request.dst % unit != 0 || (request.height > 1 && request.pitch % unit != 0)) {
    return invalidValue("the address or the pitch is not aligned to the size of an element");
  }
  if (request.width > UINT64_MAX / unit) return invalidValue("the range runs past the end of all memory");
  const device::Box box{request.width * unit, request.height};
  if (isEmpty(box)) return invalidValue("the range is empty");
  const size_t pitch = request.height > 1 ? request.pitch : box.rowBytes;
  HEDDLE_LET(to,
             locateInMemory({.type = CU_MEMORYTYPE_DEVICE, .device = request.dst, .pitch = pitch, .height = box.height},
                            box, device::Access::Write));
  return Memset{request, {to.rows, box, request.value, unit}};
}

Status fill(Stream& stream, const CUDA_MEMSET_NODE_PARAMS& request, Timing timing) {
  if (request.width == 0 || request.height == 0) return {};
  if (device::Observer* tool = device::observer()) {
    const End to = {.type = CU_MEMORYTYPE_DEVICE, .device = request.dst, .pitch = request.pitch};
    tool->onCopyRequest({requestedEnd(to, {request.width * request.elementSize, request.height})});
  }
  HEDDLE_LET(memset, makeMemset(request));
  if (timing == Timing::Asynchronous) return stream.submit(memset);
  HEDDLE_TRY(stream.checkDirect());
  stream.queue().fill(memset.fill);
  return residenceOf(addressOf(request.dst)) != Residence::Device ? stream.queue().synchronize() : Status();
}

}  // namespace heddle::driver
