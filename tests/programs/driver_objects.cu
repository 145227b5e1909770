// Contexts, modules, libraries, the linker, streams and events, through the driver API.
// link: -lcuda
#include <cstring>
#include <string>
#include <thread>

#include "driver_check.h"

void beforeAnyContext() {
  int count = 0;
  CUdeviceptr address = 0;
  const char* text = nullptr;
  CHECK_FAILS(NOT_INITIALIZED, cuDeviceGetCount(&count));
  CHECK_OK(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
  CHECK(std::string(text) == "CUDA_ERROR_INVALID_PTX");
  CHECK_FAILS(INVALID_VALUE, cuGetErrorString(static_cast<CUresult>(1000), &text));
  CHECK_FAILS(INVALID_VALUE, cuInit(1));
  CHECK_OK(cuInit(0));
  CHECK_FAILS(INVALID_CONTEXT, cuMemAlloc(&address, 4));
  CHECK_FAILS(INVALID_CONTEXT, cuStreamSynchronize(nullptr));
  CHECK_FAILS(INVALID_DEVICE, cuDeviceGet(&count, 99));

  char bus[32];
  CUdevice device = -1;
  CHECK_OK(cuDeviceGetPCIBusId(bus, sizeof bus, 0));
  CHECK_OK(cuDeviceGetByPCIBusId(&device, bus));
  CHECK_EQ(device, 0);
}

void aLibraryLoadsInEachContext() {
  CUlibrary library;
  CUkernel kernel;
  size_t offset = 0, bytes = 0;
  CHECK_OK(cuLibraryLoadData(&library, kAddPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CHECK_FAILS(NOT_FOUND, cuLibraryGetKernel(&kernel, library, "subtract"));
  CHECK_OK(cuLibraryGetKernel(&kernel, library, "add"));

  for (int round = 0; round < 2; ++round) {
    CUcontext context;
    CUdeviceptr counter;
    CHECK_OK(cuCtxCreate(&context, nullptr, 0, 0));
    CHECK_OK(cuKernelGetParamInfo(kernel, 1, &offset, &bytes));
    CHECK(offset == 8 && bytes == 4);
    CHECK_OK(cuLibraryGetGlobal(&counter, nullptr, library, "counter"));
    CHECK_EQ(wordAt(counter), 41);
    CHECK_OK(cuMemsetD32(counter, 0, 1));
    const CUdeviceptr words = zeroedWords();
    CHECK_OK(launchAdd(reinterpret_cast<CUfunction>(kernel), words, 5));
    CHECK_EQ(wordAt(words), 5);
    CHECK_OK(cuCtxDestroy(context));
  }
  CHECK_OK(cuLibraryUnload(library));
}

void eachThreadHasAStackOfContexts() {
  CUcontext first, second, current;
  CHECK_OK(cuCtxCreate(&first, nullptr, 0, 0));
  CHECK_OK(cuCtxCreate(&second, nullptr, 0, 0));
  std::thread([] {
    CUcontext own;
    CHECK_OK(cuCtxGetCurrent(&own));
    CHECK(own == nullptr);
  }).join();
  CHECK_OK(cuCtxPopCurrent(&current));
  CHECK(current == second);
  CHECK_OK(cuCtxDestroy(second));
  CHECK_OK(cuCtxGetCurrent(&current));
  CHECK(current == first);
  CHECK_OK(cuCtxDestroy(first));
  CHECK_FAILS(INVALID_CONTEXT, cuCtxPopCurrent(&current));
}

void aResetEndsAFault() {
  int isActive = 1;
  unsigned flags = 0;
  CUdeviceptr address = 0;
  CHECK_OK(launchAdd(startDriver(), 0, 1));
  CHECK_FAILS(ILLEGAL_ADDRESS, cuCtxSynchronize());
  CHECK_FAILS(ILLEGAL_ADDRESS, cuMemAlloc(&address, 4));
  CHECK_OK(cuDevicePrimaryCtxReset(0));
  CHECK_OK(cuDevicePrimaryCtxGetState(0, &flags, &isActive));
  CHECK_EQ(isActive, 0);
  CHECK_FAILS(CONTEXT_IS_DESTROYED, cuMemAlloc(&address, 4));
}

void badModulesSayWhy() {
  CUmodule module;
  char log[512] = "";
  CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CHECK_FAILS(INVALID_PTX, cuModuleLoadDataEx(&module, ".version 7.0\n.target sm_70\n.entry {", 2, names, values));
  CHECK(std::strlen(log) > 0);
  CHECK_FAILS(FILE_NOT_FOUND, cuModuleLoad(&module, "no/such/file.ptx"));
}

void theLinkerJoinsModules() {
  const std::string head = ".version 7.0\n.target sm_70\n.address_size 64\n";
  std::string parts[] = {head + R"(.extern .func (.param .b32 r) seven();
    .visible .entry store(.param .u64 to) { .reg .b32 v; .reg .b64 p;
      { .param .b32 r; call (r), seven, (); ld.param.b32 v, [r]; } ld.param.u64 p, [to]; st.u32 [p], v; ret; })",
                         head + ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }"};
  CUlinkState state;
  CUmodule module;
  CUfunction store;
  void* image = nullptr;
  size_t bytes = 0;
  CHECK_OK(cuLinkCreate(0, nullptr, nullptr, &state));
  for (std::string& part : parts) {
    CHECK_OK(cuLinkAddData(state, CU_JIT_INPUT_PTX, part.data(), part.size() + 1, "part", 0, nullptr, nullptr));
  }
  CHECK_OK(cuLinkComplete(state, &image, &bytes));
  CHECK_OK(cuModuleLoadData(&module, image));
  CHECK_OK(cuLinkDestroy(state));
  CHECK_OK(cuModuleGetFunction(&store, module, "store"));
  CUdeviceptr word = zeroedWords();
  void* arguments[] = {&word};
  CHECK_OK(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK_EQ(wordAt(word), 7);
  CHECK_OK(cuModuleUnload(module));
}

void launchesAreChecked(CUfunction add) {
  CUdeviceptr words = zeroedWords();
  int amount = 3, blocks = 0, threads = 0;
  void* arguments[] = {&words, &amount};
  CHECK_FAILS(INVALID_HANDLE, cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK_FAILS(INVALID_VALUE, cuLaunchKernel(add, 1, 1, 1, 2048, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK_FAILS(INVALID_VALUE, cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  CHECK_FAILS(INVALID_VALUE, cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 60000, nullptr, arguments, nullptr));
  CHECK_OK(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  const CUlaunchConfig config = {1, 1, 1, 4, 1, 1, 60000};
  CHECK_OK(cuLaunchKernelEx(&config, add, arguments, nullptr));
  CHECK_OK(cuFuncSetBlockShape(add, 4, 1, 1));
  CHECK_OK(cuParamSetv(add, 0, &words, sizeof words));
  CHECK_OK(cuParamSeti(add, 8, 10));
  CHECK_OK(cuParamSetSize(add, 12));
  CHECK_OK(cuLaunchGrid(add, 1, 1));
  CHECK_EQ(wordAt(words + 12), 13);
  CHECK_OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, add, nullptr, 0, 0));
  CHECK(blocks == 264 && threads == 1024);
}

void streamsWaitForWords(CUfunction add) {
  const CUdeviceptr words = zeroedWords(), flag = zeroedWords();
  CUstream waiter = newStream(CU_STREAM_NON_BLOCKING), writer = newStream(CU_STREAM_NON_BLOCKING);
  CUevent done = newEvent(CU_EVENT_DISABLE_TIMING);
  float milliseconds = 0;
  CHECK_OK(cuStreamWaitValue32(waiter, flag, 2, CU_STREAM_WAIT_VALUE_GEQ));
  CHECK_OK(launchAdd(add, words, 1, waiter));
  CHECK_OK(cuEventRecord(done, waiter));
  CHECK_FAILS(NOT_READY, cuEventQuery(done));
  CHECK_OK(cuStreamWriteValue32(writer, flag, 3, 0));
  CHECK_OK(cuEventSynchronize(done));
  CHECK_EQ(wordAt(words), 1);
  CHECK_FAILS(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, done, done));
  CHECK_FAILS(INVALID_VALUE, cuStreamWriteValue32(writer, flag + 1, 3, 0));
}

void aCallbackMustNotCallTheDriver() {
  CUresult inside = CUDA_SUCCESS;
  const auto allocate = [](void* result) {
    CUdeviceptr address;
    *static_cast<CUresult*>(result) = cuMemAlloc(&address, 4);
  };
  CHECK_OK(cuLaunchHostFunc(nullptr, allocate, &inside));
  CHECK_OK(cuCtxSynchronize());
  CHECK_FAILS(NOT_PERMITTED, inside);
}

void threadsShareAContext(CUfunction add) {
  CUcontext context;
  CHECK_OK(cuCtxGetCurrent(&context));
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([=] {
      CHECK_OK(cuCtxSetCurrent(context));
      const CUdeviceptr words = zeroedWords();
      for (int round = 0; round < 50; ++round) {
        CUevent event = newEvent();
        CHECK_OK(launchAdd(add, words, 2, CU_STREAM_PER_THREAD));
        CHECK_OK(cuEventRecord(event, CU_STREAM_PER_THREAD));
        CHECK_OK(cuEventDestroy(event));
      }
      CHECK_EQ(wordAt(words), 100);
      CHECK_OK(cuMemFree(words));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

int main() {
  beforeAnyContext();
  aLibraryLoadsInEachContext();
  eachThreadHasAStackOfContexts();
  CUfunction add = startDriver();
  badModulesSayWhy();
  theLinkerJoinsModules();
  launchesAreChecked(add);
  streamsWaitForWords(add);
  aCallbackMustNotCallTheDriver();
  threadsShareAContext(add);
  aResetEndsAFault();
  return failures != 0;
}
