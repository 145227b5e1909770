#include "api/opencl/buffer.h"

#include <fmt/core.h>

#include <bit>
#include <cstdlib>

#include "api/opencl/features.h"

namespace heddle::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointer = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

Status checkMemoryFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  if ((flags & ~allowed) != 0) return invalidValue(fmt::format("the flags {:#x} do not apply", flags & ~allowed));
  const bool usesAndMore = (flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & kHostPointer) != CL_MEM_USE_HOST_PTR;
  if (std::popcount(flags & kKernelAccess) > 1 || std::popcount(flags & kHostAccess) > 1 || usesAndMore) {
    return invalidValue("some of the flags exclude each other");
  }
  return {};
}

bool isSharedVirtualMemory(const void* pointer) {
  unsigned isManaged = 0;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_IS_MANAGED;
  void* answer = &isManaged;
  HEDDLE_DRIVER_FUNCTION(cuPointerGetAttributes)(1, &attribute, &answer, reinterpret_cast<CUdeviceptr>(pointer));
  return isManaged != 0;
}

}  // namespace

Result<Shared<Buffer>> Buffer::create(Shared<Context> context, cl_mem_flags flags, size_t bytes, void* host) {
  HEDDLE_TRY(checkMemoryFlags(flags, kKernelAccess | kHostAccess | kHostPointer));
  const uint64_t largest = context->devices().front()->largestBuffer();
  if (bytes == 0 || bytes > largest) {
    return failure(CL_INVALID_BUFFER_SIZE, fmt::format("a buffer has from 1 to {} bytes, not {}", largest, bytes));
  }
  if (((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) != (host != nullptr)) {
    return failure(CL_INVALID_HOST_PTR,
                   "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
  }
  auto buffer = std::make_shared<Buffer>(std::move(context), flags == 0 ? CL_MEM_READ_WRITE : flags, bytes);
  HEDDLE_TRY(buffer->context().devices().front()->run([&] { return buffer->allocate(host); }));
  return buffer;
}

Status Buffer::allocate(void* host) {
  if ((flags_ & CL_MEM_USE_HOST_PTR) != 0) programMemory_ = static_cast<std::byte*>(host);
  if (programMemory_ != nullptr && isSharedVirtualMemory(host)) {
    address_ = reinterpret_cast<CUdeviceptr>(host);
    return {};
  }
  // Managed memory follows its users from one device to another, as a buffer must.
  HEDDLE_TRY(context().devices().size() > 1 ? DRIVER(cuMemAllocManaged, &address_, bytes_, CU_MEM_ATTACH_GLOBAL)
                                            : DRIVER(cuMemAlloc_v2, &address_, bytes_));
  ownsAddress_ = true;
  if (host == nullptr) return {};
  // The copy may return before it has landed, and queues do not wait for the default stream.
  HEDDLE_TRY(DRIVER(cuMemcpyHtoD_v2, address(), host, bytes_));
  return DRIVER(cuStreamSynchronize, nullptr);
}

Result<Shared<Buffer>> Buffer::createPart(cl_mem_flags flags, const cl_buffer_region& region) {
  if (parent_ != nullptr) return failure(CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
  HEDDLE_TRY(checkMemoryFlags(flags, kKernelAccess | kHostAccess));
  for (const cl_mem_flags kind : {kKernelAccess, kHostAccess}) {
    const cl_mem_flags limit = flags_ & kind & ~CL_MEM_READ_WRITE;
    const cl_mem_flags wanted = flags & kind;
    if (limit != 0 && wanted != 0 && wanted != limit && wanted != CL_MEM_HOST_NO_ACCESS) {
      return invalidValue("a sub-buffer cannot allow an access that its buffer forbids");
    }
    if (wanted == 0) flags |= flags_ & kind;
  }
  if (region.size == 0) return failure(CL_INVALID_BUFFER_SIZE, "the size is 0 bytes");
  HEDDLE_TRY(checkRange(region.origin, region.size));
  if (region.origin % kBufferAlignment != 0) {
    return failure(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                   fmt::format("the origin, {}, is not a multiple of {} bytes", region.origin, kBufferAlignment));
  }
  auto part = std::make_shared<Buffer>(context().share(), flags | (flags_ & kHostPointer), region.size);
  part->parent_ = share();
  part->origin_ = region.origin;
  part->address_ = address_ + region.origin;
  if (programMemory_ != nullptr) part->programMemory_ = programMemory_ + region.origin;
  return part;
}

Buffer::~Buffer() {
  // Freeing waits for the commands that still use the memory.
  if (ownsAddress_) std::ignore = context().devices().front()->run([&] { return DRIVER(cuMemFree_v2, address_); });
  std::free(ownCopy_);
  whenDestroyed.call(handle());
}

Status Buffer::checkRange(size_t offset, size_t bytes) const {
  if (offset <= bytes_ && bytes <= bytes_ - offset) return {};
  return invalidValue(fmt::format("{} bytes at offset {} do not fit in a buffer of {}", bytes, offset, bytes_));
}

Status Buffer::checkHostMay(bool read, bool write) const {
  const cl_mem_flags forbidding =
      CL_MEM_HOST_NO_ACCESS | (read ? CL_MEM_HOST_WRITE_ONLY : 0) | (write ? CL_MEM_HOST_READ_ONLY : 0);
  if ((flags_ & forbidding) == 0) return {};
  return failure(CL_INVALID_OPERATION, "the buffer's CL_MEM_HOST_ flag forbids this access");
}

std::byte* Buffer::hostCopy() {
  if (programMemory_ != nullptr) return programMemory_;
  constexpr size_t kPage = 4096;
  const std::scoped_lock lock(mutex_);
  if (ownCopy_ == nullptr) ownCopy_ = static_cast<std::byte*>(std::aligned_alloc(kPage, (bytes_ / kPage + 1) * kPage));
  return ownCopy_;
}

Result<Buffer::Mapping> Buffer::addMapping(size_t offset, size_t bytes, bool isWritten) {
  std::byte* host = whole().hostCopy();
  if (host == nullptr) return failure(CL_OUT_OF_HOST_MEMORY, "the host has no room for a copy of the buffer");
  const std::scoped_lock lock(mutex_);
  return mappings_.emplace_back(Mapping{host + origin_ + offset, offset, bytes, isWritten});
}

std::optional<Buffer::Mapping> Buffer::takeMapping(const void* host) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(mappings_.rbegin(), mappings_.rend(), host, &Mapping::host);
  if (found == mappings_.rend()) return std::nullopt;
  const Mapping mapping = *found;
  mappings_.erase(std::next(found).base());
  return mapping;
}

cl_uint Buffer::mappingCount() const {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

}  // namespace heddle::opencl
