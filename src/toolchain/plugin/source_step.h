// Respells what nvcc accepts and clang does not. Every token stays on its line, so diagnostics keep their places.
//
//   kernel << <grid, block >> > (x)      kernel<<<grid, block>>>(x)
//   a launch in device code              the same, in a lambda that is __host__ __device__ and marked as a launcher
//   friend ... operator<<<T>(            operator<< <T>(
//   __shared__ alignas(16) float a[8]    alignas(16) __shared__ float a[8]
//   asm("mov.u32 %0, %laneid;" : ...)    %%laneid
//   template void kernel<int>(int*);     with the __global__ or __device__ of the template, if that is in the same file
//   Cast<T>::to<4>(x), in a template     Cast<T>::template to<4>(x)
//   texture<float, 2> image;             __managed__ __heddle::TextureReference<float, 2> image;
//   main() {                             int main() {
//   float a[n] = {0}; where n may vary   float a[n]; and a memset
//   #pragma unroll, with no loop next    nothing
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::compiler {

/// The annotation on a launch's lambda.
inline constexpr const char* kLauncherAnnotation = "heddle.launcher";

/// Nothing if the text needs no change. A null character must follow `text`.
std::optional<std::string> respellForClang(std::string_view text);

}  // namespace heddle::compiler
