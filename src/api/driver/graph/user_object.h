// A resource of the program's, whose life graphs may extend.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "api/driver/core/object.h"

namespace heddle::driver {

class UserObject : public Handled<UserObject, CUuserObject, Kind::UserObject> {
 public:
  UserObject(void* resource, CUhostFn destructor, unsigned references)
      : resource_(resource), destructor_(destructor), references_(references) {}

  void retain(unsigned count) { references_ += count; }
  /// The last release calls the destructor, and ends the object.
  Status release(unsigned count);

 private:
  void* resource_;
  CUhostFn destructor_;
  std::atomic<uint64_t> references_;
};

/// References that a graph holds. A copy of the graph holds as many again.
class UserReference {
 public:
  /// Takes over references that have been counted.
  UserReference(UserObject& object, unsigned count) : object_(object.share()), count_(count) {}
  UserReference(const UserReference& other) : object_(other.object_), count_(other.count_) { object_->retain(count_); }
  UserReference(UserReference&& other) noexcept
      : object_(std::move(other.object_)), count_(std::exchange(other.count_, 0)) {}
  UserReference& operator=(UserReference other) noexcept;
  ~UserReference() { release(count_); }

  const UserObject& object() const { return *object_; }
  unsigned count() const { return count_; }
  /// Releases up to `count`, and gives the number that is left to release elsewhere.
  unsigned release(unsigned count);

 private:
  std::shared_ptr<UserObject> object_;
  unsigned count_;
};

}  // namespace heddle::driver
