// What stands behind the API's handles. A handle is a place in one table and a count of that place's uses, so one that
// is stale, of another kind or made up is refused and never followed. Finding an object takes no lock.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "api/driver/core/errors.h"
#include "support/immortal.h"

namespace heddle::driver {

class Context;

enum class Kind : uint8_t {
  Array,
  Context,
  Event,
  Executable,
  Function,
  Graph,
  Kernel,
  Library,
  Linker,
  MipmappedArray,
  Module,
  Node,
  PhysicalMemory,
  Pool,
  Stream,
  UserObject,
};

/// Its handle is valid from its construction until it dies or is retired. Make it with std::make_shared.
class Object : public std::enable_shared_from_this<Object> {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  /// The context that retires it when it ends, or null.
  Context* owner() const { return owner_; }
  /// Keeps the object alive until `retire`.
  void publish();
  /// Leaves its life to those who hold it, one of whom must be the caller.
  void unpublish();
  /// Makes the handle invalid. The object dies unless something else holds it.
  void retire();
  bool isRetired() const { return find(bits_, kind_) != this; }

  static Object* find(uintptr_t bits, Kind kind);
  static std::vector<std::shared_ptr<Object>> allPublished();
  Kind kind() const { return kind_; }

 protected:
  Object(Kind kind, Context* owner);
  uintptr_t bits() const { return bits_; }
  static Error badHandle(Kind kind, uintptr_t bits);

 private:
  Kind kind_;
  Context* owner_;
  uintptr_t bits_;
};

/// The base of `Self`, whose handles have the type `Handle`.
template <class Self, class Handle, Kind kKind>
class Handled : public Object {
 public:
  Handle handle() const { return reinterpret_cast<Handle>(bits()); }
  std::shared_ptr<Self> share() { return std::static_pointer_cast<Self>(shared_from_this()); }

  /// Null for a bad handle.
  static Self* tryFind(Handle handle) {
    return static_cast<Self*>(Object::find(reinterpret_cast<uintptr_t>(handle), kKind));
  }
  static Result<Self*> find(Handle handle) {
    if (Self* self = tryFind(handle)) return self;
    return badHandle(kKind, reinterpret_cast<uintptr_t>(handle));
  }
  /// A new object that lives until it is retired.
  template <class... Arguments>
  static Self& create(Arguments&&... arguments) {
    const auto self = std::make_shared<Self>(std::forward<Arguments>(arguments)...);
    self->publish();
    return *self;
  }
  static Status destroy(Handle handle) {
    HEDDLE_LET(self, find(handle));
    self->retire();
    return {};
  }
  /// The published objects of this kind.
  static std::vector<std::shared_ptr<Self>> all() {
    std::vector<std::shared_ptr<Self>> found;
    for (const auto& object : allPublished()) {
      if (object->kind() == kKind) found.push_back(std::static_pointer_cast<Self>(object));
    }
    return found;
  }

 private:
  friend Self;
  explicit Handled(Context* owner = nullptr) : Object(kKind, owner) {}
};

}  // namespace heddle::driver
