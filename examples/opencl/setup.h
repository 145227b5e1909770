// What every OpenCL program does first, and CUDA's runtime does by itself: choose a device, and compile the kernels.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

// Stops the program when a call fails. With HEDDLE_VERBOSE=1, heddle also says why it did.
#define CL_CHECK(call)                                                          \
  do {                                                                          \
    const cl_int failure = (call);                                              \
    if (failure != CL_SUCCESS) {                                                \
      fprintf(stderr, "%s:%d: OpenCL error %d\n", __FILE__, __LINE__, failure); \
      exit(1);                                                                  \
    }                                                                           \
  } while (0)

typedef struct {
  cl_context context;
  cl_command_queue queue;  // Commands run in the order in which they enter it, as in a CUDA stream.
  cl_program program;
} Setup;

static inline Setup setUp(const char* source) {
  cl_platform_id platform;
  cl_device_id device;
  CL_CHECK(clGetPlatformIDs(1, &platform, NULL));
  CL_CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));

  Setup setup;
  cl_int error;
  setup.context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  CL_CHECK(error);
  setup.queue = clCreateCommandQueue(setup.context, device, CL_QUEUE_PROFILING_ENABLE, &error);
  CL_CHECK(error);
  setup.program = clCreateProgramWithSource(setup.context, 1, &source, NULL, &error);
  CL_CHECK(error);

  if (clBuildProgram(setup.program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
    size_t length;
    CL_CHECK(clGetProgramBuildInfo(setup.program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length));
    char* log = malloc(length);
    CL_CHECK(clGetProgramBuildInfo(setup.program, device, CL_PROGRAM_BUILD_LOG, length, log, NULL));
    fputs(log, stderr);
    exit(1);
  }
  return setup;
}

// A buffer in device memory, which starts as a copy of `contents` unless that is null.
static inline cl_mem createBuffer(Setup setup, size_t bytes, void* contents) {
  cl_int error;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents != NULL ? CL_MEM_COPY_HOST_PTR : 0);
  cl_mem buffer = clCreateBuffer(setup.context, flags, bytes, contents, &error);
  CL_CHECK(error);
  return buffer;
}

static inline void tearDown(Setup setup) {
  CL_CHECK(clReleaseProgram(setup.program));
  CL_CHECK(clReleaseCommandQueue(setup.queue));
  CL_CHECK(clReleaseContext(setup.context));
}
