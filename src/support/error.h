// Failures that bad input or the machine can cause, as values.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace heddle {

template <class T>
concept Enumeration = std::is_enum_v<T>;

/// A value of some enumeration, such as CUresult or cublasStatus_t, or none. It remembers which enumeration, so one
/// API's number is never taken for another's.
class ErrorCode {
 public:
  constexpr ErrorCode() = default;
  template <Enumeration Code>
  constexpr ErrorCode(Code code) : enumeration_(&tagOf<Code>), number_(static_cast<int>(code)) {}

  /// The code if it is of this enumeration, and else `otherwise`.
  template <Enumeration Code>
  constexpr Code valueOr(Code otherwise) const {
    return enumeration_ == &tagOf<Code> ? static_cast<Code>(number_) : otherwise;
  }

  /// The same, for code that serves many APIs and has only an example of the enumeration.
  constexpr int numberOr(ErrorCode otherwise) const {
    return enumeration_ == otherwise.enumeration_ ? number_ : otherwise.number_;
  }

  bool operator==(const ErrorCode&) const = default;

 private:
  template <class Code>
  static inline char tagOf = 0;

  const char* enumeration_ = nullptr;
  int number_ = 0;
};

/// A sentence that names the cause and, where there is one, the remedy.
struct Error {
  std::string message;
  /// What the API that fails is to return. Each API has a code of its own for an Error that lacks one.
  ErrorCode code;
};

inline Error failure(ErrorCode code, std::string message) { return {std::move(message), code}; }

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

/// An outcome is a Status, a Result, or the status of a C API, in which 0 is success.
template <class Outcome>
constexpr bool hasFailed(const Outcome& outcome) {
  if constexpr (Enumeration<Outcome>) {
    return outcome != Outcome();
  } else {
    return !outcome;
  }
}

template <class Outcome>
constexpr auto failureOf(const Outcome& outcome) {
  if constexpr (Enumeration<Outcome>) {
    return outcome;
  } else {
    return outcome.error();
  }
}

}  // namespace heddle

/// Returns an outcome's failure from the calling function.
#define HEDDLE_TRY(...)                                                        \
  do {                                                                         \
    if (auto&& tried = (__VA_ARGS__); ::heddle::hasFailed(tried)) [[unlikely]] \
      return ::heddle::failureOf(tried);                                       \
  } while (false)

/// Declares `name` as the value of a Result, or returns its error from the calling function.
#define HEDDLE_LET(name, ...)                     \
  auto name##Result = (__VA_ARGS__);              \
  if (!name##Result) return name##Result.error(); \
  auto& name = *name##Result
