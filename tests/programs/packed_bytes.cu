// Dot products of bytes, and loads from structures whose size is no multiple of a word.
#include "check.h"

constexpr int kThreads = 512;

struct Group {
  unsigned short scale;
  unsigned short pairs[8];
};

#define DOT(a, b) asm("dp4a." a "." b " %0, %1, %2, %3;" : "=r"(*out++) : "r"(x), "r"(y), "r"(thread))

/// Bytes that are known to be under 128 take other instructions.
__host__ __device__ int maskOf(int isSmall) { return isSmall != 0 ? 0x7f7f7f7f : -1; }

__global__ void dots(const int* words, int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  out += 16 * thread;
#pragma unroll
  for (int small = 0; small < 4; ++small) {
    const int x = words[thread] & maskOf(small & 1), y = words[kThreads + thread] & maskOf(small & 2);
    DOT("u32", "u32");
    DOT("s32", "u32");
    DOT("u32", "s32");
    DOT("s32", "s32");
  }
}

template <int kSharers>
__host__ __device__ int digest(const Group* groups, unsigned thread) {
  const Group& group = groups[thread / kSharers];
  const unsigned short* own = group.pairs + thread % kSharers * 2;
  return group.scale * 3 + (own[0] ^ own[1] << 8);
}

template <int kSharers>
__global__ void digests(const Group* groups, int* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  out[thread] = digest<kSharers>(groups, thread);
}

template <int kSharers>
void checkDigests(const Group* groups, int* out) {
  digests<kSharers><<<kThreads / 128, 128>>>(groups, out);
  cudaDeviceSynchronize();
  for (int thread = 0; thread < kThreads; ++thread) CHECK_EQ(out[thread], digest<kSharers>(groups, thread));
}

int byteOf(int word, int shift, bool isSigned) {
  const int byte = word >> shift & 255;
  return isSigned && byte >= 128 ? byte - 256 : byte;
}

int main() {
  constexpr int kBytes = kThreads * sizeof(Group);
  unsigned char* bytes = nullptr;
  int* out = nullptr;
  cudaMallocManaged(&bytes, kBytes);
  cudaMallocManaged(&out, 16 * kThreads * sizeof(int));
  const unsigned char edges[] = {0, 127, 128, 255};
  for (unsigned at = 0, state = 1; at < kBytes; ++at) {
    state = state * 1664525 + 1013904223;
    bytes[at] = state >> 30 != 0 ? edges[state >> 20 & 3] : state >> 12;
  }
  const int* words = reinterpret_cast<int*>(bytes);
  dots<<<kThreads / 128, 128>>>(words, out);
  cudaDeviceSynchronize();
  for (int at = 0; at < 16 * kThreads; ++at) {
    const int thread = at / 16, x = words[thread] & maskOf(at & 4), y = words[kThreads + thread] & maskOf(at & 8);
    int sum = thread;
    for (int shift = 0; shift < 32; shift += 8)
      sum += byteOf(x, shift, (at & 1) != 0) * byteOf(y, shift, (at & 2) != 0);
    CHECK_EQ(out[at], sum);
  }
  checkDigests<1>(reinterpret_cast<Group*>(bytes), out);
  checkDigests<2>(reinterpret_cast<Group*>(bytes), out);
  checkDigests<4>(reinterpret_cast<Group*>(bytes), out);
  return finish();
}
