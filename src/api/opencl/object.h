// What a handle stands for. The program's references and those between objects are counted apart, so an object lives
// until the program has released it and nothing else needs it.
#pragma once

#include <mutex>

#include "api/opencl/errors.h"
#include "support/immortal.h"

namespace heddle::opencl {

class Context;

/// The table by which the loader reaches the entry points. Each handle points at a pointer to it.
const cl_icd_dispatch& dispatchTable();

class Object : public std::enable_shared_from_this<Object> {
 public:
  Object(const Object&) = delete;
  virtual ~Object();

  /// The context that hears of the failures of calls on this object, if any.
  virtual Context* owner() { return nullptr; }

  void retain();
  /// False if the program holds no reference.
  bool release();
  cl_uint references() const;

 protected:
  Object();
  void* rawHandle() const { return handle_; }
  /// Null for anything but the handle of a living object.
  static Shared<Object> lookUp(const void* handle);

 private:
  void* handle_;
  cl_uint references_ = 0;
  Shared<Object> self_;
};

/// The objects of one type of handle. Derived has a `kNoun`, such as "buffer".
template <class Derived, class Handle, cl_int kInvalid>
class ObjectOf : public Object {
 public:
  static Result<Shared<Derived>> find(Handle handle) {
    if (Shared<Derived> object = std::dynamic_pointer_cast<Derived>(lookUp(handle))) return object;
    return failure(kInvalid,
                   std::string("the ") + Derived::kNoun +
                       (handle == nullptr ? " is null" : " was released, or the handle is of something else"));
  }

  static Status retainHandle(Handle handle) {
    HEDDLE_LET(object, find(handle));
    object->retain();
    return {};
  }

  static Status releaseHandle(Handle handle) {
    HEDDLE_LET(object, find(handle));
    if (object->release()) return {};
    return failure(kInvalid, std::string("the ") + Derived::kNoun + " is released more often than it was retained");
  }

  Handle handle() const { return static_cast<Handle>(rawHandle()); }
  Shared<Derived> share() { return std::static_pointer_cast<Derived>(shared_from_this()); }

  /// The handle, with a reference for the program.
  Handle handOut() {
    retain();
    return handle();
  }

 private:
  friend Derived;
  template <class, class, cl_int>
  friend class InContext;
  ObjectOf() = default;
};

/// The program's functions that are called as an object dies, the latest first.
template <class Handle>
class DestructorCallbacks {
 public:
  using Function = void(CL_CALLBACK*)(Handle, void*);

  Status add(Function function, void* data) {
    if (function == nullptr) return invalidValue("the callback is null");
    const std::scoped_lock lock(mutex_);
    callbacks_.emplace(callbacks_.begin(), function, data);
    return {};
  }

  void call(Handle handle) const {
    for (const auto& [function, data] : callbacks_) function(handle, data);
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<Function, void*>> callbacks_;
};

}  // namespace heddle::opencl
