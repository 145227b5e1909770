// Scenes that need several devices or processes, or that a GPU's driver would not survive. The argument picks one.
// link: -lcuda
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "../../programs/driver_check.h"

void peers() {
  const CUfunction add = startDriver();
  CUcontext first, second;
  CHECK_OK(cuCtxGetCurrent(&first));
  CHECK_OK(cuCtxCreate(&second, nullptr, 0, 1));
  const CUdeviceptr remote = zeroedWords();
  const CUstream remoteStream = newStream();
  CHECK_OK(cuCtxSetCurrent(first));
  const CUdeviceptr local = zeroedWords();
  CHECK_FAILS(INVALID_HANDLE, launchAdd(add, remote, 1, remoteStream));
  CHECK_FAILS(INVALID_HANDLE, cuEventRecord(newEvent(), remoteStream));

  CHECK_OK(cuCtxEnablePeerAccess(second, 0));
  CHECK_FAILS(PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess(second, 0));
  const CUevent added = newEvent();
  CHECK_OK(launchAdd(add, remote, 6));
  CHECK_OK(cuEventRecord(added, nullptr));
  CHECK_OK(cuStreamWaitEvent(remoteStream, added, 0));
  CHECK_OK(cuMemcpyPeerAsync(local, first, remote, second, 16, remoteStream));
  CHECK_OK(cuStreamSynchronize(remoteStream));
  CHECK_EQ(wordAt(local), 6);

  CHECK_OK(cuCtxDisablePeerAccess(second));
  CHECK_FAILS(PEER_ACCESS_NOT_ENABLED, cuCtxDisablePeerAccess(second));
  CHECK_OK(launchAdd(add, remote, 1));
  CHECK_FAILS(ILLEGAL_ADDRESS, cuCtxSynchronize());
  CHECK_OK(cuStreamSynchronize(remoteStream));
}

struct Exported {
  CUipcMemHandle memory;
  CUipcEventHandle event;
};

void importAndAdd(int pipe) {
  Exported exported;
  CUdeviceptr words;
  CUevent filled;
  CHECK_EQ(read(pipe, &exported, sizeof exported), sizeof exported);
  const CUfunction add = startDriver();
  CHECK_OK(cuIpcOpenMemHandle(&words, exported.memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  CHECK_OK(cuIpcOpenEventHandle(&filled, exported.event));
  CHECK_OK(cuStreamWaitEvent(nullptr, filled, 0));
  CHECK_OK(launchAdd(add, words, 2));
  CHECK_OK(cuIpcCloseMemHandle(words));
}

void processes() {
  int ends[2];
  CHECK_OK(pipe(ends));
  if (fork() == 0) return importAndAdd(ends[0]);
  startDriver();
  Exported exported;
  const CUdeviceptr words = zeroedWords();
  const CUevent filled = newEvent(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
  CHECK_OK(cuIpcGetMemHandle(&exported.memory, words));
  CHECK_OK(cuIpcGetEventHandle(&exported.event, filled));
  CHECK_OK(cuLaunchHostFunc(nullptr, [](void*) { usleep(100'000); }, nullptr));  // Gives the child time to be early.
  CHECK_OK(cuMemsetD32(words, 40, 4));
  CHECK_OK(cuEventRecord(filled, nullptr));
  CHECK_EQ(write(ends[1], &exported, sizeof exported), sizeof exported);
  int status = -1;
  wait(&status);
  CHECK_EQ(status, 0);
  CHECK_EQ(wordAt(words), 42);
}

void badHandles() {
  const CUfunction add = startDriver();
  const CUstream stale = newStream();
  CHECK_OK(cuStreamDestroy(stale));
  const CUstream successor = newStream();
  CHECK_FAILS(INVALID_HANDLE, cuStreamQuery(stale));
  CHECK_FAILS(INVALID_HANDLE, cuStreamDestroy(stale));
  CHECK_FAILS(INVALID_HANDLE, cuEventQuery(reinterpret_cast<CUevent>(successor)));
  CHECK_FAILS(INVALID_HANDLE, cuModuleUnload(reinterpret_cast<CUmodule>(0xdeadbeef)));
  CHECK_FAILS(INVALID_CONTEXT, cuCtxSetCurrent(reinterpret_cast<CUcontext>(&failures)));
  CHECK_FAILS(INVALID_VALUE, cuGraphDestroy(nullptr));
  CHECK_OK(cuDevicePrimaryCtxReset(0));
  startDriver();
  CHECK_FAILS(INVALID_HANDLE, cuStreamQuery(successor));
  CHECK_FAILS(INVALID_HANDLE, launchAdd(add, zeroedWords(), 1));
}

int main(int, char** arguments) {
  const std::string scene = arguments[1];
  if (scene == "peers") {
    peers();
  } else if (scene == "processes") {
    processes();
  } else {
    badHandles();
  }
  return failures != 0;
}
