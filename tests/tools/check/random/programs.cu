// Usage: programs FIRST COUNT [show]. For each seed it launches `begin`, runs a random kernel or a random program of
// streams, and prints 0 if the reference finds no race in that. Otherwise it prints 1, or 2 if the kernel has accesses
// of under 4 bytes.
// link: -arch=sm_90 -O2
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#include "reference.h"

constexpr int kBytes = 512, kMostSteps = 16, kStreams = 4;

std::mt19937 engine;
int below(int count) { return engine() % count; }

std::vector<int> range(int first, int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// Grows a program that has no race. Then it leaves it so, drops a step, or adds one.
template <class Step, class Draw, class Judge>
std::vector<Step> generate(Draw draw, Judge races) {
  std::vector<Step> steps;
  for (int tries = 4 + below(16); tries > 0 && steps.size() + 1 < kMostSteps; --tries) {
    steps.push_back(draw());
    if (races(steps)) steps.pop_back();
  }
  if (below(5) < 2) return steps;
  for (int tries = 20; tries > 0; --tries) {
    std::vector<Step> changed = steps;
    if (tries > 8 && !steps.empty()) changed.erase(changed.begin() + below(steps.size()));
    if (tries <= 8) changed.insert(changed.begin() + below(steps.size() + 1), draw());
    if (races(changed)) return changed;
  }
  return steps;
}

namespace kernels {

enum Kind { kAccess, kBarrier, kWarpBarrier, kHalfWarpBarrier, kPairBarrier, kFlag, kMbarrier, kKinds };

/// Threads are numbered through the grid. Those from `first` to before `end` access, or arrive, or set the flag.
struct Step {
  int kind, first, end;
  int other;  ///< The thread that waits for the flag, or the warp that waits for the mbarrier.
  Mode mode;
  int isShared, bytes, scale, offset;

  __host__ __device__ int addressOf(int thread) const { return (thread * scale + offset) * bytes % kBytes; }
};

template <class T>
__device__ void touch(char* address, Mode mode, int value, int& sum) {
  if (mode == Mode::Read) sum += *reinterpret_cast<T*>(address);
  if (mode == Mode::Write) *reinterpret_cast<T*>(address) = value;
}

__device__ __forceinline__ void access(const Step& step, char* address, int value, int& sum) {
  if (step.mode == Mode::Atomic) atomicAdd(reinterpret_cast<int*>(address), 1);
  if (step.bytes == 1) touch<char>(address, step.mode, value, sum);
  if (step.bytes == 2) touch<short>(address, step.mode, value, sum);
  if (step.bytes == 4) touch<int>(address, step.mode, value, sum);
  if (step.bytes == 8) touch<long long>(address, step.mode, value, sum);
}

__global__ void interpret(const Step* steps, int count, char* global, int* flags, int* sums) {
  __shared__ __align__(16) char shared[kBytes];
  __shared__ unsigned long long mbarriers[kMostSteps];
  const int t = threadIdx.x, thread = blockIdx.x * blockDim.x + t;
  const auto mbarrier = [&](int index) { return static_cast<unsigned>(__cvta_generic_to_shared(&mbarriers[index])); };
  for (int word = t; word < kBytes / 4; word += blockDim.x) reinterpret_cast<int*>(shared)[word] = 0;
  if (t < count)
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(mbarrier(t)), "r"(steps[t].end - steps[t].first));
  __syncthreads();
  int sum = 0;
  for (int index = 0; index < count; ++index) {
    const Step step = steps[index];
    const bool acts = thread >= step.first && thread < step.end;
    if (step.kind == kAccess && acts && step.isShared)
      access(step, shared + step.addressOf(thread), thread + index, sum);
    if (step.kind == kAccess && acts && !step.isShared)
      access(step, global + step.addressOf(thread), thread + index, sum);
    if (step.kind == kBarrier) __syncthreads();
    if (step.kind == kWarpBarrier) __syncwarp();
    if (step.kind == kHalfWarpBarrier) __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
    if (step.kind == kPairBarrier && t < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
    if (step.kind == kFlag && thread == step.first) __threadfence(), atomicExch(&flags[index], 1);
    while (step.kind == kFlag && thread == step.other && atomicAdd(&flags[index], 0) == 0) continue;
    if (step.kind == kMbarrier && acts)
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(mbarrier(index)) : "memory");
    for (int done = step.kind != kMbarrier || thread / 32 != step.other; done == 0;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(mbarrier(index))
                   : "memory");
    }
  }
  sums[thread] = sum;
}

