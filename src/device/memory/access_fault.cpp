#include "device/memory/access_fault.h"

#include <cstring>

#include "device/memory/memory.h"
#include "device/observe/observer.h"

namespace heddle::device {

/// Whether a parameter points into the same slab, other than as the end of memory that may be read.
bool RunningBlock::isPointedAt(const Memory& memory, uint64_t place) const {
  for (size_t offset = 0; offset + sizeof(uint64_t) <= kernel_.parameterBytes; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, block_->launch->parameters + offset, sizeof word);
    const bool isInSlab = (word & ~Arena::kDeviceBits) / kSlabBytes == place / kSlabBytes;
    const std::optional<Allocation> before = isInSlab ? memory.find(DeviceAddress(word - 1)) : std::nullopt;
    if (isInSlab && !(before && before->kind == MemoryKind::Mapped && before->access != Access::None)) return true;
  }
  return false;
}

void RunningBlock::leaveWithdrawnCode(const os::Fault& fault) {
  if (!isCodeWithdrawn || current == nullptr || fault.address() != fault.instruction()) return;
  fault.prepareToLeave();
  current->block_->launch->host.fault(current->block_, abi::Fault::Trap, 0);
}

// Warp code also reads for idle lanes, and a tool reads what a kernel is about to touch. So a read is sure to be the
// kernel's own only on the thread tier, or where the kernel was given such a pointer. Any other is let through.
bool RunningBlock::handle(const os::Fault& fault, const Memory& memory) {
  const DeviceAddress address(fault.address());
  if (!memory.reservationAt(address)) return false;
  const bool isOwnRead = current != nullptr && observer() == nullptr &&
                         (current->kernel_.form == abi::Form::Threads || current->isPointedAt(memory, address.value()));
  if (!fault.isWrite() && !isOwnRead) {
    const DeviceAddress page(address.value() - address.value() % os::pageBytes());
    return os::protect(page.pointer(), os::pageBytes(), os::Protection::Read);
  }
  if (current == nullptr) return false;
  fault.prepareToLeave();
  current->block_->launch->host.fault(current->block_, abi::Fault::IllegalAddress, address.value());
  return false;
}

}  // namespace heddle::device
