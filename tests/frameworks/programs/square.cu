#include <ATen/Dispatch.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

template <class T>
__global__ void squareEach(const T* __restrict__ numbers, T* squares, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) squares[i] = numbers[i] * numbers[i];  // BUG out-of-bounds
}

at::Tensor square(const at::Tensor& numbers, int64_t extra) {
  const c10::cuda::CUDAGuard guard(numbers.device());
  at::Tensor squares = at::empty_like(numbers);
  const int count = numbers.numel() + extra;
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, numbers.scalar_type(), "square", [&] {
    squareEach<<<(count + 127) / 128, 128, 0, at::cuda::getCurrentCUDAStream()>>>(numbers.data_ptr<scalar_t>(),
                                                                                  squares.data_ptr<scalar_t>(), count);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return squares;
}

int64_t multiprocessors() { return at::cuda::getCurrentDeviceProperties()->multiProcessorCount; }

TORCH_LIBRARY(squares, library) {
  library.def("square", square);
  library.def("multiprocessors", multiprocessors);
}
