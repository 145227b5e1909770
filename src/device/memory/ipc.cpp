// Allocations that other processes open. They lie in memory files, so nothing is left when the processes end.

#include "abi/result.h"
#include "device/device.h"
#include "device/memory/memory_state.h"
#include "device/observe/observer.h"
#include "os/this_process.h"

namespace heddle::device {
namespace {

constexpr uint64_t kMagic = 0x3165'6c64'6465'6868;

/// Null if the system refuses.
std::shared_ptr<PhysicalMemory> moveToFile(uint64_t slab, uint64_t bytes, int ordinal) {
  const int file = createMemoryFile(bytes);
  if (file < 0) return nullptr;
  auto physical = adoptFile(file, bytes, ordinal);
  const bool moved =
      os::writeAll(file, {Arena::locate(DeviceAddress(slab)), bytes}) && Arena::mapFile(slab, bytes, file, 0);
  return moved ? physical : nullptr;
}

bool isWellFormed(const IpcHandle& handle) {
  return handle.magic == kMagic && handle.fileBytes % kSlabBytes == 0 && handle.bytes > 0 &&
         handle.offset < kSlabBytes && handle.offset < handle.fileBytes &&
         handle.bytes <= handle.fileBytes - handle.offset;
}

}  // namespace

Result<IpcHandle> Memory::exportIpc(DeviceAddress address) {
  const std::lock_guard lock(state_->mutex);
  const Allocation* allocation = state_->holding(address);
  if (allocation == nullptr || allocation->kind != MemoryKind::Device) {
    return failure(CUDA_ERROR_INVALID_VALUE, "only memory from cudaMalloc can be given to another process");
  }
  const uint64_t start = state_->keyOf(allocation->address), offset = start % kSlabBytes, slab = start - offset;
  if (!state_->files.contains(slab)) {
    auto moved = moveToFile(slab, roundUp(offset + allocation->bytes, kSlabBytes), allocation->ordinal);
    if (moved == nullptr) return state_->outOfMemory(allocation->bytes, allocation->ordinal);
    state_->files[slab] = std::move(moved);
  }
  state_->isShared = true;
  if (observer() != nullptr) observer()->onUnseenWrite(allocation->address, allocation->bytes);
  const PhysicalMemory& shared = *state_->files[slab];
  return IpcHandle{kMagic,
                   os::describe(shared.file).value_or(os::OpenFile()).identity,
                   shared.bytes,
                   offset,
                   allocation->bytes,
                   os::processId(),
                   shared.file};
}

Result<DeviceAddress> Memory::openIpc(const Device& owner, const IpcHandle& handle) {
  if (!isWellFormed(handle)) return failure(CUDA_ERROR_INVALID_VALUE, "the handle was not made by cudaIpcGetMemHandle");
  if (handle.process == os::processId())
    return failure(CUDA_ERROR_INVALID_CONTEXT, "a process cannot open its own handle");
  const int file = os::openFileOfProcess(handle.process, handle.file);
  auto physical = file >= 0 ? adoptFile(file, handle.fileBytes, owner.ordinal()) : nullptr;
  const std::optional<os::OpenFile> facts = os::describe(file);
  if (!facts || facts->identity != handle.inode || facts->bytes != handle.fileBytes) {
    return failure(CUDA_ERROR_INVALID_HANDLE,
                   "the memory was freed, or its process has ended or belongs to another user");
  }

  const std::lock_guard lock(state_->mutex);
  const uint64_t slab = arena_->take(handle.fileBytes);
  if (slab == 0 || !Arena::mapFile(slab, handle.fileBytes, file, 0)) {
    if (slab != 0) arena_->giveBack(slab, handle.fileBytes);
    return state_->outOfMemory(handle.fileBytes, owner.ordinal());
  }
  state_->files[slab] = std::move(physical);
  state_->isShared = true;
  const DeviceAddress address((slab + handle.offset) | Arena::deviceBit(owner.ordinal()));
  return state_->add({address, handle.bytes, MemoryKind::Imported, &owner, owner.ordinal()}).address;
}

}  // namespace heddle::device
