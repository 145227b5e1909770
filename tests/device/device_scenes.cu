// Plays the scene that its argument names, for test_device.py, and prints what came of it.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

__global__ void store(int* place, int value) { *place = value; }

__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

// It polls at one place for longer than a deadlock takes to be found, but its clock moves.
__global__ void spinFor(volatile int* flag, long long cycles) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < cycles) continue;
}

__global__ void greet() { printf("%d.%d ", blockIdx.x, threadIdx.x); }

int* zeroedWord() {
  int* word = nullptr;
  cudaMalloc(&word, sizeof *word);
  cudaMemset(word, 0, sizeof *word);
  return word;
}

void show(cudaError_t error) { printf("%s\n", cudaGetErrorName(error)); }

void showWord(const int* word) {
  int value = -1;
  cudaMemcpy(&value, word, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}

void storeOnce() {
  int* word = zeroedWord();
  store<<<1, 1>>>(word, 42);
  showWord(word);
}

void tryManyBlockSizes() {
  int* word = zeroedWord();
  for (int threads = 1; threads <= 20; ++threads) store<<<1, threads>>>(word, threads);
  showWord(word);
}

void printFromBlocks() {
  greet<<<40, 2>>>();
  cudaDeviceSynchronize();
}

void dereferenceOnHost() { printf("%d\n", *zeroedWord()); }

void dereferenceWithOwnHandler() {
  std::signal(SIGSEGV, [](int) { _exit(7); });
  dereferenceOnHost();
}

void deadlock() {
  spin<<<3, 1>>>(zeroedWord());
  show(cudaDeviceSynchronize());
}

void pollPatiently() {
  spinFor<<<1, 1>>>(zeroedWord(), 4'500'000'000);
  show(cudaDeviceSynchronize());
}

void interrupt() {
  std::signal(SIGALRM, [](int) { kill(getpid(), SIGINT); });
  std::signal(SIGINT, SIG_DFL);
  spinFor<<<4, 32>>>(zeroedWord(), 1LL << 60);
  ualarm(100'000, 0);
  cudaDeviceSynchronize();
}

void leaveWhileRunning() { spin<<<4, 32>>>(zeroedWord()); }

void useInForkedChild() {
  storeOnce();
  fflush(stdout);
  if (fork() == 0) {
    show(cudaDeviceSynchronize());
    exit(0);
  }
  wait(nullptr);
  storeOnce();
}

void allocateAllThereIs() {
  void* block = nullptr;
  void* last = nullptr;
  cudaError_t error = cudaSuccess;
  while ((error = cudaMallocManaged(&block, size_t{1} << 30)) == cudaSuccess) last = block;
  show(error);
  cudaFree(last);
  storeOnce();
}

void touchAPeer() {
  int* word = zeroedWord();
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
  store<<<1, 1>>>(word, 5);
  show(cudaDeviceSynchronize());
  cudaDeviceDisablePeerAccess(0);
  store<<<1, 1>>>(word, 6);
  show(cudaDeviceSynchronize());
  cudaSetDevice(0);
  showWord(word);
}

void shareWithAChild() {
  int channel[2];
  cudaIpcMemHandle_t handle;
  if (pipe(channel) != 0) return;
  if (fork() == 0) {
    void* word = nullptr;
    if (read(channel[0], &handle, sizeof handle) != sizeof handle) exit(1);
    cudaIpcOpenMemHandle(&word, handle, cudaIpcMemLazyEnablePeerAccess);
    store<<<1, 1>>>(static_cast<int*>(word), 17);
    cudaDeviceSynchronize();
    show(cudaIpcCloseMemHandle(word));
    exit(0);
  }
  zeroedWord();
  int* word = zeroedWord();
  cudaIpcGetMemHandle(&handle, word);
  if (write(channel[1], &handle, sizeof handle) == sizeof handle) wait(nullptr);
  showWord(word);
}

int main(int, char** arguments) {
  const std::map<std::string, void (*)()> scenes = {
      {"store", storeOnce},
      {"sizes", tryManyBlockSizes},
      {"print", printFromBlocks},
      {"dereference", dereferenceOnHost},
      {"handler", dereferenceWithOwnHandler},
      {"deadlock", deadlock},
      {"patience", pollPatiently},
      {"interrupt", interrupt},
      {"leave", leaveWhileRunning},
      {"fork", useInForkedChild},
      {"exhaust", allocateAllThereIs},
      {"peer", touchAPeer},
      {"ipc", shareWithAChild},
  };
  scenes.at(arguments[1])();
}
