// A set of devices. It holds no state of the driver's: each device works in its primary context.
#pragma once

#include <algorithm>

#include "api/opencl/device.h"

namespace heddle::opencl {

class Context : public ObjectOf<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  static constexpr const char* kNoun = "context";
  using Listener = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties, Listener listener, void* data)
      : devices_(std::move(devices)), properties_(std::move(properties)), listener_(listener), data_(data) {}
  ~Context() override { whenDestroyed.call(handle()); }

  Context* owner() override { return this; }
  const std::vector<Device*>& devices() const { return devices_; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }

  std::vector<cl_device_id> deviceHandles() const {
    std::vector<cl_device_id> handles(devices_.size());
    std::ranges::transform(devices_, handles.begin(), &Device::handle);
    return handles;
  }

  Result<Device*> member(cl_device_id handle) const {
    const auto found = std::ranges::find(devices_, handle, &Device::handle);
    if (found == devices_.end()) return failure(CL_INVALID_DEVICE, "the device is not one of the context's");
    return *found;
  }

  bool listens() const { return listener_ != nullptr; }
  void tell(const std::string& message) const { listener_(message.c_str(), nullptr, 0, data_); }

  DestructorCallbacks<cl_context> whenDestroyed;

 private:
  std::vector<Device*> devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  void* data_;
};

/// An object that belongs to a context, and keeps it alive.
template <class Derived, class Handle, cl_int kInvalid>
class InContext : public ObjectOf<Derived, Handle, kInvalid> {
 public:
  Context* owner() override { return context_.get(); }
  Context& context() const { return *context_; }

  /// As `find`, for an object that is to be used with others of `context`.
  static Result<Shared<Derived>> findIn(const Context& context, Handle handle) {
    HEDDLE_LET(object, Derived::find(handle));
    if (&object->context() == &context) return object;
    return failure(CL_INVALID_CONTEXT, std::string("the ") + Derived::kNoun + " belongs to another context");
  }

 private:
  friend Derived;
  explicit InContext(Shared<Context> context) : context_(std::move(context)) {}

  Shared<Context> context_;
};

}  // namespace heddle::opencl
