#include "api/opencl/object.h"

#include <deque>
#include <unordered_map>

#include "api/opencl/enter.h"

namespace heddle::opencl {
namespace {

/// The loader reads through a handle before heddle sees it. So a handle's memory outlives its object, and is reused
/// late, which makes the use of a released object an error and not a crash.
struct Handles {
  static constexpr size_t kResting = 4096;

  std::mutex mutex;
  std::deque<const cl_icd_dispatch*> slots;
  std::deque<void*> unused;
  std::unordered_map<const void*, Object*> objects;
};

}  // namespace

Object::Object() {
  auto& handles = immortal<Handles>();
  const std::scoped_lock lock(handles.mutex);
  if (handles.unused.size() > Handles::kResting) {
    handle_ = handles.unused.front();
    handles.unused.pop_front();
  } else {
    handle_ = &handles.slots.emplace_back(&dispatchTable());
  }
  handles.objects[handle_] = this;
}

Object::~Object() {
  auto& handles = immortal<Handles>();
  const std::scoped_lock lock(handles.mutex);
  handles.objects.erase(handle_);
  handles.unused.push_back(handle_);
}

Shared<Object> Object::lookUp(const void* handle) {
  auto& handles = immortal<Handles>();
  std::unique_lock lock(handles.mutex);
  const auto found = handles.objects.find(handle);
  Shared<Object> object = found != handles.objects.end() ? found->second->weak_from_this().lock() : nullptr;
  lock.unlock();
  if (object != nullptr) Call::concerns(object->owner());
  return object;
}

void Object::retain() {
  const std::scoped_lock lock(immortal<Handles>().mutex);
  if (references_++ == 0) self_ = shared_from_this();
}

bool Object::release() {
  Shared<Object> last;  // It dies after the lock is given up.
  const std::scoped_lock lock(immortal<Handles>().mutex);
  if (references_ == 0) return false;
  if (--references_ == 0) last = std::move(self_);
  return true;
}

cl_uint Object::references() const {
  const std::scoped_lock lock(immortal<Handles>().mutex);
  return references_;
}

}  // namespace heddle::opencl
