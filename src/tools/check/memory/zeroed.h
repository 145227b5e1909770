// Arrays of zeros that cost memory only where they are written.
#pragma once

#include <cstddef>
#include <utility>

namespace heddle::findings {
class Log;
}

namespace heddle::check {

/// Call it once, before anything is allocated.
void tellShortagesTo(findings::Log& log);

/// Null if the system refuses. Large ones get huge pages if `isDense`.
void* allocateZeros(size_t bytes, bool isDense);
void freeZeros(void* memory, size_t bytes);

/// If it `hasMargins`, it may be read and written for `kMargin` elements beyond both ends, so that a warp's idle
/// lanes need no test.
template <class T>
class Zeroed {
 public:
  static constexpr size_t kMargin = 128;

  Zeroed() = default;
  explicit Zeroed(size_t count, bool isDense = true, bool hasMargins = true)
      : margin_(hasMargins ? kMargin : 0),
        bytes_((count + 2 * margin_) * sizeof(T)),
        memory_(static_cast<T*>(allocateZeros(bytes_, isDense))) {}
  Zeroed(const Zeroed&) = delete;
  Zeroed& operator=(Zeroed&& other) noexcept {
    std::swap(margin_, other.margin_);
    std::swap(bytes_, other.bytes_);
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~Zeroed() { freeZeros(memory_, bytes_); }

  /// Null if there is no memory.
  T* data() const { return memory_ != nullptr ? memory_ + margin_ : nullptr; }

 private:
  size_t margin_ = 0;
  size_t bytes_ = 0;
  T* memory_ = nullptr;
};

}  // namespace heddle::check
