// Advice on managed memory, prefetching, and attachment to streams.
#include <algorithm>

#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/memory/advice.h"
#include "api/driver/memory/allocation.h"
#include "device/observe/timing.h"

namespace heddle::driver {
namespace {

uint32_t accessorBit(CUdevice device) { return 1U << (device + 1); }

Status advise(DeviceAddress start, size_t bytes, CUmem_advise advice, const CUmemLocation& location) {
  switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
      return changeAdvice(start, bytes,
                          [&](Advice& run) { run.isReadMostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY; });
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
      return changeAdvice(start, bytes, [](Advice& run) { run.preferred = CU_DEVICE_INVALID; });
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY: {
      const bool isNode = location.type > CU_MEM_LOCATION_TYPE_HOST;
      const Result<CUdevice> found = deviceAt(location);
      if (!found) return invalidValue(found.error().message);
      if (isNode && advice != CU_MEM_ADVISE_SET_PREFERRED_LOCATION) return invalidValue("a NUMA node is no accessor");
      const CUdevice device = *found;
      return changeAdvice(start, bytes, [&](Advice& run) {
        if (advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION) run.preferred = device;
        if (advice == CU_MEM_ADVISE_SET_ACCESSED_BY) run.accessedBy |= accessorBit(device);
        if (advice == CU_MEM_ADVISE_UNSET_ACCESSED_BY) run.accessedBy &= ~accessorBit(device);
      });
    }
  }
  return invalidValue("there is no such advice");
}

Status prefetch(Stream& stream, CUdeviceptr start, size_t bytes, const CUmemLocation& location) {
  HEDDLE_LET(device, deviceAt(location));
  HEDDLE_TRY(changeAdvice(addressOf(start), bytes, [&](Advice& run) { run.lastPrefetch = device; }));
  if (device::TimeObserver* clock = device::timeObserver())
    clock->onPrefetch(stream.queue(), addressOf(start), bytes, device == CU_DEVICE_CPU);
  return {};
}

/// `firsts[i]` is the first range that goes to `locations[i]`.
Status prefetchBatch(Stream& stream, const CUdeviceptr* starts, const size_t* sizes, size_t count,
                     const CUmemLocation* locations, const size_t* firsts, size_t locationCount,
                     unsigned long long flags) {
  HEDDLE_TRY(checkFlags(flags, 0));
  if (starts == nullptr || sizes == nullptr || locations == nullptr || firsts == nullptr || count == 0 ||
      locationCount == 0 || firsts[0] != 0) {
    return invalidValue("the batch is empty, or its first range has no location");
  }
  for (size_t i = 0, at = 0; i < count; ++i) {
    while (at + 1 < locationCount && firsts[at + 1] <= i) ++at;
    HEDDLE_TRY(prefetch(stream, starts[i], sizes[i], locations[at]));
  }
  return {};
}

CUmemLocationType locationTypeOf(CUdevice device) {
  if (device == CU_DEVICE_INVALID) return CU_MEM_LOCATION_TYPE_INVALID;
  return device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
}

Status describeRange(const Advice& advice, CUmem_range_attribute attribute, void* value, size_t bytes) {
  HEDDLE_NEED(value);
  const bool isList = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
  if (isList ? bytes == 0 || bytes % sizeof(int) != 0 : bytes != sizeof(int))
    return invalidValue("the result has another size");
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return answerAs<int>(value, advice.isReadMostly);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return answerAs<int>(value, advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return answerAs<int>(value, locationTypeOf(advice.preferred));
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return answerAs<int>(value, advice.lastPrefetch);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return answerAs<int>(value, locationTypeOf(advice.lastPrefetch));
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY: {
      std::vector<CUdevice> devices;
      for (CUdevice device = CU_DEVICE_CPU; device < deviceCount(); ++device) {
        if ((advice.accessedBy & accessorBit(device)) != 0) devices.push_back(device);
      }
      devices.resize(bytes / sizeof(int), CU_DEVICE_INVALID);
      std::ranges::copy(devices, static_cast<int*>(value));
      return {};
    }
  }
  return invalidValue("ranges have no such attribute");
}

}  // namespace

extern "C" {

CUresult cuMemAdvise_v2(CUdeviceptr start, size_t bytes, CUmem_advise advice, CUmemLocation location) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    return advise(addressOf(start), bytes, advice, location);
  });
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr start, size_t bytes, CUmemLocation location, unsigned flags,
                               CUstream stream) {
  return enter(stream, [&](Stream& found) -> Status {
    HEDDLE_TRY(checkNotCapturing(found));
    HEDDLE_TRY(checkFlags(flags, 0));
    return prefetch(found, start, bytes, location);
  });
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr* starts, size_t* sizes, size_t count, CUmemLocation* locations,
                                 size_t* firsts, size_t locationCount, unsigned long long flags, CUstream stream) {
  return enter(stream, [&](Stream& found) {
    return prefetchBatch(found, starts, sizes, count, locations, firsts, locationCount, flags);
  });
}

// Discarded pages have undefined contents, so keeping them is right.
CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr* starts, size_t* sizes, size_t count, CUmemLocation* locations,
                                           size_t* firsts, size_t locationCount, unsigned long long flags,
                                           CUstream stream) {
  return enter(stream, [&](Stream& found) {
    return prefetchBatch(found, starts, sizes, count, locations, firsts, locationCount, flags);
  });
}

CUresult cuMemDiscardBatchAsync(CUdeviceptr* starts, size_t* sizes, size_t count, unsigned long long flags,
                                CUstream stream) {
  return enter(stream, [&](Stream&) -> Status {
    HEDDLE_NEED(starts);
    HEDDLE_NEED(sizes);
    for (size_t i = 0; i < count; ++i) HEDDLE_TRY(commonAdvice(addressOf(starts[i]), sizes[i]));
    return checkFlags(flags, 0);
  });
}

CUresult cuMemRangeGetAttribute(void* value, size_t valueBytes, CUmem_range_attribute attribute, CUdeviceptr start,
                                size_t bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(advice, commonAdvice(addressOf(start), bytes));
    return describeRange(advice, attribute, value, valueBytes);
  });
}

CUresult cuMemRangeGetAttributes(void** values, size_t* valueBytes, CUmem_range_attribute* attributes, size_t count,
                                 CUdeviceptr start, size_t bytes) {
  return enter([&]() -> Status {
    if (values == nullptr || valueBytes == nullptr || attributes == nullptr) return nullArgument("one of the lists");
    HEDDLE_LET(advice, commonAdvice(addressOf(start), bytes));
    for (size_t i = 0; i < count; ++i) HEDDLE_TRY(describeRange(advice, attributes[i], values[i], valueBytes[i]));
    return {};
  });
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr start, size_t bytes, unsigned flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(stream.checkUnsafe());
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST && flags != CU_MEM_ATTACH_SINGLE) {
      return invalidValue("attach it globally, to the host or to a single stream");
    }
    if (flags == CU_MEM_ATTACH_SINGLE && &stream == &stream.context().legacyStream()) {
      return invalidValue("memory cannot be attached to the legacy stream alone");
    }
    HEDDLE_LET(allocation, allocationAt(addressOf(start)));
    if (allocation.kind != device::MemoryKind::Managed || allocation.address != addressOf(start) ||
        (bytes != 0 && bytes != allocation.bytes)) {
      return invalidValue("only the whole of a managed allocation can be attached");
    }
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
