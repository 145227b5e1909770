// Times the memory system: latencies, streams, strides, the two caches, and global atomics.
#include "common.h"

constexpr int kFullGrid = 132 * 8;
constexpr unsigned kMega = 1 << 20;

/// The memory holds zeroes, which the compiler cannot know, so each load waits for the one before.
template <bool SkipsL1>
__global__ void chase(unsigned* out, const unsigned* in, unsigned mask, int steps) {
  unsigned at = threadIdx.x;
  for (int k = 0; k < steps; ++k) at = (at + 1056 + (SkipsL1 ? __ldcg(in + at) : in[at])) & mask;
  out[threadIdx.x] = at;
}

__device__ inline bool isSet(float x) { return x != 0; }
__device__ inline bool isSet(float4 x) { return x.x + x.y + x.z + x.w != 0; }

template <class T>
__global__ void readOnly(T* out, const T* in, unsigned stride) {
  const T value = in[threadIndex() * stride];
  if (isSet(value)) out[0] = value;
}

template <class T>
__global__ void writeOnly(T* out, unsigned stride, T value) {
  out[threadIndex() * stride] = value;
}

template <class T>
__global__ void move(T* out, const T* in) {
  out[threadIndex()] = in[threadIndex()];
}

__global__ void update(float4* data) {
  const float4 x = data[threadIndex()];
  data[threadIndex()] = make_float4(x.y, x.z, x.w, x.x);
}

/// Each thread has `Loads` loads in flight.
template <int Loads>
__global__ void sweep(float* out, const float* in, unsigned mask, int steps) {
  const unsigned threads = gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < steps; k += Loads) {
    for (int j = 0; j < Loads; ++j) sum += __ldcg(in + ((threadIndex() + (k + j) * threads) & mask));
  }
  out[threadIndex()] = sum;
}

__global__ void moveAndCompute(float* out, const float* in, int steps) {
  float x = in[threadIndex()];
#pragma unroll 16
  for (int k = 0; k < steps; ++k) x = x * x + 0.25f;
  out[threadIndex()] = x;
}

/// Lanes lie `stride` floats apart, in a region that stays in L1.
__global__ void readL1(float* out, const float* in, unsigned stride, int steps) {
  const float* own = in + threadIdx.x % 32 * stride;
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < steps; ++k) sum += own[k * 32];
  out[threadIndex()] = sum;
}

/// Runs of `run` adjacent lanes go to random places.
template <bool Writes>
__global__ void scattered(float* data, unsigned mask, unsigned run, int steps) {
  float sum = 0;
#pragma unroll 4
  for (int k = 0; k < steps; ++k) {
    float* place = data + ((scramble(threadIndex() / run * steps + k) * run + threadIndex() % run) & mask);
    if (Writes) {
      *place = 0;
    } else {
      sum += *place;
    }
  }
  if (isSet(sum)) data[0] = sum;
}

/// Lanes go down a column, and the warps of a block take adjacent columns.
template <bool Writes>
__global__ void columns(float* data, unsigned pitch) {
  float* place = data + (blockIdx.x * 32 + threadIdx.x) * pitch + blockIdx.y * blockDim.y + threadIdx.y;
  if (Writes || isSet(*place)) *place = 0;
}

/// Each thread walks along a row of its own.
__global__ void rows(float* out, const float* in, int length) {
  float sum = 0;
  for (int k = 0; k < length; ++k) sum += in[threadIndex() * length + k];
  out[threadIndex()] = sum;
}

template <class T>
__global__ void atomics(T* cells, unsigned count, unsigned stride, bool isRandom, T amount) {
  atomicAdd(cells + ((isRandom ? scramble(threadIndex()) : threadIndex()) % count) * stride, amount);
}

template <class T>
__global__ void oneCell(T* cell, T* out, unsigned laneMask, bool keeps) {
  if ((threadIdx.x & laneMask) != 0) return;
  if (keeps) {
    out[threadIndex()] = atomicAdd(cell, T(threadIdx.x));
  } else {
    atomicAdd(cell, T(threadIdx.x));
  }
}

