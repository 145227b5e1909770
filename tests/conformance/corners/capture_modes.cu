// Calls during a capture in the global and the relaxed mode: their error, that of the capture's end, and its nodes
#include <functional>
#include <thread>

#include "probe.h"

__global__ void nothing() {}
void onHost(void*) {}
cudaStream_t s, other;

/// `prepare` runs before each capture.
void during(const char* text, const std::function<void()>& prepare, const std::function<cudaError_t()>& call) {
  std::printf("%.80s ->", text);
  for (const auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed}) {
    prepare();
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(s, mode);
    cudaGraph_t graph = nullptr;
    const cudaError_t error = call(), end = cudaStreamEndCapture(s, &graph);
    size_t nodes = 0;
    if (graph != nullptr) cudaGraphGetNodes(graph, nullptr, &nodes);
    std::printf(" %d/%d/%zu", error, end, nodes);
    cudaGetLastError();
  }
  std::printf("\n");
}

#define AFTER(preparation, ...) during(#__VA_ARGS__, [&] { preparation; }, [&] { return __VA_ARGS__; })
#define DURING(...) AFTER((void)0, __VA_ARGS__)

cudaError_t queryInAnotherThread() {
  cudaError_t error;
  std::thread([&] { error = cudaStreamQuery(other); }).join();
  return error;
}

int main() {
  int *d = device<int>(1024), *m = managed<int>(1024), *pinned, number;
  alignas(4096) static char page[4096];
  void* p = nullptr;
  size_t size;
  unsigned flags;
  unsigned long long id;
  cudaMallocHost(&pinned, 64);
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEvent_t done, fresh;
  cudaEventCreate(&done);
  cudaEventCreate(&fresh);
  cudaEventRecord(done, other);
  cudaGraph_t graph, clone;
  cudaGraphExec_t executable, second;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  nothing<<<1, 1, 0, s>>>();
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&executable, graph);
  const cudaMemLocation here = {cudaMemLocationTypeDevice, 0};
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  cudaMemPool_t pool, made;
  cudaDeviceGetDefaultMemPool(&pool, 0);

  DURING(cudaEventQuery(done));
  DURING(cudaEventQuery(fresh));
  DURING(cudaEventSynchronize(done));
  DURING(cudaEventRecord(done, other));
  DURING(cudaStreamWaitEvent(s, fresh));
  DURING(cudaStreamWaitEvent(other, done));
  DURING(cudaStreamQuery(other));
  DURING(queryInAnotherThread());
  DURING(cudaStreamSynchronize(other));
  DURING(cudaStreamSynchronize(nullptr));
  DURING(cudaDeviceSynchronize());

  DURING(cudaMalloc(&p, 64));
  DURING(cudaMalloc(&p, 0));
  DURING(cudaMallocHost(&p, 64));
  DURING(cudaMallocManaged(&p, 64));
  DURING(cudaMallocArray(&array, &floats, 8, 8));
  DURING(cudaMallocAsync(&p, 64, other));
  DURING(cudaFree(nullptr));
  DURING(cudaFreeHost(nullptr));
  DURING(cudaFreeAsync(nullptr, other));
  AFTER(cudaMalloc(&p, 64), cudaFree(p));
  AFTER(cudaMallocHost(&p, 64), cudaFreeHost(p));
  AFTER(cudaMallocArray(&array, &floats, 8, 8), cudaFreeArray(array));
  AFTER(cudaMallocAsync(&p, 64, other), cudaFree(p));
  AFTER(cudaMallocAsync(&p, 64, other), cudaFreeAsync(p, other));
  DURING(cudaHostRegister(page, sizeof page, 0));
  DURING(cudaHostUnregister(page));
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = here;
  DURING(cudaMemPoolCreate(&made, &properties));
  AFTER(cudaMemPoolCreate(&made, &properties), cudaMemPoolDestroy(made));
  DURING(cudaMemPoolTrimTo(pool, 0));
  DURING(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &id));
  DURING(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &id));

  DURING(cudaMemAdvise(m, 4096, cudaMemAdviseSetReadMostly, here));
  DURING(cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, m, 4096));
  DURING(cudaMemPrefetchAsync(m, 4096, here, 0, s));
  DURING(cudaMemPrefetchAsync(m, 4096, here, 0, other));
  DURING(cudaStreamAttachMemAsync(other, m, 0, 0x01));
  DURING(cudaMemcpyPeerAsync(d, 0, d + 8, 0, 4, s));
  DURING(cudaMemcpyPeerAsync(d, 0, d + 8, 0, 4, other));
  DURING(cudaMemcpyPeer(d, 0, d + 8, 0, 4));
  DURING(cudaMemcpyAsync(&number, d, 4, cudaMemcpyDeviceToHost, other));
  DURING(cudaMemcpyAsync(&number, d, 4, cudaMemcpyDeviceToHost, s));
  DURING(cudaMemcpyAsync(d, nullptr, 4, cudaMemcpyHostToDevice, s));
  DURING(cudaMemsetAsync(d, 0, 0, s));
  DURING(cudaMemset3DAsync({d, 64, 64, 4}, 0, {32, 2, 2}, s));
  void* to[] = {d};
  const void* from[] = {pinned};
  size_t sizes[] = {4}, firsts[] = {0};
  cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
  DURING(cudaMemcpyBatchAsync(to, from, sizes, 1, &attributes, firsts, 1, s));
  DURING(cudaLaunchKernel(nothing, 1, 2000, nullptr, 0, s));
  DURING(cudaLaunchCooperativeKernel(nothing, 1, 1, nullptr, 0, s));
  DURING(cudaLaunchHostFunc(s, onHost, nullptr));

  cudaGraphExecUpdateResultInfo info;
  DURING(cudaGraphInstantiate(&second, graph));
  DURING(cudaGraphExecUpdate(executable, graph, &info));
  DURING(cudaGraphUpload(executable, other));
  DURING(cudaGraphClone(&clone, graph));
  AFTER(cudaGraphClone(&clone, graph), cudaGraphDestroy(clone));
  AFTER(cudaGraphInstantiate(&second, graph), cudaGraphExecDestroy(second));
  DURING(cudaDeviceGraphMemTrim(0));

  cudaStreamAttrValue value = {};
  DURING(cudaStreamGetFlags(s, &flags));
  DURING(cudaStreamGetFlags(other, &flags));
  DURING(cudaStreamGetId(s, &id));
  DURING(cudaStreamGetId(other, &id));
  DURING(cudaStreamGetDevice(s, &number));
  DURING(cudaStreamGetAttribute(s, cudaStreamAttributePriority, &value));
  DURING(cudaStreamSetAttribute(s, cudaStreamAttributePriority, &value));
  DURING(cudaStreamCopyAttributes(other, s));
  DURING(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  DURING(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  DURING(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  DURING(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  DURING(cudaCtxResetPersistingL2Cache());
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {d, floats, 64};
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaIpcMemHandle_t ipc;
  DURING(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  AFTER(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), cudaDestroyTextureObject(texture));
  DURING(cudaIpcGetMemHandle(&ipc, d));
}
