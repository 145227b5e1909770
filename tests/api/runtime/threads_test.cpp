// The runtime on the CPU device, from several host threads at once. scripts/test-tsan.sh runs this under TSan.
#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <set>
#include <thread>
#include <vector>

extern "C" void** __cudaRegisterFatBinary(void* wrapper);
extern "C" void __cudaRegisterFunction(void** binary, const char* stub, const char* deviceFunction, const char* name,
                                       int threadLimit, uint3*, uint3*, dim3*, dim3*, int*);

namespace {

constexpr int kThreads = 4;

constexpr const char* kPtx = R"(
.version 8.1
.target sm_75
.address_size 64
.visible .entry count(.param .u64 counter) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [counter];
  cvta.to.global.u64 %rd2, %rd1;
  atom.global.add.u32 %r1, [%rd2], 1;
  ret;
})";

/// Registers the kernel afresh, as a compiler's code would, and gives the address that stands for it.
const void* registerCountKernel() {
  static struct {
    unsigned magic = 0x466243b1;
    unsigned version = 1;
    const char* images = kPtx;
  } wrapper;
  static char stubs[64];
  static std::atomic<int> used = 0;
  const char* stub = &stubs[used++];
  __cudaRegisterFunction(__cudaRegisterFatBinary(&wrapper), stub, "count", "count", -1, nullptr, nullptr, nullptr,
                         nullptr, nullptr);
  return stub;
}

template <class Work>
void inThreads(Work work) {
  std::latch start(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      start.arrive_and_wait();
      work(index);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void countOnDevice(const void* kernel) {
  constexpr int kLaunches = 50;
  int* counter = nullptr;
  void* arguments[] = {&counter};
  int result = 0;
  ASSERT_EQ(cudaMalloc(&counter, sizeof(int)), cudaSuccess);
  ASSERT_EQ(cudaMemset(counter, 0, sizeof(int)), cudaSuccess);
  for (int i = 0; i < kLaunches; ++i) ASSERT_EQ(cudaLaunchKernel(kernel, 3, 32, arguments, 0, nullptr), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(&result, counter, sizeof result, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(result, kLaunches * 3 * 32);
  EXPECT_EQ(cudaFree(counter), cudaSuccess);
}

TEST(RuntimeThreads, RaceToStartTheDeviceAndLoadOneKernel) {
  const void* kernel = registerCountKernel();
  inThreads([&](int) { countOnDevice(kernel); });
}

TEST(RuntimeThreads, RegisterWhileOthersLaunch) {
  inThreads([](int) {
    for (int round = 0; round < 3; ++round) countOnDevice(registerCountKernel());
  });
}

TEST(RuntimeThreads, KeepTheirOwnLastErrors) {
  std::latch failed(kThreads);
  inThreads([&](int index) {
    if (index == 0) cudaSetDevice(-1);
    failed.arrive_and_wait();
    EXPECT_EQ(cudaGetLastError(), index == 0 ? cudaErrorInvalidDevice : cudaSuccess);
  });
}

TEST(RuntimeThreads, HaveTheirOwnDefaultStreams) {
  std::vector<unsigned long long> ids(kThreads + 1);
  ASSERT_EQ(cudaStreamGetId(cudaStreamLegacy, &ids[kThreads]), cudaSuccess);
  inThreads([&](int index) { EXPECT_EQ(cudaStreamGetId(nullptr, &ids[index]), cudaSuccess); });
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
}

TEST(RuntimeThreads, OrderTheirWorkByAnEventOfAnotherThread) {
  std::atomic<int> step = 0;
  cudaEvent_t event = nullptr;
  const cudaHostFn_t advance = [](void* data) { ++*static_cast<std::atomic<int>*>(data); };
  ASSERT_EQ(cudaEventCreate(&event), cudaSuccess);
  ASSERT_EQ(cudaLaunchHostFunc(nullptr, advance, &step), cudaSuccess);
  ASSERT_EQ(cudaEventRecord(event), cudaSuccess);
  inThreads([&](int) {
    EXPECT_EQ(cudaStreamWaitEvent(nullptr, event), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    EXPECT_EQ(step, 1);
  });
  EXPECT_EQ(cudaEventDestroy(event), cudaSuccess);
}

TEST(RuntimeThreads, GoOnAfterOneOfThemResetsTheDevice) {
  const void* kernel = registerCountKernel();
  std::latch finished(kThreads);
  std::latch reset(1);
  inThreads([&](int index) {
    countOnDevice(kernel);
    finished.arrive_and_wait();
    if (index == 0) {
      EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
      reset.count_down();
    }
    reset.wait();
    countOnDevice(kernel);
  });
}

TEST(RuntimeThreads, GoOnAfterAResetThroughTheDriver) {
  const void* kernel = registerCountKernel();
  countOnDevice(kernel);
  void* reset = nullptr;
  ASSERT_EQ(cudaGetDriverEntryPoint("cuDevicePrimaryCtxReset", &reset, cudaEnableDefault), cudaSuccess);
  ASSERT_EQ(reinterpret_cast<int (*)(int device)>(reset)(0), 0);
  countOnDevice(kernel);
  inThreads([&](int) { countOnDevice(kernel); });
}

}  // namespace
