"""The runtime in processes that are not one plain program on one device."""

from harness import ROOT, Heddle

PLUGIN = """
__global__ void square(int* value) { *value *= *value; }
extern "C" int squareOnDevice(int* value) {
  square<<<1, 1>>>(value);
  return cudaDeviceSynchronize();
}
"""

LOADER = """
#include <dlfcn.h>
#include "check.h"
int main() {
  for (int round = 2; round < 5; ++round) {
    void* plugin = dlopen("./plugin.so", RTLD_NOW);
    {
      Managed<int> value = {round};
      CHECK_OK(((int (*)(int*))dlsym(plugin, "squareOnDevice"))(value));
      CHECK_EQ(value[0], round * round);
    }
    CHECK_OK(dlclose(plugin));
    CHECK_OK(cudaDeviceReset());
  }
  return finish();
}
"""

TWO_DEVICES = """
#include <thread>
#include "check.h"
__device__ int own = 5;
__global__ void take(const int* from) { own += *from; }
int device() {
  int current = -1;
  CHECK_OK(cudaGetDevice(&current));
  return current;
}
int main() {
  int *first, *second, value = 7;
  CHECK_OK(cudaMalloc(&first, 4));
  CHECK_OK(cudaMemcpy(first, &value, 4, cudaMemcpyDefault));
  CHECK_OK(cudaSetDevice(1));
  std::thread([] { CHECK_EQ(device(), 0); }).join();
  CHECK_EQ(device(), 1);
  CHECK_OK(cudaMalloc(&second, 4));
  cudaPointerAttributes attributes;
  CHECK_OK(cudaPointerGetAttributes(&attributes, second));
  CHECK_EQ(attributes.device, 1);
  CHECK_OK(cudaMemcpyPeer(second, 1, first, 0, 4));
  take<<<1, 1>>>(second);
  CHECK_OK(cudaDeviceEnablePeerAccess(0, 0));
  take<<<1, 1>>>(first);
  CHECK_OK(cudaMemcpyFromSymbol(&value, own, 4));
  CHECK_EQ(value, 19);
  CHECK_OK(cudaDeviceReset());
  CHECK_EQ(device(), 1);
  CHECK_OK(cudaSetDevice(0));
  take<<<1, 1>>>(first);
  CHECK_OK(cudaMemcpyFromSymbol(&value, own, 4));
  CHECK_EQ(value, 12);
  return finish();
}
"""

CHECKS = ("-I", ROOT / "tests/programs")


def test_a_library_with_its_own_runtime_can_be_loaded_again_and_again(heddle: Heddle) -> None:
    heddle("cc", "-shared", "-Xcompiler", "-fPIC", heddle.write("plugin.cu", PLUGIN), "-o", "plugin.so")
    heddle.execute(heddle.compile(LOADER, *CHECKS))


def test_each_device_has_its_own_variables_and_each_thread_its_own_device(heddle: Heddle) -> None:
    program = heddle.compile(TWO_DEVICES, *CHECKS)
    heddle.execute(program, env={"HEDDLE_DEVICES": 2})
