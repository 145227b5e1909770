// 06_transpose.cu in OpenCL: it transposes a matrix in two ways, and times each with an event.
//   heddle run -lOpenCL examples/opencl/transpose.c
#include "setup.h"

#define KERNEL_FILE __FILE__ "l"  // transpose.cl, beside this file.

enum { kSize = 2048, kTile = 32, kRows = 8 };
static const size_t kBytes = sizeof(float) * kSize * kSize;

static char* readText(const char* path) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) {
    perror(path);
    exit(1);
  }
  fseek(file, 0, SEEK_END);
  const size_t length = ftell(file);
  rewind(file);
  char* text = malloc(length + 1);
  text[fread(text, 1, length, file)] = '\0';
  fclose(file);
  return text;
}

// Returns the number of wrong elements.
static int measure(Setup setup, const char* name, cl_mem in) {
  const int size = kSize;
  cl_mem out = createBuffer(setup, kBytes, NULL);
  cl_int error;
  cl_kernel kernel = clCreateKernel(setup.program, name, &error);
  CL_CHECK(error);
  CL_CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CL_CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CL_CHECK(clSetKernelArg(kernel, 2, sizeof size, &size));

  // The first launch also loads the kernel, so it is not timed.
  const size_t local[] = {kTile, kRows};
  const size_t global[] = {kSize, kSize / kTile * kRows};
  cl_event launch;
  CL_CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
  CL_CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, global, local, 0, NULL, &launch));

  // Mapping lends the buffer to the host.
  float* result = clEnqueueMapBuffer(setup.queue, out, CL_TRUE, CL_MAP_READ, 0, kBytes, 0, NULL, NULL, &error);
  CL_CHECK(error);
  int wrong = 0;
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) wrong += result[y * kSize + x] != x * kSize + y;
  }
  CL_CHECK(clEnqueueUnmapMemObject(setup.queue, out, result, 0, NULL, NULL));

  cl_ulong start, end;  // In nanoseconds.
  CL_CHECK(clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  CL_CHECK(clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  // Each element is read once and written once.
  printf("%s: %.2f ms, %.1f GB/s, %d wrong\n", name, 1e-6 * (end - start), 2.0 * kBytes / (end - start), wrong);

  CL_CHECK(clReleaseEvent(launch));
  CL_CHECK(clReleaseKernel(kernel));
  CL_CHECK(clReleaseMemObject(out));
  return wrong;
}

int main(void) {
  float* matrix = malloc(kBytes);
  for (int i = 0; i < kSize * kSize; ++i) matrix[i] = i;
  char* source = readText(KERNEL_FILE);
  const Setup setup = setUp(source);
  cl_mem in = createBuffer(setup, kBytes, matrix);

  const int wrong = measure(setup, "naive", in) + measure(setup, "tiled", in);

  CL_CHECK(clReleaseMemObject(in));
  tearDown(setup);
  free(source);
  free(matrix);
  return wrong == 0 ? 0 : 1;
}
