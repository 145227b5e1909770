// The harness on the first OpenCL CPU device. KERNEL_FILE names the .cl file.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <fstream>
#include <iterator>
#include <string>

#include "common.h"

struct dim3 {
  dim3(size_t x, size_t y = 1, size_t z = 1) : x(x), y(y), z(z) {}
  size_t x, y, z;
};

struct alignas(16) float4 {
  float x, y, z, w;
};

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail(call, ("OpenCL error " + std::to_string(status)).c_str());
}

// Calls one of the functions that return an object and leave their status in the last argument.
template <class Function, class... Args>
auto create(const char* call, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto object = function(args..., &status);
  check(status, call);
  return object;
}

inline cl_device_id cpu_device() {
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "clGetDeviceIDs");
  return device;
}

// CUDA's default precision: no fast math, denormals kept, contraction allowed, and correctly
// rounded division and square root where the device offers them.
inline const char* precision_options(cl_device_id device) {
  cl_device_fp_config config = 0;
  check(clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr), "clGetDeviceInfo");
  const bool offered = config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  return offered ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

inline cl_program build_program(cl_context context, cl_device_id device, const char* path) {
  std::ifstream file(path);
  if (!file) fail(path, "cannot be read");
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  cl_program program = create("clCreateProgramWithSource", clCreateProgramWithSource, context, 1, &text, nullptr);
  if (clBuildProgram(program, 1, &device, precision_options(device), nullptr, nullptr)) {
    std::vector<char> log(1 << 16);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
    fail(path, log.data());
  }
  return program;
}

struct Runtime {
  cl_device_id device = cpu_device();
  cl_context context = create("clCreateContext", clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = create("clCreateCommandQueue", clCreateCommandQueue, context, device, 0);
  cl_program program = build_program(context, device, KERNEL_FILE);
};

inline Runtime& runtime() {
  static Runtime instance;
  return instance;
}

inline void synchronize() { check(clFinish(runtime().queue), "clFinish"); }

template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count)
      : bytes_(count * sizeof(T)),
        memory_(create("clCreateBuffer", clCreateBuffer, runtime().context, CL_MEM_READ_WRITE, bytes_, nullptr)) {}
  explicit Buffer(const std::vector<T>& host) : Buffer(host.size()) {
    check(clEnqueueWriteBuffer(runtime().queue, memory_, CL_TRUE, 0, bytes_, host.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { clReleaseMemObject(memory_); }

  cl_mem get() const { return memory_; }
  void fill_bytes(unsigned char byte) {
    const std::vector<unsigned char> pattern(sizeof(T), byte);
    check(clEnqueueFillBuffer(runtime().queue, memory_, pattern.data(), sizeof(T), 0, bytes_, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
  }
  std::vector<T> read() const {
    std::vector<T> host(bytes_ / sizeof(T));
    check(clEnqueueReadBuffer(runtime().queue, memory_, CL_TRUE, 0, bytes_, host.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return host;
  }

 private:
  size_t bytes_;
  cl_mem memory_;
};

template <class... Args>
void enqueue(cl_kernel kernel, dim3 grid, dim3 block, Args... args) {
  cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof args, &args), "clSetKernelArg"), ...);
  const size_t local[] = {block.x, block.y, block.z};
  const size_t global[] = {grid.x * block.x, grid.y * block.y, grid.z * block.z};
  const cl_uint dimensions = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
  check(clEnqueueNDRangeKernel(runtime().queue, kernel, dimensions, nullptr, global, local, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

#define LAUNCH(kernel, grid, block, ...)                                                   \
  do {                                                                                     \
    static cl_kernel handle = create(#kernel, clCreateKernel, runtime().program, #kernel); \
    enqueue(handle, grid, block, __VA_ARGS__);                                             \
  } while (false)
