// Prints a name and a figure on each line. Most are microseconds.
// link: -lcublas
#include <cublas_v2.h>
#include <sys/time.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

__global__ void scale(float* x, int stride) { x[(blockIdx.x * blockDim.x + threadIdx.x) * stride] *= 2; }

__global__ void awaitFlag(volatile int* flag) {
  while (*flag == 0) continue;
}

double microsecondsNow() { return std::chrono::duration<double, std::micro>(Clock::now().time_since_epoch()).count(); }

double dayNow() {
  timeval time;
  gettimeofday(&time, nullptr);
  return time.tv_sec * 1e6 + time.tv_usec;
}

/// The least of three, since the host's own time counts too.
template <class Work>
void byHost(const char* name, Work work, double (*now)() = microsecondsNow) {
  double least = 1e18;
  for (int turn = 0; turn < 3; ++turn) {
    const double start = now();
    work();
    cudaDeviceSynchronize();
    least = std::min(least, now() - start);
  }
  std::printf("%s %.2f\n", name, least);
}

template <class Work, class Prepare>
void byEvents(const char* name, Work work, Prepare prepare) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float least = 1e18f, milliseconds;
  for (int turn = 0; turn < 3; ++turn) {
    prepare();
    cudaDeviceSynchronize();
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    least = std::min(least, milliseconds);
  }
  std::printf("%s %.2f\n", name, 1000 * least);
}

int main() {
  constexpr int n = 1 << 21, kBytes = n * sizeof(float);
  float *x, *other, *pinned, *managed;
  cudaMalloc(&x, kBytes);
  cudaMalloc(&other, 8 * kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaMallocManaged(&managed, kBytes);
  const auto nothing = [] {};
  const auto launch = [&] { scale<<<n / 256, 256>>>(x, 1); };
  byEvents("warm", launch, nothing);
  byEvents("cold", launch, [&] { cudaMemset(other, 0, 8 * kBytes); });
  byEvents("strided", [&] { scale<<<n / 256, 256>>>(other, 8); }, nothing);
  byHost("steady", launch);
  byHost("day", launch, dayNow);
  byHost("ticks", launch, [] { return 1e6 * clock() / CLOCKS_PER_SEC; });

  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (const int second : {0, 1}) {
    byHost(second == 0 ? "one-stream" : "two-streams", [&] {
      cudaMemcpyAsync(x, pinned, kBytes / 4, cudaMemcpyHostToDevice, streams[0]);
      scale<<<n / 256, 256, 0, streams[second]>>>(other, 8);
    });
  }

  const auto onManaged = [&] { scale<<<n / 256, 256>>>(managed, 1); };
  const auto fill = [&] { std::fill_n(managed, n, 1); };
  byEvents("faults", onManaged, fill);
  byEvents("one-page", onManaged, [&] { managed[5] = 1; });
  byEvents("resident", onManaged, nothing);
  std::printf("written %zu\n", std::fwrite(managed, 1, kBytes, std::fopen("/dev/null", "w")));
  byEvents(
      "prefetched", [&] { cudaMemPrefetchAsync(managed, kBytes, {cudaMemLocationTypeDevice, 0}, 0), onManaged(); },
      fill);

  cublasHandle_t blas;
  cublasCreate(&blas);
  const float one = 1;
  byEvents(
      "sgemm",
      [&] { cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 512, 512, 512, &one, x, 512, x, 512, &one, other, 512); },
      nothing);

  // By now the clock is far behind the system's.
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::promise<void> never;
  const std::future<void> future = never.get_future();
  byEvents("sleep", [] { std::this_thread::sleep_for(10ms); }, nothing);
  byHost("condition", [&] { std::condition_variable().wait_for(lock, 10ms); });
  byHost("future", [&] { future.wait_for(10ms); });

  // One thread's timeout must come while another waits for the device.
  int* flag = reinterpret_cast<int*>(pinned);
  *flag = 0;
  int backwards = 0;
  std::thread watchdog([&] {
    for (auto last = Clock::now(), end = last + 50ms; last < end;) {
      const auto now = Clock::now();
      backwards += now < last;
      last = now;
    }
    *flag = 1;
  });
  awaitFlag<<<1, 1>>>(flag);
  const cudaError_t error = cudaDeviceSynchronize();
  watchdog.join();
  std::printf("backwards %d\nerror %d\n", backwards, error);
}
