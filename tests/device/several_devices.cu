// Scenes with three virtual GPUs, for test_several_devices.py. The argument names one.
// link: -lnccl
#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>
#include <vector>

#include "../programs/check.h"

constexpr int kDevices = 3, kCount = 96;

__global__ void fill(int* values, int first) { values[threadIdx.x] = first + threadIdx.x; }

__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }

int* numbersOn(int device, int first) {
  int* values = nullptr;
  CHECK_OK(cudaSetDevice(device));
  CHECK_OK(cudaMalloc(&values, kDevices * kCount * sizeof(int)));
  fill<<<1, kDevices * kCount>>>(values, first);
  return values;
}

template <class T>
T read(const T* address) {
  T value{};
  CHECK_OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault));
  return value;
}

__device__ int variable = 7;

void separateDevices() {
  int* second = numbersOn(1, 100);
  int* first = numbersOn(0, 0);
  cudaPointerAttributes attributes;
  CHECK_OK(cudaPointerGetAttributes(&attributes, second));
  CHECK_EQ(attributes.device, 1);
  CHECK_EQ(cudaSetDevice(kDevices), cudaErrorInvalidDevice);
  cudaGetLastError();

  int value = 8;
  cudaStream_t stream;
  CHECK_OK(cudaStreamCreate(&stream));
  CHECK_OK(cudaMemcpyToSymbol(variable, &value, sizeof value));
  CHECK_OK(cudaSetDevice(1));
  CHECK_OK(cudaMemcpyFromSymbol(&value, variable, sizeof value));
  CHECK_EQ(value, 7);
  fill<<<1, 1, 0, stream>>>(second, 0);
  CHECK_EQ(cudaGetLastError(), cudaErrorInvalidResourceHandle);

  // A copy needs no peer access, and an event orders the streams of two devices.
  cudaEvent_t filled;
  CHECK_OK(cudaEventCreate(&filled));
  fill<<<1, kCount>>>(second, 500);
  CHECK_OK(cudaEventRecord(filled));
  CHECK_OK(cudaSetDevice(0));
  CHECK_OK(cudaStreamWaitEvent(stream, filled));
  CHECK_OK(cudaMemcpyPeerAsync(first, 0, second, 1, kCount * sizeof(int), stream));
  CHECK_EQ(read(first + 5), 505);

  CHECK_OK(cudaDeviceReset());
  CHECK_OK(cudaSetDevice(1));
  CHECK_EQ(read(second + 5), 505);
}

void peerAccess() {
  int* second = numbersOn(1, 100);
  CHECK_OK(cudaDeviceSynchronize());
  int* first = numbersOn(0, 0);
  CHECK_EQ(cudaDeviceDisablePeerAccess(1), cudaErrorPeerAccessNotEnabled);
  CHECK_OK(cudaDeviceEnablePeerAccess(1, 0));
  CHECK_EQ(cudaDeviceEnablePeerAccess(1, 0), cudaErrorPeerAccessAlreadyEnabled);
  copy<<<1, kCount>>>(first, second);
  CHECK_EQ(read(first + 5), 105);

  // Access goes one way, and the fault is that device's alone.
  CHECK_OK(cudaSetDevice(1));
  copy<<<1, kCount>>>(second, first);
  CHECK_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  CHECK_OK(cudaSetDevice(0));
  CHECK_EQ(read(first + 6), 106);
}

/// The child changes the parent's memory, and tells of it with an event. It is forked before CUDA starts.
void sharedBetweenProcesses() {
  struct {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
  } handles;
  int down[2], up[2];
  CHECK(pipe(down) == 0 && pipe(up) == 0);
  cudaEvent_t event;
  char signal = 0;
  if (fork() == 0) {
    int* values = nullptr;
    CHECK_EQ(::read(down[0], &handles, sizeof handles), sizeof handles);
    CHECK_OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&values), handles.memory, cudaIpcMemLazyEnablePeerAccess));
    CHECK_OK(cudaIpcOpenEventHandle(&event, handles.event));
    fill<<<1, kCount>>>(values, read(values + 1) * 10);
    CHECK_OK(cudaEventRecord(event));
    CHECK_EQ(write(up[1], &signal, 1), 1);
    CHECK_OK(cudaIpcCloseMemHandle(values));
    std::exit(finish());
  }
  int* values = numbersOn(1, 40);
  CHECK_OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  CHECK_OK(cudaIpcGetMemHandle(&handles.memory, values));
  CHECK_OK(cudaIpcGetEventHandle(&handles.event, event));
  CHECK_EQ(write(down[1], &handles, sizeof handles), sizeof handles);
  close(up[1]);
  CHECK_EQ(::read(up[0], &signal, 1), 1);
  CHECK_OK(cudaEventSynchronize(event));
  CHECK_EQ(read(values + 5), 415);
  int status = -1;
  CHECK(wait(&status) > 0 && status == 0);
}