bool races(const std::vector<Step>& steps, int blocks, int threads) {
  Reference reference(blocks * threads);
  const auto meet = [&](int every, int size) {
    for (int first = 0; first < blocks * threads; first += every)
      reference.order(range(first, size), range(first, size));
  };
  for (const Step& step : steps) {
    for (int thread = step.first; step.kind == kAccess && thread < step.end; ++thread) {
      const int window = step.isShared ? 1 + thread / threads : 0;
      reference.access(thread, window * kBytes + step.addressOf(thread), step.bytes, step.mode);
    }
    if (step.kind == kBarrier) meet(threads, threads);
    if (step.kind == kWarpBarrier) meet(32, 32);
    if (step.kind == kHalfWarpBarrier) meet(16, 16);
    if (step.kind == kPairBarrier) meet(threads, 64);
    if (step.kind == kFlag) reference.order({step.first}, {step.other});
    if (step.kind == kMbarrier) reference.order(range(step.first, step.end - step.first), range(step.other * 32, 32));
  }
  return reference.hasRace();
}

int run(char* memory, bool shows) {
  const int blocks = 1 + below(2), threads = 64 + 32 * below(2), all = blocks * threads;
  // A few threads take the leading parts, so that their flags order their accesses.
  const int leaders[] = {below(all), below(all), below(all)};
  const int usualBytes = 1 << below(4), usualSpace = below(2);
  const auto draw = [&] {
    Step step = {below(2) == 0 ? kAccess : below(kKinds), leaders[below(3)]};
    const int size = (int[]){1, 1, 16, 32, threads}[below(5)];
    if (step.kind != kFlag) step.first -= step.first % size;
    step.end = step.first + size;
    step.other = step.kind == kFlag ? leaders[below(3)] : step.first / threads * threads / 32 + below(threads / 32);
    step.mode = static_cast<Mode>(below(5) / 2);
    step.isShared = below(8) == 0 ? below(2) : usualSpace;
    step.bytes = step.mode == Mode::Atomic ? 4 : below(4) == 0 ? 1 << below(4) : usualBytes;
    step.scale = (int[]){0, 1, 1, 1, 3}[below(5)];
    step.offset = (int[]){0, 0, 1, 16, 32, below(64)}[below(6)];
    return step;
  };
  const auto judge = [&](const std::vector<Step>& steps) { return races(steps, blocks, threads); };
  const std::vector<Step> steps = generate<Step>(draw, judge);
  for (const Step& s : shows ? steps : std::vector<Step>()) {
    fprintf(stderr, "%dx%d kind %d threads %d to %d other %d mode %d shared %d bytes %d at %d*t+%d\n", blocks, threads,
            s.kind, s.first, s.end, s.other, static_cast<int>(s.mode), s.isShared, s.bytes, s.scale, s.offset);
  }
  char *flags = memory + kBytes, *sums = memory + 1024, *table = memory + 2048;
  cudaMemset(memory, 0, 1024);
  cudaMemcpy(table, steps.data(), steps.size() * sizeof(Step), cudaMemcpyHostToDevice);
  interpret<<<blocks, threads>>>(reinterpret_cast<Step*>(table), steps.size(), memory, reinterpret_cast<int*>(flags),
                                 reinterpret_cast<int*>(sums));
  const bool isNarrow =
      std::any_of(steps.begin(), steps.end(), [](const Step& s) { return s.kind == kAccess && s.bytes < 4; });
  return !judge(steps) ? 0 : isNarrow ? 2 : 1;
}

}  // namespace kernels

