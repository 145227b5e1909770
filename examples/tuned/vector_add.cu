// Vector add does one operation for twelve bytes, so all that matters is how memory is used.
// The argument is the number of elements.
#include "ladder.h"

constexpr int kThreads = 256;
constexpr int kChunk = 16;

// Step 1. Each thread takes a chunk of its own, as a CPU's thread would. The 32 lanes of a warp then lie 64 bytes
// apart, so one instruction touches 32 sectors of 32 bytes, and uses 4 bytes of each.
__global__ void addChunks(const float* a, const float* b, float* c) {
  const int first = (blockIdx.x * kThreads + threadIdx.x) * kChunk;
  for (int i = first; i < first + kChunk; ++i) c[i] = a[i] + b[i];
}

// Step 2. Neighbouring lanes take neighbouring elements: 4 sectors for an instruction, all of them used.
__global__ void addCoalesced(const float* a, const float* b, float* c) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  c[i] = a[i] + b[i];
}

// Step 3. Memory reaches its full rate only with megabytes on their way at once. The number of resident threads is
// fixed, so each asks for more: 16 bytes with one instruction.
__global__ void addWide(const float* a, const float* b, float* c) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float4 x = reinterpret_cast<const float4*>(a)[i];
  const float4 y = reinterpret_cast<const float4*>(b)[i];
  reinterpret_cast<float4*>(c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

int main(int count, char** arguments) {
  const int n = sizeFromArguments(count, arguments, 1 << 18, kThreads * kChunk, 1 << 30);
  const std::vector<float> a = randomFloats(n), b = randomFloats(n);
  DeviceFloats deviceA(a), deviceB(b), deviceC(n);
  std::vector<float> c;

  const auto step = [&](const char* name, void (*kernel)(const float*, const float*, float*), int perThread) {
    const double time =
        bestMicroseconds([&] { kernel<<<n / kThreads / perThread, kThreads>>>(deviceA, deviceB, deviceC); });
    deviceC.moveTo(c);
    bool isRight = true;
    for (int i = 0; i < n; ++i) isRight &= c[i] == a[i] + b[i];
    report(name, time, 3.0 * deviceC.bytes(), "GB/s", isRight);
  };
  step("chunks", addChunks, kChunk);
  step("coalesced", addCoalesced, 1);
  step("wide", addWide, 4);
}
