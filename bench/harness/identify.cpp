// Prints the platform name and the driver version of the first OpenCL CPU device, a line each.
#define KERNEL_FILE ""
#include "on_opencl.h"

int main() {
  cl_device_id device = cpu_device();
  cl_platform_id platform;
  char name[256], version[256];
  check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr), "clGetDeviceInfo");
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr), "clGetPlatformInfo");
  check(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, nullptr), "clGetDeviceInfo");
  std::printf("%s\n%s\n", name, version);
}
