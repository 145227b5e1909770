// Virtual memory management: reserved addresses, physical memory, and mappings between them.

#include <map>
#include <mutex>

#include "api/driver/core/enter.h"
#include "api/driver/memory/allocation.h"
#include "os/memory_file.h"

namespace heddle::driver {
namespace {

class Physical : public Handled<Physical, void*, Kind::PhysicalMemory> {
 public:
  Physical(std::shared_ptr<device::PhysicalMemory> pages, const CUmemAllocationProp& properties)
      : pages(std::move(pages)), properties(properties) {}

  static Result<Physical*> fromNumber(CUmemGenericAllocationHandle number) { return find(addressOf(number).pointer()); }
  CUmemGenericAllocationHandle number() const { return bits(); }

  const std::shared_ptr<device::PhysicalMemory> pages;
  const CUmemAllocationProp properties;
  /// The program's references. At 0 only mappings keep it. Guarded by their lock.
  unsigned references = 1;
};

struct Mapping {
  uint64_t bytes;
  std::shared_ptr<Physical> physical;
  std::map<CUdevice, CUmemAccess_flags> access;
};

struct Mappings {
  std::mutex mutex;
  std::map<CUdeviceptr, Mapping> byStart;

  /// Null if nothing is mapped there.
  std::pair<const CUdeviceptr, Mapping>* holding(CUdeviceptr address) {
    const auto after = byStart.upper_bound(address);
    if (after == byStart.begin()) return nullptr;
    auto& entry = *std::prev(after);
    return address - entry.first < entry.second.bytes ? &entry : nullptr;
  }
};

Error notMapped() { return invalidValue("not all of the range is mapped"); }

Result<CUdevice> homeOf(const CUmemAllocationProp* properties) {
  HEDDLE_NEED(properties);
  if (properties->type != CU_MEM_ALLOCATION_TYPE_PINNED) return invalidValue("physical memory is of the pinned type");
  return deviceAt(properties->location);
}

Status checkFileHandle(unsigned types) {
  if ((types & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) == 0) return {};
  return notSupported("sharing by any handle but a file descriptor");
}

device::Access accessOf(CUmemAccess_flags flags) {
  if (flags == CU_MEM_ACCESS_FLAGS_PROT_NONE) return device::Access::None;
  return flags == CU_MEM_ACCESS_FLAGS_PROT_READ ? device::Access::Read : device::Access::Write;
}

/// All devices use the same pages, so they get the most that any of them was given.
Status enforce(CUdeviceptr start, Mapping& mapping) {
  device::Access most = device::Access::None;
  for (const auto& [user, flags] : mapping.access) most = user >= 0 ? std::max(most, accessOf(flags)) : most;
  return memory().setAccess(addressOf(start), most, accessOf(mapping.access[CU_DEVICE_CPU]));
}

/// A reserved range has the device's bit of the context that reserved it, wherever its pages belong.
Status grant(CUdeviceptr start, Mapping& mapping, const CUmemAccessDesc& access) {
  if (!deviceAt(access.location)) return invalidValue("there is no such location");
  if (access.flags > CU_MEM_ACCESS_FLAGS_PROT_READ && access.flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
    return invalidValue("the access is none, to read, or to read and write");
  const CUdevice user = *deviceAt(access.location);
  if (user == CU_DEVICE_CPU && mapping.physical->properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE)
    return failure(CUDA_ERROR_NOT_SUPPORTED, "CUDA cannot open a device's memory to the host");
  // Queued work has been checked against the present rights.
  if (access.flags < mapping.access[user]) Context::drainAll();
  mapping.access[user] = access.flags;
  HEDDLE_TRY(enforce(start, mapping));
  if (access.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || user == CU_DEVICE_CPU) return {};
  for (CUdevice holder = 0; holder < deviceCount(); ++holder) {
    if ((start & device::Arena::deviceBit(holder)) != 0) Context::shareMemory(holder, user);
  }
  return {};
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags flags) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkFlags(flags, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
    HEDDLE_TRY(homeOf(properties));
    return answer(bytes, device::kSlabBytes);
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(address);
    HEDDLE_TRY(checkFlags(flags, 0));
    const Result<Context*> context = Context::current();
    HEDDLE_LET(start, memory().reserve(context ? (*context)->ordinal() : 0, bytes, alignment, addressOf(wanted)));
    return answer(address, start.value());
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return enter([&] { return memory().unreserve(addressOf(address), bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_LET(home, homeOf(properties));
    HEDDLE_TRY(checkFileHandle(properties->requestedHandleTypes));
    HEDDLE_LET(pages, memory().createPhysical(std::max(home, 0), bytes));
    pages->isExportable = properties->requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
    return answer(handle, Physical::create(pages, *properties).number());
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(physical, Physical::fromNumber(handle));
    const std::shared_ptr<Physical> held = physical->share();
    const std::scoped_lock lock(immortal<Mappings>().mutex);
    if (held->references == 0) return invalidValue("the handle has been released already");
    if (--held->references == 0) held->unpublish();
    return {};
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    auto& mappings = immortal<Mappings>();
    const std::scoped_lock lock(mappings.mutex);
    const auto* entry = mappings.holding(DeviceAddress(address).value());
    if (entry == nullptr) return notMapped();
    Physical& physical = *entry->second.physical;
    ++physical.references;
    physical.publish();
    return answer(handle, physical.number());
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(physical, Physical::fromNumber(handle));
    return answer(properties, physical->properties);
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_LET(physical, Physical::fromNumber(handle));
    if (bytes == 0 || bytes % device::kSlabBytes != 0) return invalidValue("the size is no multiple of 2 MiB");
    if (offset != 0 || bytes != physical->pages->bytes)
      return failure(CUDA_ERROR_NOT_SUPPORTED, "CUDA maps only the whole of a physical allocation");
    auto& mappings = immortal<Mappings>();
    const std::scoped_lock lock(mappings.mutex);
    HEDDLE_TRY(memory().map(addressOf(address), physical->pages));
    mappings.byStart[address] = {bytes, physical->share(), {}};
    return {};
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return enter([&]() -> Status {
    Context::drainAll();
    auto& mappings = immortal<Mappings>();
    const std::scoped_lock lock(mappings.mutex);
    HEDDLE_TRY(memory().unmap(addressOf(address), bytes));
    mappings.byStart.erase(mappings.byStart.lower_bound(address), mappings.byStart.lower_bound(address + bytes));
    return {};
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* accesses, size_t count) {
  return enter([&]() -> Status {
    HEDDLE_NEED(accesses);
    if (bytes == 0 || count == 0) return invalidValue("the range or the list is empty");
    auto& mappings = immortal<Mappings>();
    const std::scoped_lock lock(mappings.mutex);
    CUdeviceptr end = address;
    while (end - address < bytes && mappings.byStart.contains(end)) end += mappings.byStart[end].bytes;
    if (end - address != bytes) return invalidValue("the range is not made of whole mappings");
    for (CUdeviceptr at = address; at != end; at += mappings.byStart[at].bytes) {
      for (const CUmemAccessDesc& access : std::span(accesses, count))
        HEDDLE_TRY(grant(at, mappings.byStart[at], access));
    }
    return {};
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_NEED(location);
    HEDDLE_LET(user, deviceAt(*location));
    auto& mappings = immortal<Mappings>();
    const std::scoped_lock lock(mappings.mutex);
    auto* entry = mappings.holding(address);
    if (entry == nullptr) return memory().find(addressOf(address)) ? answer(flags, 0) : notMapped();
    return answer(flags, entry->second.access[user]);
  });
}

CUresult cuMemExportToShareableHandle(void* file, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                                      unsigned long long flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(file);
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_LET(physical, Physical::fromNumber(handle));
    if ((physical->properties.requestedHandleTypes & type) == 0) {
      return invalidValue("the memory was not created for this type of handle");
    }
    const int copy = os::duplicate(physical->pages->file);
    if (copy < 0) return failure(CUDA_ERROR_OPERATING_SYSTEM, "the process has no file descriptor left");
    return answerAs<int>(file, copy);
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* file,
                                        CUmemAllocationHandleType type) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_TRY(checkFileHandle(type));
    const Result<Context*> context = Context::current();
    const CUdevice home = context ? (*context)->ordinal() : 0;
    HEDDLE_LET(pages, memory().importPhysical(home, static_cast<int>(reinterpret_cast<intptr_t>(file))));
    const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE, home}};
    return answer(handle, Physical::create(pages, properties).number());
  });
}

}  // extern "C"
}  // namespace heddle::driver
