/* A C program that prints what the runtime answers. Its first argument names the question. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFunction(void** binary, const void* stub, const char* deviceFunction, const char* name, ...);

/* Programs written for several CUDA versions define what one of them lacks. */
cudaError_t cudaThreadExit(void) { return cudaErrorTimeout; }

static void show(cudaError_t error) { puts(cudaGetErrorName(error)); }

static void device(void) {
  int count = -1;
  struct cudaDeviceProp properties;
  cudaGetDeviceCount(&count);
  const cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  printf("%d %s\n", count, error == cudaSuccess ? properties.name : cudaGetErrorName(error));
}

static void errors(char** codes) {
  for (; *codes != NULL; ++codes) {
    const cudaError_t returned = cudaStreamQuery((cudaStream_t)atol(*codes));
    printf("%s %s\n", cudaGetErrorName(returned), cudaGetErrorName(cudaGetLastError()));
  }
}

static void olderDriver(void) {
  struct cudaDeviceProp properties;
  float milliseconds = 0;
  int device = 0;
  cudaGetDeviceProperties(&properties, 0);
  cudaEventElapsedTime(&milliseconds, NULL, NULL);
  printf("%d %zu %u %.1f\n", properties.maxGridSize[2], properties.totalConstMem, properties.gpuPciDeviceID,
         milliseconds);
  show(cudaStreamGetDevice(NULL, &device));
}

static void launches(void) {
  static struct {
    int magic, version;
    const char* images;
  } used = {0x466243b1, 1, "used"}, unused = {0x466243b1, 1, "unused"};
  static char stubs[3];
  __cudaRegisterFunction(__cudaRegisterFatBinary(&unused), &stubs[0], "idle", "idle");
  __cudaRegisterFunction(__cudaRegisterFatBinary(&used), &stubs[1], "work", "work");
  const dim3 grid = {2, 1, 1}, block = {32, 1, 1};
  show(cudaLaunchKernel(&stubs[1], grid, block, NULL, 0, NULL));
  show(cudaLaunchKernel(&stubs[1], grid, block, NULL, 0, NULL));
  show(cudaLaunchKernel(&stubs[2], grid, block, NULL, 0, NULL));
}

int main(int count, char** words) {
  if (strcmp(words[1], "device") == 0) device();
  if (strcmp(words[1], "errors") == 0) errors(words + 2);
  if (strcmp(words[1], "older-driver") == 0) olderDriver();
  if (strcmp(words[1], "launches") == 0) launches();
  if (strcmp(words[1], "unsupported") == 0) show(cudaGraphicsMapResources(0, NULL, NULL));
  if (strcmp(words[1], "own-function") == 0) show(cudaThreadExit());
  return 0;
}
