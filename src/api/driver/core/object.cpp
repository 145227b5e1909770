#include "api/driver/core/object.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <mutex>
#include <new>

namespace heddle::driver {
namespace {

// From the top, a handle has a set bit, the count, the index and four zeros, and so passes for a pointer.
constexpr unsigned kIndexShift = 4, kIndexBits = 24, kCountBits = 18;
constexpr uintptr_t kMark = uintptr_t{1} << (kIndexShift + kIndexBits + kCountBits);
constexpr size_t kPageSlots = 1024, kSlots = size_t{1} << kIndexBits;

struct Slot {
  std::atomic<uintptr_t> bits = 0;  // 0 while the slot is free.
  Object* object = nullptr;
  uint32_t uses = 0;
  std::shared_ptr<Object> published;
};

constinit std::array<std::atomic<Slot*>, kSlots / kPageSlots> pages = {};

struct Allocator {
  std::mutex mutex;  // Also guards every change to a slot.
  std::vector<size_t> free;
  size_t next = 0;
};

size_t indexOf(uintptr_t bits) { return (bits >> kIndexShift) % kSlots; }

Slot* slotAt(size_t index) {
  Slot* page = pages[index / kPageSlots].load(std::memory_order_acquire);
  return page != nullptr ? page + index % kPageSlots : nullptr;
}

size_t takeIndex(Allocator& allocator) {
  if (!allocator.free.empty()) {
    const size_t index = allocator.free.back();
    allocator.free.pop_back();
    return index;
  }
  if (allocator.next == kSlots) throw std::bad_alloc();
  if (allocator.next % kPageSlots == 0) pages[allocator.next / kPageSlots] = new Slot[kPageSlots];
  return allocator.next++;
}

struct KindFacts {
  const char* name;
  CUresult badHandle;
};

/// In the order of Kind.
constexpr KindFacts kKinds[] = {
    {"array", CUDA_ERROR_INVALID_HANDLE},
    {"context", CUDA_ERROR_INVALID_CONTEXT},
    {"event", CUDA_ERROR_INVALID_HANDLE},
    {"executable graph", CUDA_ERROR_INVALID_VALUE},
    {"function", CUDA_ERROR_INVALID_HANDLE},
    {"graph", CUDA_ERROR_INVALID_VALUE},
    {"kernel", CUDA_ERROR_INVALID_HANDLE},
    {"library", CUDA_ERROR_INVALID_HANDLE},
    {"link", CUDA_ERROR_INVALID_HANDLE},
    {"mipmapped array", CUDA_ERROR_INVALID_HANDLE},
    {"module", CUDA_ERROR_INVALID_HANDLE},
    {"graph node", CUDA_ERROR_INVALID_VALUE},
    {"physical allocation", CUDA_ERROR_INVALID_VALUE},
    {"memory pool", CUDA_ERROR_INVALID_VALUE},
    {"stream", CUDA_ERROR_INVALID_HANDLE},
    {"user object", CUDA_ERROR_INVALID_VALUE},
};

}  // namespace

Object::Object(Kind kind, Context* owner) : kind_(kind), owner_(owner) {
  auto& allocator = immortal<Allocator>();
  const std::scoped_lock lock(allocator.mutex);
  const size_t index = takeIndex(allocator);
  Slot& slot = *slotAt(index);
  const uintptr_t count = ++slot.uses % (1U << kCountBits);
  bits_ = kMark | (count << kIndexBits | index) << kIndexShift;
  slot.object = this;
  slot.bits.store(bits_, std::memory_order_release);
}

Object::~Object() { retire(); }

void Object::publish() {
  const std::scoped_lock lock(immortal<Allocator>().mutex);
  slotAt(indexOf(bits_))->published = shared_from_this();
}

void Object::unpublish() {
  const std::scoped_lock lock(immortal<Allocator>().mutex);
  slotAt(indexOf(bits_))->published.reset();
}

void Object::retire() {
  std::shared_ptr<Object> last;  // Released after the lock, since objects hold other objects.
  auto& allocator = immortal<Allocator>();
  const std::scoped_lock lock(allocator.mutex);
  Slot& slot = *slotAt(indexOf(bits_));
  if (slot.bits.load(std::memory_order_relaxed) != bits_ || slot.object != this) return;
  slot.bits.store(0, std::memory_order_release);
  last = std::move(slot.published);
  allocator.free.push_back(indexOf(bits_));
}

Object* Object::find(uintptr_t bits, Kind kind) {
  const Slot* slot = slotAt(indexOf(bits));
  if (bits == 0 || slot == nullptr || slot->bits.load(std::memory_order_acquire) != bits) return nullptr;
  return slot->object->kind_ == kind ? slot->object : nullptr;
}

std::vector<std::shared_ptr<Object>> Object::allPublished() {
  std::vector<std::shared_ptr<Object>> objects;
  auto& allocator = immortal<Allocator>();
  const std::scoped_lock lock(allocator.mutex);
  for (size_t index = 0; index < allocator.next; ++index) {
    if (const auto& object = slotAt(index)->published) objects.push_back(object);
  }
  return objects;
}

Error Object::badHandle(Kind kind, uintptr_t bits) {
  const KindFacts& facts = kKinds[static_cast<size_t>(kind)];
  if (bits == 0) return failure(facts.badHandle, fmt::format("the {} is null", facts.name));
  return failure(facts.badHandle, fmt::format("the {} {:#x} was never created, or is destroyed", facts.name, bits));
}

}  // namespace heddle::driver