void timeStreams(float* out, float* in) {
  auto *out4 = reinterpret_cast<float4*>(out), *in4 = reinterpret_cast<float4*>(in);
  for (unsigned size : {1, 4, 16, 32, 64, 192}) {
    const unsigned blocks = size * kMega / 16 / 256;
    readOnly<<<blocks, 256>>>(out4, in4, 1);
    label("read float4 %u MiB", size);
    writeOnly<<<blocks, 256>>>(out4, 1, float4{});
    label("write float4 %u MiB", size);
    move<<<blocks, 256>>>(out4, in4);
    label("move float4 %u MiB", size);
    update<<<blocks, 256>>>(out4);
    label("update float4 %u MiB", size);
  }
  for (unsigned threads : {64, 128, 256, 512, 1024}) {
    readOnly<<<12 * kMega / threads, threads>>>(out, in, 1);
    label("read float 48 MiB blocks of %u", threads);
    move<<<12 * kMega / threads, threads>>>(out, in);
    label("move float 48 MiB blocks of %u", threads);
  }
  for (int blocks : {1, 132, 528, kFullGrid}) {
    sweep<1><<<blocks, 256>>>(out, in, ~0u, 64);
    label("sweep 1 load %d blocks", blocks);
    sweep<4><<<blocks, 256>>>(out, in, ~0u, 64);
    label("sweep 4 loads %d blocks", blocks);
  }
  for (int steps : {16, 64, 128, 256}) {
    moveAndCompute<<<6 * kMega / 256, 256>>>(out, in, steps);
    label("move 24 MiB with %d fma", steps);
  }
  for (unsigned stride : {2, 4, 8, 16, 32, 64}) {
    const unsigned blocks = 48 * kMega / stride / 256 / (stride < 8 ? 4 : 1);
    readOnly<<<blocks, 256>>>(out, in, stride);
    label("read stride %u, %u blocks", stride, blocks);
    writeOnly<<<blocks, 256>>>(out, stride, 0.0f);
    label("write stride %u, %u blocks", stride, blocks);
  }
}

void timeCaches(float* out, float* in) {
  for (unsigned stride : {0, 1, 2, 4, 8, 16, 32, 33, 40}) {
    readL1<<<kFullGrid, 256>>>(out, in, stride, 64);
    label("L1 stride %u x64", stride);
  }
  for (unsigned size : {2, 8, 16, 32, 64}) {
    sweep<8><<<1024, 256>>>(out, in, size * kMega / 4 - 1, 192);
    label("L2 192 MiB from %u MiB", size);
  }
  for (unsigned kibibytes : {64, 1024, 16384, 32768, 131072}) {
    for (unsigned run : {1, 8, 32}) {
      const int steps = run == 1 ? 8 : 64;
      scattered<false><<<kFullGrid, 256>>>(in, kibibytes * 256 - 1, run, steps);
      label("gather %u KiB runs of %u x%d", kibibytes, run, steps);
      scattered<true><<<kFullGrid, 256>>>(out, kibibytes * 256 - 1, run, steps);
      label("scatter %u KiB runs of %u x%d", kibibytes, run, steps);
    }
  }
  for (unsigned pitch : {2048, 2080}) {
    for (unsigned warps : {8, 32}) {
      columns<false><<<dim3(64, 2048 / warps), dim3(32, warps)>>>(in, pitch);
      label("read columns pitch %u, %u warps", pitch, warps);
      columns<true><<<dim3(64, 2048 / warps), dim3(32, warps)>>>(out, pitch);
      label("write columns pitch %u, %u warps", pitch, warps);
    }
  }
  for (int length : {16, 128, 1024}) {
    rows<<<8 * kMega / length / 256, 256>>>(out, in, length);
    label("rows of %d", length);
  }
}

template <class T>
void timeAtomics(const char* type, T* cells) {
  for (unsigned count : {1, 8, 32, 64, 128, 200, 400, 512, 1024, 4096, 16384, 1 << 20}) {
    const unsigned blocks = count <= 32 ? 256 : 2048;
    atomics<<<blocks, 256>>>(cells, count, 1, true, T(2));
    label("atomic %s random of %u, %u blocks", type, count, blocks);
    atomics<<<4 * blocks, 256>>>(cells, count, 1, false, T(2));
    label("atomic %s in order of %u, %u blocks", type, count, 4 * blocks);
  }
  for (unsigned stride : {8, 32, 1024}) {
    atomics<<<1024, 256>>>(cells, 16, stride, true, T(2));
    label("atomic %s random of 16 stride %u, 1024 blocks", type, stride);
  }
  for (bool keeps : {false, true}) {
    oneCell<<<512, 256>>>(cells, cells + 1024, 0, keeps);
    label("atomic %s one cell, all lanes, keeps %d, 512 blocks", type, keeps);
    oneCell<<<4096, 256>>>(cells, cells + 1024, 31, keeps);
    label("atomic %s one cell, one lane, keeps %d, 4096 blocks", type, keeps);
  }
}

int main() {
  float *in = zeroes<float>(48 * kMega), *out = zeroes<float>(48 * kMega);
  auto *inWords = reinterpret_cast<unsigned*>(in), *outWords = reinterpret_cast<unsigned*>(out);
  move<<<1, 32>>>(out, in);
  label("move one warp");
  for (int steps : {256, 1024}) {
    chase<false><<<1, 32>>>(outWords, inWords, 255, steps);
    label("chase L1 x%d", steps);
    chase<true><<<1, 32>>>(outWords, inWords, 1023, steps);
    label("chase L2 x%d", steps);
    chase<false><<<1, 32>>>(outWords, inWords, ~0u, steps);
    label("chase DRAM x%d", steps);
  }
  timeStreams(out, in);
  timeCaches(out, in);
  timeAtomics("int", outWords);
  timeAtomics("float", out);
}
