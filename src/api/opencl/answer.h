// Where the clGet...Info functions put their answers.
#pragma once

#include <cstring>
#include <string_view>
#include <type_traits>

#include "api/opencl/errors.h"

namespace heddle::opencl {

class Answer {
 public:
  Answer(size_t room, void* value, size_t* size) : room_(room), value_(value), size_(size) {}

  /// The type is always spelled out, since it is part of the interface.
  template <class T>
  Status as(std::type_identity_t<T> value) const {
    return bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  template <class T>
  Status list(const std::vector<T>& values) const {
    return bytes(values.data(), values.size() * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  Status text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
  Status nothing() const { return bytes(nullptr, 0); }

  Status bytes(const void* data, size_t count) const {
    if (value_ != nullptr && room_ < count) {
      return invalidValue("the answer has " + std::to_string(count) + " bytes, and there is room for " +
                          std::to_string(room_));
    }
    if (value_ != nullptr && count != 0) std::memcpy(value_, data, count);
    if (size_ != nullptr) *size_ = count;
    return {};
  }

 private:
  size_t room_;
  void* value_;
  size_t* size_;
};

inline Error unknownQuery(cl_uint name) { return invalidValue("there is no query number " + std::to_string(name)); }

}  // namespace heddle::opencl
