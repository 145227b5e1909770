// 02_vector_add.cu in OpenCL. The kernel is a string, which is compiled while the program runs.
//   heddle run -lOpenCL examples/opencl/vector_add.c
#include "setup.h"

static const char* kSource =
    "kernel void add(global const float* a, global const float* b, global float* c, int n) {\n"
    "  const int i = get_global_id(0);  // Each work-item takes one element.\n"
    "  if (i < n) c[i] = a[i] + b[i];   // The last work-group may have work-items to spare.\n"
    "}\n";

int main(void) {
  const int n = 1000000;
  const size_t bytes = n * sizeof(float);
  float* a = malloc(bytes);
  float* b = malloc(bytes);
  float* c = malloc(bytes);
  for (int i = 0; i < n; ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }

  const Setup setup = setUp(kSource);
  cl_mem deviceA = createBuffer(setup, bytes, a);
  cl_mem deviceB = createBuffer(setup, bytes, b);
  cl_mem deviceC = createBuffer(setup, bytes, NULL);

  cl_int error;
  cl_kernel add = clCreateKernel(setup.program, "add", &error);
  CL_CHECK(error);
  CL_CHECK(clSetKernelArg(add, 0, sizeof deviceA, &deviceA));
  CL_CHECK(clSetKernelArg(add, 1, sizeof deviceB, &deviceB));
  CL_CHECK(clSetKernelArg(add, 2, sizeof deviceC, &deviceC));
  CL_CHECK(clSetKernelArg(add, 3, sizeof n, &n));

  // A CUDA grid counts blocks, but the global size counts work-items. It must be a multiple of the local size.
  const size_t local = 256;
  const size_t global = (n + local - 1) / local * local;
  CL_CHECK(clEnqueueNDRangeKernel(setup.queue, add, 1, NULL, &global, &local, 0, NULL, NULL));

  CL_CHECK(clEnqueueReadBuffer(setup.queue, deviceC, CL_TRUE, 0, bytes, c, 0, NULL, NULL));  // CL_TRUE: wait for it.
  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != a[i] + b[i];
  printf("%d elements in %zu work-groups: %d wrong\n", n, global / local, wrong);

  CL_CHECK(clReleaseKernel(add));
  CL_CHECK(clReleaseMemObject(deviceA));
  CL_CHECK(clReleaseMemObject(deviceB));
  CL_CHECK(clReleaseMemObject(deviceC));
  tearDown(setup);
  free(a);
  free(b);
  free(c);
  return wrong == 0 ? 0 : 1;
}
