// Failures that bad input or the machine can cause, as values.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace heddle {

/// A sentence that names the cause and, where there is one, the remedy.
struct Error {
  std::string message;
  /// The driver API's code (a CUresult), where the failure reaches that API. The default is "unknown error".
  int code = 999;
};

/// Success, or an Error. `return {};` is success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const { return *error_; }

 private:
  std::optional<Error> error_;
};

/// A value, or an Error.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, Error> state_;
};

}  // namespace heddle

/// Returns the error of a Status or a Result from the calling function.
#define HEDDLE_TRY(...)                                             \
  do {                                                              \
    if (auto&& tried = (__VA_ARGS__); !tried) return tried.error(); \
  } while (false)
