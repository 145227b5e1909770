// Scenes in which MPI and NCCL are given device pointers, for test_mpi.py. The argument names one.
// link: -ccbin mpicxx -lnccl
#include <mpi.h>
// This one needs mpi.h first.
#include <mpi-ext.h>
#include <nccl.h>

#include <csignal>
#include <numeric>
#include <string>
#include <vector>

#include "../../programs/check.h"

constexpr int kCount = 1 << 16;  // Large enough for MPI's transports to read another process's memory directly.
int rank, ranks, left, right;
int *in, *out;

__global__ void fill(int* values, int first) {
  values[blockIdx.x * 256 + threadIdx.x] = first + blockIdx.x * 256 + threadIdx.x;
}

/// Reads an element of `out`, and spoils them all for the next call.
int take(int index) {
  int value = 0;
  CHECK_OK(cudaMemcpy(&value, out + index, sizeof value, cudaMemcpyDeviceToHost));
  CHECK_OK(cudaMemset(out, 0xff, kCount * sizeof(int)));
  CHECK_OK(cudaDeviceSynchronize());
  return value;
}

void pointToPoint() {
  CHECK(MPIX_Query_cuda_support());
  MPI_Sendrecv(in, kCount, MPI_INT, right, 0, out, kCount, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK_EQ(take(kCount - 1), 1000 * left + kCount - 1);

  MPI_Datatype column;
  MPI_Type_vector(16, 1, 100, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Request requests[2];
  MPI_Recv_init(out, 16, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(in + 3, 1, column, left, 0, MPI_COMM_WORLD, &requests[1]);
  for (int round = 1; round < 3; ++round) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK_EQ(take(round), 1000 * right + 3 + 100 * round);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);

  MPI_Win window;
  MPI_Win_create(out, kCount * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(in, 8, MPI_INT, right, 5, 8, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  CHECK_EQ(take(6), 1000 * left + 1);
}

void collectives() {
  const int total = 1000 * ranks * (ranks - 1) / 2, last = ranks - 1;
  MPI_Allreduce(in, out, kCount, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK_EQ(take(1), total + ranks);
  MPI_Allreduce(MPI_IN_PLACE, out, kCount, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK_EQ(take(1), -ranks);
  MPI_Bcast(rank == last ? in : out, kCount, MPI_INT, last, MPI_COMM_WORLD);
  CHECK_EQ(take(2), rank == last ? -1 : 1000 * last + 2);
  MPI_Alltoall(in, 8, MPI_INT, out, 8, MPI_INT, MPI_COMM_WORLD);
  CHECK_EQ(take(8 * last), 1000 * last + 8 * rank);
  MPI_Reduce_scatter_block(in, out, 8, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  CHECK_EQ(take(0), 1000 * last + 8 * rank);
  MPI_Request request;
  MPI_Iallgather(in, 8, MPI_INT, out, 8, MPI_INT, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQ(take(8 * last + 1), 1000 * last + 1);

  // What only the root gives may be anything elsewhere.
  std::vector<int> ones(ranks, 1), offsets(ranks);
  std::iota(offsets.rbegin(), offsets.rend(), 0);
  MPI_Scatterv(in, rank == 0 ? ones.data() : nullptr, rank == 0 ? offsets.data() : nullptr,
               rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, out, 1, MPI_INT, 0, MPI_COMM_WORLD);
  CHECK_EQ(take(0), last - rank);
}

void overNccl() {
  ncclUniqueId id;
  if (rank == ranks - 1) CHECK_OK(ncclGetUniqueId(&id));
  MPI_Bcast(&id, sizeof id, MPI_BYTE, ranks - 1, MPI_COMM_WORLD);
  ncclComm_t comm, part;
  CHECK_OK(ncclCommInitRank(&comm, ranks, id, rank));
  cudaStream_t stream;
  CHECK_OK(cudaStreamCreate(&stream));
  fill<<<kCount / 256, 256, 0, stream>>>(out, rank);
  CHECK_OK(ncclAllReduce(out, out, kCount, ncclInt, ncclMax, comm, stream));
  CHECK_EQ(take(5), ranks + 4);

  CHECK_OK(ncclGroupStart());
  CHECK_OK(ncclSend(in, kCount, ncclInt, right, comm, stream));
  CHECK_OK(ncclRecv(out, kCount, ncclInt, left, comm, stream));
  CHECK_OK(ncclGroupEnd());
  CHECK_EQ(take(7), 1000 * left + 7);

  CHECK_OK(ncclCommSplit(comm, rank % 2, rank, &part, nullptr));
  CHECK_OK(ncclBroadcast(in, out, kCount, ncclInt, 0, part, stream));
  CHECK_EQ(take(7), 1000 * (rank % 2) + 7);
  CHECK_OK(ncclCommDestroy(part));
  CHECK_OK(ncclCommDestroy(comm));
  CHECK_OK(cudaStreamDestroy(stream));
}

void launchBeforeTheWait() {
  MPI_Request request;
  MPI_Irecv(out, kCount, MPI_INT, left, 0, MPI_COMM_WORLD, &request);
  fill<<<1, 256>>>(out, 0);
  MPI_Send(in, kCount, MPI_INT, right, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  CHECK_OK(cudaMalloc(&in, kCount * sizeof(int)));
  CHECK_OK(cudaMalloc(&out, kCount * sizeof(int)));
  fill<<<kCount / 256, 256>>>(in, 1000 * rank);
  CHECK_OK(cudaMemset(out, 0, kCount * sizeof(int)));
  CHECK_OK(cudaDeviceSynchronize());

  const std::string scene = count > 1 ? arguments[1] : "";
  if (scene == "correct") pointToPoint(), collectives(), overNccl();
  if (scene == "early-launch") launchBeforeTheWait();
  if (scene == "overrun") MPI_Bcast(in + 1, kCount, MPI_INT, 0, MPI_COMM_WORLD);
  if (scene == "killed") {
    cudaIpcMemHandle_t handle;
    CHECK_OK(cudaIpcGetMemHandle(&handle, in));
    collectives();
    if (rank == 1) std::raise(SIGKILL);
    collectives();
  }
  CHECK_OK(cudaFree(in));
  CHECK_OK(cudaFree(out));
  MPI_Finalize();
  return finish();
}
