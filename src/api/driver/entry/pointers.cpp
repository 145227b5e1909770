// What the driver knows about an address.
#include "api/driver/core/enter.h"
#include "api/driver/memory/allocation.h"
#include "api/driver/memory/pool.h"
#include "api/driver/memory/transfer.h"

namespace heddle::driver {
namespace {

/// An address, and its allocation if it has one. Without one, each attribute has its "nothing" value.
class Pointer {
 public:
  explicit Pointer(CUdeviceptr address) : address_(address), allocation_(memory().find(addressOf(address))) {
    if (allocation_) allocation_ = Pool::narrow(*allocation_, addressOf(address));
  }

  bool isOnHost() const { return is(device::MemoryKind::Pinned) || is(device::MemoryKind::Registered); }
  bool hostCanReach() const { return isOnHost() || is(device::MemoryKind::Managed); }

  Status describe(CUpointer_attribute attribute, void* value) const {
    const bool isKnown = allocation_.has_value();
    const device::Allocation allocation = allocation_.value_or(device::Allocation{.ordinal = CU_DEVICE_INVALID});
    const auto reserved = memory().reservationAt(addressOf(address_));
    switch (attribute) {
      case CU_POINTER_ATTRIBUTE_CONTEXT:
        return answerAs<CUcontext>(value, context());
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return answerAs<unsigned>(value, !isKnown ? 0 : isOnHost() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return answerAs<CUdeviceptr>(value, isKnown ? address_ : 0);
      case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return answerAs<void*>(value, hostCanReach() || !isKnown ? addressOf(address_).pointer() : nullptr);
      case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
        return answerAs<unsigned long long>(value, allocation.id);
      case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return answerAs<unsigned>(value, is(device::MemoryKind::Managed));
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return answerAs<int>(value, allocation.ordinal);
      case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return answerAs<unsigned>(value, is(device::MemoryKind::Device) && !allocation.isInternal);
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return answerAs<CUdeviceptr>(
            value, reserved ? reserved->first | (address_ & device::Arena::kDeviceBits) : allocation.address.value());
      case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        return answerAs<CUdeviceptr>(value, allocation.address.value());
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return answerAs<size_t>(value, reserved ? reserved->second : allocation.bytes);
      case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        return answerAs<size_t>(value, allocation.bytes);
      case CU_POINTER_ATTRIBUTE_MAPPED:
        return answerAs<unsigned>(value, isKnown);
      case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        return answerAs<unsigned>(value, isExportable() ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : 0);
      case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return answerAs<unsigned>(value, accessFlags());
      case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: {
        const auto pool = Pool::of(allocation.address);
        return answerAs<CUmemoryPool>(value, pool ? pool->handle() : nullptr);
      }
      case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return answerAs<unsigned>(value, isKnown && isAlwaysAwaited(allocation));
      case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
      case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
        return answerAs<unsigned>(value, 0);
      case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
        return notSupported("a token for GPUDirect");
    }
    return invalidValue("pointers have no such attribute");
  }

 private:
  bool is(device::MemoryKind kind) const { return allocation_ && allocation_->kind == kind; }

  bool isExportable() const {
    const auto physical = memory().physicalAt(addressOf(address_));
    return physical != nullptr && physical->isExportable;
  }

  unsigned accessFlags() const {
    if (!allocation_ || allocation_->access == device::Access::None) return CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
    return allocation_->access == device::Access::Read ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                                       : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  }

  CUcontext context() const {
    const Context* owner = allocation_ ? Context::of(*allocation_) : nullptr;
    return owner != nullptr ? owner->handle() : nullptr;
  }

  CUdeviceptr address_;
  std::optional<device::Allocation> allocation_;
};

}  // namespace

extern "C" {

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_TRY(allocationAt(addressOf(address)));
    const Pointer pointer(address);
    if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !pointer.hostCanReach()) {
      return invalidValue("the host cannot reach device memory");
    }
    return pointer.describe(attribute, value);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_NEED(attributes);
    HEDDLE_NEED(values);
    const Pointer pointer(address);
    for (unsigned i = 0; i < count; ++i) HEDDLE_TRY(pointer.describe(attributes[i], values[i]));
    return {};
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_NEED(value);
    if (attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS) return invalidValue("the attribute cannot be set");
    HEDDLE_LET(allocation, allocationAt(addressOf(address)));
    setAlwaysAwaited(allocation, *static_cast<const unsigned char*>(value) != 0);  // Callers pass a bool or an int.
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
