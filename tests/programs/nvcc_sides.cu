// Host and device code that name each other, templates with faults, and extensions that nvcc takes from GCC.
// link: --extended-lambda -w
#include <vector>

#include "check.h"

// clang-format off
#ifdef __CUDA_ARCH__
#define PORTABLE __host__ __device__
#else
#define PORTABLE
#endif
PORTABLE inline int triangle(int n) { return n * (n + 1) / 2; }

int fromHost(int x) { return std::vector<int>(2, x)[1] + 100; }
__host__ __device__ int either(int x) { return x < 0 ? fromHost(x) : x; }
template <class T>
__host__ __device__ T eitherOfType(T x) { return x < 0 ? std::vector<T>(1, -x)[0] : x; }

__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
struct Halve { __device__ double operator()(int x) const { return x / 2.0; } };

template <int (*kCombine)(int, int)>
__global__ void fold(int* out, int start) { *out = kCombine(kCombine(start, 3), 4); }
template <int (*kCombine)(int, int)>
void launchFold(int* out) { fold<kCombine><<<1, 1>>>(out, kCombine == &multiply ? 1 : 0); }

struct Later;
template <int kStep>
__device__ int advance(Later* later) { return later->count += kStep; }
struct Later { int count; };

template <class T>
struct Faulty {
  const int value = 1;
  __device__ void set() { value = 2; }
  __device__ constexpr void setEarly() { value = 3; }
  __host__ __device__ [[nodiscard]] int get() const { return value; }
};

struct Plain { Plain() {} ~Plain() {} int count; };
template <class T> struct Holder { Holder() {} T held; };

#define UNROLL _Pragma("unroll")
#define ALIGNED(T) alignas(T)
#define CHILD(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

__global__ void mark(int* out) { *out = 77; }

__global__ void mixture(int* out, void* bytes) {
  __shared__ Holder<Plain> holder;
  __device__ __shared__ ALIGNED(double4) char aligned[3];
  const uint3 index = threadIdx.y > 0 ? threadIdx : blockIdx;
  auto [x, y, z] = threadIdx;
  if (x != 1 || y != 2) return;
  UNROLL Later later{40};
  UNROLL UNROLL for (int i = 0; i < 2; ++i) holder.held.count = i;
  out[0] = triangle(4) + either(out[0]) + eitherOfType(out[0]);
  out[1] = advance<2>(&later) + Faulty<int>().get() + holder.held.count;
  out[2] = 10 * index.x + index.y + z + reinterpret_cast<size_t>(aligned) % alignof(double4);
  bytes += 4;
  *static_cast<int*>(bytes + 8) = reinterpret_cast<void*>(mark) != nullptr;
  CHILD(mark, out + 4);
  UNROLL
}

template <class Function>
__global__ void apply(int* out, Function function) { *out = function(5); }

__global__ void convert(const __int128* wide, double* reals, __int128* back, int* narrow) {
  const unsigned i = threadIdx.x;
  reals[3 * i] = wide[i];
  reals[3 * i + 1] = static_cast<float>(wide[i]);
  reals[3 * i + 2] = static_cast<unsigned __int128>(wide[i]);
  back[2 * i] = reals[3 * i] / 4;
  back[2 * i + 1] = static_cast<unsigned __int128>(fabsf(reals[3 * i + 1]));
  if (i == 0) narrow[0] = static_cast<unsigned char>(narrow[0] * 1.5F) + __builtin_powi(2.0, narrow[1]);
}
// clang-format on

void checkWideIntegers() {
  constexpr int kCount = 256;
  Managed<__int128> wide(kCount), back(2 * kCount);
  Managed<double> reals(3 * kCount);
  Managed<int> narrow(2);
  unsigned __int128 bits = 1;
  for (int i = 0; i < kCount; ++i) {
    bits = bits * 0x9E3779B97F4A7C15U + 0xD1B54A32D192ED03U;
    // The even ones lie halfway between two doubles, or just past that.
    wide[i] = i % 2 != 0 ? static_cast<__int128>(bits) >> i / 2 : (((__int128{1} << 53) + 1) << i / 4) + i / 2 % 2;
  }
  wide[0] = 0;
  narrow[0] = 200, narrow[1] = 10;
  convert<<<1, kCount>>>(wide, reals, back, narrow);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < kCount; ++i) {
    CHECK_EQ(reals[3 * i], static_cast<double>(wide[i]));
    CHECK_EQ(reals[3 * i + 1], static_cast<float>(wide[i]));
    CHECK_EQ(reals[3 * i + 2], static_cast<double>(static_cast<unsigned __int128>(wide[i])));
    CHECK(back[2 * i] == static_cast<__int128>(reals[3 * i] / 4));
    CHECK(back[2 * i + 1] == static_cast<__int128>(static_cast<unsigned __int128>(fabs(reals[3 * i + 1]))));
  }
  CHECK_EQ(narrow[0], 44 + 1024);
}

int main() {
  Managed<int> out(5);
  out[0] = 1;
  mixture<<<1, {2, 3}>>>(out, out);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(out[0] == 12 && out[1] == 44 && out[2] == 12 && out[3] == 1 && out[4] == 77);
  CHECK_EQ(either(-1) + eitherOfType(-2), 101);

  launchFold<add>(out);
  launchFold<multiply>(out + 1);
  const auto onDevice = [] __device__(int n) { return triangle(n); };
  const auto stated = [] __device__(auto n) -> int { return n; };
  const auto onBoth = [] __host__ __device__(int n) { return n; };
  apply<<<1, 1>>>(out + 2, onDevice);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(out[0] == 7 && out[1] == 12 && out[2] == 15);

  static_assert(std::is_same_v<decltype(Halve()(1)), double>);
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(onDevice)));
  static_assert(!__nv_is_extended_device_lambda_with_preserved_return_type(decltype(onDevice)));
  static_assert(__nv_is_extended_device_lambda_with_preserved_return_type(decltype(stated)));
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(onBoth)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(onBoth)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(Halve));

  checkWideIntegers();
  return finish();
}
