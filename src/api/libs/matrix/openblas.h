// OpenBLAS, through the Fortran interface, which is the same for all element types and includes LAPACK.
// It is loaded on first use: a program on a real GPU does not need it, and one with a BLAS of its own is not disturbed.
#pragma once

#include <complex>
#include <limits>
#include <string>
#include <type_traits>

#include "support/error.h"

namespace heddle::libs {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

template <class T>
constexpr bool kIsComplex = std::is_same_v<T, ComplexFloat> || std::is_same_v<T, ComplexDouble>;

/// Must succeed before a Routine is made.
Status loadOpenBlas();

class Routine {
 public:
  /// Such as "Sgemm", in either case.
  explicit Routine(std::string name);

  template <class T>
  static Routine of(const char* stem) {
    const bool isDouble = sizeof(T) == (kIsComplex<T> ? 16 : 8);
    return Routine("sdcz"[isDouble + 2 * kIsComplex<T>] + std::string(stem));
  }

  /// Passes values by reference, as Fortran wants them. Sizes must be `int` and options `char`.
  template <class Returned = void, class... Arguments>
  Returned call(Arguments... arguments) const {
    constexpr size_t kLength = 1;  // Each option has a hidden length, and there are at most four.
    using Function = Returned(decltype(reference(arguments))..., size_t, size_t, size_t, size_t);
    return reinterpret_cast<Function*>(function_)(reference(arguments)..., kLength, kLength, kLength, kLength);
  }

 private:
  template <class T>
  static const void* reference(const T& argument) {
    static_assert(!std::is_enum_v<T> && !(std::is_integral_v<T> && std::numeric_limits<T>::digits > 32));
    if constexpr (std::is_pointer_v<T>) {
      return argument;
    } else {
      return &argument;
    }
  }

  void* function_;
};

}  // namespace heddle::libs
