// A batch of transforms of up to three dimensions, in any of cuFFT's layouts.
#pragma once

#include <cufft.h>

#include <array>
#include <cstdint>
#include <optional>

#include "support/error.h"

namespace heddle::libs::fft {

/// Sizes, with the slowest dimension first. A transform of lower rank begins with ones.
using Sizes = std::array<int64_t, 3>;

/// Element (x, y, z) of transform b is at b * distance + ((x * embed[1] + y) * embed[2] + z) * stride.
struct Layout {
  Sizes embed;
  int64_t stride, distance;
};

struct Plan {
  cufftType type;
  Sizes sizes;
  int64_t batch;
  /// Without these the data are contiguous, but for the padding of real rows that are transformed in place.
  std::optional<Layout> input, output;
};

Status checkPlan(const Plan& plan);

/// The bytes that a GPU needs beside the data. The CPU device does not use them.
size_t workBytesOf(const Plan& plan);

/// The direction that a transform of this type always has, or 0 if both sides are complex.
int directionOf(cufftType type);

/// Queues the transforms.
Status execute(const Plan& plan, cudaStream_t stream, void* input, void* output, int direction);

}  // namespace heddle::libs::fft
