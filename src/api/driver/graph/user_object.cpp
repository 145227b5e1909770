#include "api/driver/graph/user_object.h"

#include <algorithm>

namespace heddle::driver {

Status UserObject::release(unsigned count) {
  uint64_t held = references_;
  do {
    if (count > held) return invalidValue("the user object has fewer references than that");
  } while (!references_.compare_exchange_weak(held, held - count));
  if (held != count) return {};
  destructor_(resource_);
  retire();
  return {};
}

UserReference& UserReference::operator=(UserReference other) noexcept {
  std::swap(object_, other.object_);
  std::swap(count_, other.count_);
  return *this;
}

unsigned UserReference::release(unsigned count) {
  const unsigned released = std::min(count, count_);
  count_ -= released;
  if (released != 0) (void)object_->release(released);  // Fails only if the program has released ours too.
  return count - released;
}

}  // namespace heddle::driver
