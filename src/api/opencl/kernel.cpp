#include "api/opencl/kernel.h"

#include <fmt/core.h>

#include <cstring>

namespace heddle::opencl {
namespace {

using compiler::opencl::kLocalAlignment;
using compiler::opencl::Space;

template <class T>
std::string bytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

size_t nextLocalOffset(size_t used) { return (used + kLocalAlignment - 1) / kLocalAlignment * kLocalAlignment; }

}  // namespace

Kernel::Kernel(Shared<Program> program, Shared<Executable> executable, const Signature& signature)
    : InContext(program->context().share()),
      program_(std::move(program)),
      executable_(std::move(executable)),
      signature_(signature),
      values_(signature.arguments.size()) {
  ++program_->kernelCount;
}

Shared<Kernel> Kernel::clone() const {
  auto copy = std::make_shared<Kernel>(program_, executable_, signature_);
  copy->values_ = values_;
  return copy;
}

Result<const Argument*> Kernel::argument(cl_uint index) const {
  if (index < values_.size()) return &signature_.arguments[index];
  return failure(CL_INVALID_ARG_INDEX, fmt::format("kernel {} has {} arguments, so none has the index {}",
                                                   signature_.name, values_.size(), index));
}

Error Kernel::refusal(cl_int code, size_t index, const std::string& what) const {
  const Argument& argument = signature_.arguments[index];
  return failure(code, fmt::format("argument {} of kernel {} ({} {}) {}", index, signature_.name, argument.type,
                                   argument.name, what));
}

Status Kernel::setArgument(cl_uint index, size_t bytes, const void* value) {
  HEDDLE_LET(wanted, argument(index));
  if (wanted->space == Space::Local) {
    if (value != nullptr) return refusal(CL_INVALID_ARG_VALUE, index, "is in local memory, so its value must be null");
    if (bytes == 0) return refusal(CL_INVALID_ARG_SIZE, index, "is in local memory, so its size cannot be 0");
    values_[index] = {.isSet = true, .localBytes = std::min<size_t>(bytes, UINT32_MAX)};
    return {};
  }
  if (wanted->space == Space::Private && value == nullptr) return refusal(CL_INVALID_ARG_VALUE, index, "needs a value");
  if (bytes != wanted->bytes) {
    return refusal(CL_INVALID_ARG_SIZE, index, fmt::format("takes {} bytes, not {}", wanted->bytes, bytes));
  }
  if (wanted->type == "sampler_t")
    return refusal(CL_INVALID_SAMPLER, index, "is a sampler, which heddle does not support");
  if (wanted->space == Space::Private) {
    values_[index] = {.isSet = true, .bytes = {static_cast<const char*>(value), bytes}};
    return {};
  }
  cl_mem handle = nullptr;
  if (value != nullptr) std::memcpy(&handle, value, bytes);
  if (handle == nullptr) return setPointer(index, nullptr);
  const Result<Shared<Buffer>> buffer = Buffer::findIn(context(), handle);
  if (!buffer) return refusal(CL_INVALID_MEM_OBJECT, index, "takes the address of a cl_mem: " + buffer.error().message);
  values_[index] = {.isSet = true, .buffer = *buffer};
  return {};
}

Status Kernel::setPointer(cl_uint index, const void* pointer) {
  HEDDLE_LET(wanted, argument(index));
  if (wanted->space != Space::Global && wanted->space != Space::Constant) {
    return refusal(CL_INVALID_ARG_VALUE, index, "is not a pointer to global or constant memory");
  }
  values_[index] = {.isSet = true, .bytes = bytesOf(pointer)};
  return {};
}

size_t Kernel::localBytes() const {
  size_t used = 0;
  for (const Value& value : values_) {
    if (value.localBytes != 0) used = nextLocalOffset(used) + value.localBytes;
  }
  return used;
}

Result<Kernel::Bound> Kernel::bind() const {
  Bound bound;
  bound.values.reserve(values_.size());
  for (const Value& value : values_) {
    if (!value.isSet) return refusal(CL_INVALID_KERNEL_ARGS, bound.values.size(), "has not been set");
    if (value.localBytes != 0) {
      bound.values.push_back(bytesOf<uint32_t>(nextLocalOffset(bound.localBytes)));
      bound.localBytes = nextLocalOffset(bound.localBytes) + value.localBytes;
    } else if (!value.bytes.empty()) {
      bound.values.push_back(value.bytes);
    } else if (Shared<Buffer> buffer = value.buffer.lock()) {
      bound.values.push_back(bytesOf(buffer->address()));
      bound.buffers.push_back(std::move(buffer));
    } else {
      return refusal(CL_INVALID_MEM_OBJECT, bound.values.size(), "is a buffer that has been released");
    }
  }
  return bound;
}

}  // namespace heddle::opencl