/// Rank r starts with 1000 r, 1000 r + 1, ...
void collectivesInGroups() {
  ncclComm_t comms[kDevices];
  CHECK_OK(ncclCommInitAll(comms, kDevices, nullptr));
  int *in[kDevices], *out[kDevices];
  for (int rank = 0; rank < kDevices; ++rank) in[rank] = numbersOn(rank, 1000 * rank), out[rank] = numbersOn(rank, 0);
  const auto all = [&](auto call) {
    CHECK_OK(ncclGroupStart());
    for (int rank = 0; rank < kDevices; ++rank) CHECK_OK(call(rank, in[rank], out[rank], comms[rank]));
    return ncclGroupEnd();
  };
#define ALL(...) all([&](int rank, int* in, int* out, ncclComm_t comm) { return __VA_ARGS__; })
  for (const auto [op, expected] :
       {std::pair(ncclSum, 3003), {ncclProd, 2003001}, {ncclMax, 2001}, {ncclMin, 1}, {ncclAvg, 1001}}) {
    const ncclRedOp_t which = op;
    CHECK_OK(ALL(ncclAllReduce(in, out, kCount, ncclInt, which, comm, nullptr)));
    for (const int* result : out) CHECK_EQ(read(result + 1), expected);
  }
  CHECK_OK(ALL(ncclReduce(in, rank == 2 ? out : nullptr, kCount, ncclInt, ncclSum, 2, comm, nullptr)));
  CHECK_EQ(read(out[2] + 2), 3006);
  CHECK_OK(ALL(ncclReduceScatter(in, out, kCount, ncclInt, ncclMax, comm, nullptr)));
  CHECK_EQ(read(out[1]), 2000 + kCount);
  CHECK_OK(ALL(ncclAllGather(in, out, kCount, ncclInt, comm, nullptr)));
  CHECK_EQ(read(out[0] + 2 * kCount + 3), 2003);
  CHECK_OK(ALL(ncclAlltoAll(in, out, kCount, ncclInt, comm, nullptr)));
  CHECK_EQ(read(out[1] + 2 * kCount), 2000 + kCount);
  CHECK_OK(ALL(ncclBroadcast(in, out, kCount, ncclInt, 1, comm, nullptr)));
  CHECK_EQ(read(out[2] + 4), 1004);
  CHECK_OK(ALL(ncclScatter(in, out, kCount, ncclInt, 2, comm, nullptr)));
  CHECK_EQ(read(out[1]), 2000 + kCount);
  CHECK_OK(ALL(ncclGather(in, out, kCount, ncclInt, 0, comm, nullptr)));
  CHECK_EQ(read(out[0] + kCount + 9), 1009);
  CHECK_OK(ALL(ncclRecv(out, kCount, ncclInt, (rank + 2) % kDevices, comm, nullptr),
               ncclSend(in, kCount, ncclInt, (rank + 1) % kDevices, comm, nullptr)));
  CHECK_EQ(read(out[0]), 2000);

  for (int rank = 0; rank < kDevices; ++rank) {
    const __half value = 0.5F + rank;
    CHECK_OK(cudaMemcpy(out[rank], &value, sizeof value, cudaMemcpyDefault));
  }
  CHECK_OK(ALL(ncclAllReduce(out, out, 1, ncclHalf, ncclSum, comm, nullptr)));
  CHECK_EQ(static_cast<float>(read(reinterpret_cast<__half*>(out[1]))), 4.5);

  CHECK_EQ(ALL(ncclAllGather(in, out, rank + 1, ncclInt, comm, nullptr)), ncclInvalidUsage);
  CHECK_EQ(ncclAllGather(in[0], out[0], kCount + 1, ncclInt, comms[0], nullptr), ncclInvalidArgument);
  CHECK_EQ(ncclBcast(in[0], 1, ncclInt, kDevices, comms[0], nullptr), ncclInvalidArgument);
  CHECK_EQ(ncclGroupEnd(), ncclInvalidUsage);
  for (ncclComm_t comm : comms) CHECK_OK(ncclCommDestroy(comm));
}

void collectivesOnThreads() {
  ncclUniqueId id;
  CHECK_OK(ncclGetUniqueId(&id));
  std::vector<std::thread> threads;
  for (int rank = 0; rank < kDevices; ++rank) {
    threads.emplace_back([=] {
      int* values = numbersOn(rank, 1000 * rank);
      ncclComm_t comm, part;
      CHECK_OK(ncclCommInitRank(&comm, kDevices, id, rank));
      CHECK_OK(ncclCommSplit(comm, rank % 2, -rank, &part, nullptr));
      int rankInPart = -1;
      CHECK_OK(ncclCommUserRank(part, &rankInPart));
      CHECK_EQ(rankInPart, rank == 0);
      CHECK_OK(ncclAllReduce(values, values, kCount, ncclInt, ncclSum, part, nullptr));
      CHECK_EQ(read(values + 1), rank == 1 ? 1001 : 2002);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

int main(int count, char** arguments) {
  const std::pair<std::string, void (*)()> scenes[] = {{"separate", separateDevices},
                                                       {"peers", peerAccess},
                                                       {"processes", sharedBetweenProcesses},
                                                       {"groups", collectivesInGroups},
                                                       {"threads", collectivesOnThreads}};
  for (const auto& [name, scene] : scenes) {
    if (count != 2 || name != arguments[1]) continue;
    scene();
    return finish();
  }
  return 2;
}
