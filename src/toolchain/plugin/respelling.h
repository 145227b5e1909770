// Respells what nvcc accepts, at the places where clang has refused it.
//
//   kernel << <grid, block >> > (x)      kernel<<<grid, block>>>(x)
//   kernel<<<1, {8, 4}>>>(x)             kernel<<<1, dim3{8, 4}>>>(x)
//   a launch in device code              the same, in a lambda that is __host__ __device__ and marked as a launcher
//   friend ... operator<<<T>(            operator<< <T>(
//   __shared__ alignas(16) float a[8]    the same with __attribute__((aligned)); and so for [[nodiscard]] and its like
//   __device__ __shared__ int local      __shared__ int local
//   template void kernel<int>(int*);     with the __global__ or __device__ of the template
//   Cast<T>::to<4>(x)                    Cast<T>::template to<4>(x)
//   texture<float, 2> image;             __managed__ __heddle::TextureReference<float, 2> image;
//   main() {                             int main() {
//   float a[n] = {0}; where n varies     float a[n]; and a memset
//   p + 4, where p is a void*            __heddle::inBytes(p) + 4
//   #pragma unroll, and then }           the same with an empty statement between
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heddle::compiler {

/// The annotation on a launch's lambda.
inline constexpr const char* kLauncherAnnotation = "heddle.launcher";

/// An error of clang's, at a place in the file's own text.
struct Rejection {
  /// What clang knows and the tokens do not show.
  enum class Cause : uint8_t { Unknown, InitialisedVariableArray, ArithmeticOnVoidPointer, MissingQualifiers };

  size_t offset = 0;
  Cause cause = Cause::Unknown;
  bool inDeviceCode = false;
  /// For ArithmeticOnVoidPointer: the pointer runs from the token at `offset` to the token here.
  size_t lastOffset = 0;
  /// For MissingQualifiers.
  std::string qualifiers;
};

/// Nothing if no rejection is of a kind that it knows. A null character must follow `text`.
std::optional<std::string> respellForClang(std::string_view text, std::span<const Rejection> rejections);

}  // namespace heddle::compiler
