// Buffers and sub-buffers. Their bytes are always in device memory, and a mapping is a copy.
#pragma once

#include <atomic>
#include <optional>

#include "api/opencl/context.h"

namespace heddle::opencl {

class Buffer : public InContext<Buffer, cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  static constexpr const char* kNoun = "buffer";

  struct Mapping {
    std::byte* host;
    size_t offset;
    size_t bytes;
    bool isWritten;
  };

  static Result<Shared<Buffer>> create(Shared<Context> context, cl_mem_flags flags, size_t bytes, void* host);
  Result<Shared<Buffer>> createPart(cl_mem_flags flags, const cl_buffer_region& region);

  Buffer(Shared<Context> context, cl_mem_flags flags, size_t bytes)
      : InContext(std::move(context)), flags_(flags), bytes_(bytes) {}
  ~Buffer() override;

  cl_mem_flags flags() const { return flags_; }
  size_t bytes() const { return bytes_; }
  const Shared<Buffer>& parent() const { return parent_; }
  size_t origin() const { return origin_; }
  /// The memory that CL_MEM_USE_HOST_PTR gave, or null.
  std::byte* programMemory() const { return programMemory_; }
  /// Whether the device works on that memory itself, as it does on shared virtual memory.
  bool isProgramMemory() const { return reinterpret_cast<CUdeviceptr>(programMemory_) == address_; }

  /// Where the device has it. From this call on it counts as holding data.
  CUdeviceptr address() {
    whole().holdsData_.store(true, std::memory_order_relaxed);
    return address_;
  }
  bool holdsData() { return whole().holdsData_.load(std::memory_order_relaxed); }

  Status checkRange(size_t offset, size_t bytes) const;
  Status checkHostMay(bool read, bool write) const;

  Result<Mapping> addMapping(size_t offset, size_t bytes, bool isWritten);
  /// Takes it off the list. A pointer may be mapped several times, and the latest goes first.
  std::optional<Mapping> takeMapping(const void* host);
  cl_uint mappingCount() const;

  /// As given to clCreateBufferWithProperties.
  std::vector<cl_mem_properties> properties;
  DestructorCallbacks<cl_mem> whenDestroyed;

 private:
  Buffer& whole() { return parent_ != nullptr ? *parent_ : *this; }
  Status allocate(void* host);
  std::byte* hostCopy();

  cl_mem_flags flags_;
  size_t bytes_;
  Shared<Buffer> parent_;
  size_t origin_ = 0;
  CUdeviceptr address_ = 0;
  bool ownsAddress_ = false;
  std::byte* programMemory_ = nullptr;
  std::atomic<bool> holdsData_ = false;

  mutable std::mutex mutex_;
  std::byte* ownCopy_ = nullptr;
  std::vector<Mapping> mappings_;
};

}  // namespace heddle::opencl
