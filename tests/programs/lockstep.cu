// What programs written for lanes in lockstep rely on, and the spins that must end all the same.
#include "check.h"

__global__ void sumWithoutSyncs(int* total) {
  __shared__ volatile int partial[64];
  const int lane = threadIdx.x;
  partial[lane] = lane + 1;
  partial[lane + 32] = 0;
  for (int step = 16; step > 0; step /= 2) partial[lane] = partial[lane] + partial[lane + step];
  if (lane == 0) *total = partial[0];
}

/// Nothing is volatile. The first lane reads what all have stored, and then each takes its neighbour's element.
__global__ void gatherAndShift(int* out) {
  __shared__ int row[33];
  const int lane = threadIdx.x;
  row[lane + 1] = lane;
  if (lane == 0) out[32] = row[32] + row[17], row[0] = -1;
  __threadfence_block();
  row[lane + 1] = row[lane];
  __syncwarp();
  out[lane] = row[lane + 1];
}

/// The first lane stores after all the others, and so wins.
__global__ void overwrite(int* out, int place) {
  __shared__ int row[32];
  row[threadIdx.x] = 1;
  if (threadIdx.x == 0) row[place] = 2;
  __syncwarp();
  *out = row[place];
}

/// No barrier follows the last reads of a tile. On a GPU they are over before the next tile has come from global
/// memory.
__global__ void tileAfterTile(const int* in, int* out, int tiles, int steps) {
  __shared__ int row[64];
  for (int tile = 0; tile < tiles; ++tile) {
    row[threadIdx.x] = in[tile];
    for (int step = 0; step < steps; ++step) __syncthreads();
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < steps * 8; ++i) sum += row[i];
    out[tile * 64 + threadIdx.x] = sum;
  }
}

__global__ void masksInLoop(unsigned* masks, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    if (threadIdx.x % 4 == turn) masks[turn] = __activemask();
  }
  masks[turns] = __activemask();
}

__global__ void countUnderLock(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

/// Each thread waits for the one after it, which is the worst order for a scheduler.
__global__ void passBackwards(int* order) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (turn != threadIdx.x) {
  }
  order[threadIdx.x] = atomicAdd(order + blockDim.x, 1);
  __threadfence_block();
  turn = threadIdx.x - 1;
}

int main() {
  Managed<int> words(3);
  Managed<unsigned> masks(5);
  Managed<int> order(71);
  Managed<int> shifted(33), winner(1), tiles(2), sums(128);
  tiles[0] = 1, tiles[1] = 2;
  sumWithoutSyncs<<<1, 32>>>(words);
  gatherAndShift<<<1, 32>>>(shifted);
  overwrite<<<1, 32>>>(winner, 20);
  tileAfterTile<<<1, 64>>>(tiles, sums, 2, 2);
  masksInLoop<<<1, 32>>>(masks, 4);
  countUnderLock<<<3, 50>>>(words + 1, words + 2);
  passBackwards<<<1, 70>>>(order);
  CHECK_OK(cudaDeviceSynchronize());

  CHECK_EQ(words[0], 16 * 33);
  for (int lane = 0; lane < 32; ++lane) CHECK_EQ(shifted[lane], lane - 1);
  CHECK_EQ(shifted[32], 31 + 16);
  CHECK_EQ(winner[0], 2);
  for (int at = 0; at < 128; ++at) CHECK_EQ(sums[at], 16 * tiles[at < 64 ? 0 : 1]);
  for (int turn = 0; turn < 4; ++turn) CHECK_EQ(masks[turn], 0x11111111U << turn);
  CHECK_EQ(masks[4], ~0U);
  CHECK_EQ(words[2], 150);
  for (int thread = 0; thread < 70; ++thread) CHECK_EQ(order[thread], 69 - thread);
  return finish();
}