namespace streams {

enum Kind { kKernel, kFill, kRecord, kWait, kHostWaitsForStream, kHostWaitsForEvent, kKinds };
constexpr int kEvents = 2, kHost = kStreams;

struct Step {
  int kind, stream, event;
  Mode mode;
  int first, stride;  ///< In words.
};

__global__ void read(const int* words, int stride) {
  if (words[threadIdx.x * stride] == -1) __trap();
}
__global__ void write(int* words, int stride) { words[threadIdx.x * stride] = 1; }
__global__ void add(int* words, int stride) { atomicAdd(&words[threadIdx.x * stride], 1); }

/// Stream 0 is the default one, and only the last does not block with it.
bool races(const std::vector<Step>& steps) {
  Reference reference(kStreams + 1);
  std::vector<Reference::Clock> events(kEvents, Reference::Clock(kStreams + 1));
  for (const Step& step : steps) {
    const int stream = step.stream;
    const bool isQueued = step.kind < kHostWaitsForStream;
    if (isQueued) reference.order({kHost}, {stream});
    if (stream == 0 && step.kind != kHostWaitsForEvent) reference.order(range(0, kStreams - 1), {0});
    if (isQueued && stream < kStreams - 1) reference.order({0}, {stream});
    for (int thread = 0; step.kind == kKernel && thread < 8; ++thread)
      reference.access(stream, step.first + thread * step.stride, 1, step.mode);
    if (step.kind == kFill) reference.access(stream, step.first, 8, Mode::Write);
    if (step.kind == kRecord) events[step.event] = reference.clockOf(stream);
    if (step.kind == kWait) reference.learn(stream, events[step.event]);
    if (step.kind == kHostWaitsForStream) reference.order({stream}, {kHost});
    if (step.kind == kHostWaitsForEvent) reference.learn(kHost, events[step.event]);
  }
  return reference.hasRace();
}

bool run(int* memory, const cudaStream_t* streams, const cudaEvent_t* events, bool shows) {
  const auto draw = [] {
    return Step{below(3) == 0 ? kKernel : below(kKinds),
                below(kStreams),
                below(kEvents),
                static_cast<Mode>(below(3)),
                below(24),
                1 + below(3)};
  };
  const std::vector<Step> steps = generate<Step>(draw, races);
  for (const Step& step : steps) {
    if (shows)
      fprintf(stderr, "kind %d stream %d event %d mode %d at %d*t+%d\n", step.kind, step.stream, step.event,
              static_cast<int>(step.mode), step.stride, step.first);
    const cudaStream_t stream = streams[step.stream];
    if (step.kind == kKernel && step.mode == Mode::Read) read<<<1, 8, 0, stream>>>(memory + step.first, step.stride);
    if (step.kind == kKernel && step.mode == Mode::Write) write<<<1, 8, 0, stream>>>(memory + step.first, step.stride);
    if (step.kind == kKernel && step.mode == Mode::Atomic) add<<<1, 8, 0, stream>>>(memory + step.first, step.stride);
    if (step.kind == kFill) cudaMemsetAsync(memory + step.first, 0, 8 * sizeof(int), stream);
    if (step.kind == kRecord) cudaEventRecord(events[step.event], stream);
    if (step.kind == kWait) cudaStreamWaitEvent(stream, events[step.event]);
    if (step.kind == kHostWaitsForStream) cudaStreamSynchronize(stream);
    if (step.kind == kHostWaitsForEvent) cudaEventSynchronize(events[step.event]);
  }
  return races(steps);
}

}  // namespace streams

__global__ void begin() {}

int main(int argc, char** argv) {
  char* memory;
  cudaMalloc(&memory, 4096);
  cudaMemset(memory, 0, 4096);
  cudaStream_t queues[kStreams] = {};
  cudaEvent_t events[streams::kEvents];
  for (int stream = 1; stream < kStreams; ++stream)
    cudaStreamCreateWithFlags(&queues[stream], stream == kStreams - 1 ? cudaStreamNonBlocking : 0);
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  for (const int seed : range(atoi(argv[1]), atoi(argv[2]))) {
    engine.seed(seed);
    cudaMemset(memory, 0, 1024);
    begin<<<1, 1>>>();
    cudaDeviceSynchronize();
    const int verdict = seed % 4 == 0 ? streams::run(reinterpret_cast<int*>(memory), queues, events, argc > 3)
                                      : kernels::run(memory, argc > 3);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    putchar('0' + verdict);
  }
  cudaFree(memory);
}
