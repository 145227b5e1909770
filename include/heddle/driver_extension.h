/* What heddle's driver offers beyond the driver API. NVIDIA's driver has no such table, and clients do without it:
 *
 *   const void* table = NULL;
 *   if (cuGetExportTable(&table, &kHeddleExtensionId) == CUDA_SUCCESS) extension = (const HeddleExtension*)table;
 */
#pragma once

#include "../cuda.h"

#define HEDDLE_EXTENSION_VERSION 2

static const CUuuid kHeddleExtensionId = {
    {'h', 'e', 'd', 'd', 'l', 'e', '.', 'e', 'x', 't', 'e', 'n', 's', 'i', 'o', 'n'}};

enum { HEDDLE_RANGE_READ = 1, HEDDLE_RANGE_WRITE = 2 };

/* Memory that a host task touches: device, managed, pinned or registered. An empty range may have any address. */
typedef struct HeddleRange {
  CUdeviceptr address;
  size_t bytes;
  unsigned access; /* HEDDLE_RANGE_READ, HEDDLE_RANGE_WRITE, or both. */
} HeddleRange;

/* Work that the CPU does on device memory, in stream order. Under capture it becomes a node, and may run many times. */
typedef struct HeddleHostTask {
  const char* name; /* For reports, such as "cublasSgemm". It must outlive the task. */
  const HeddleRange* ranges;
  size_t rangeCount;
  /* `memory[i]` is where the CPU finds `ranges[i]`. A result other than success is the context's sticky error.
   * Of the driver it may call `hostAddress` alone. */
  CUresult (*run)(void* data, void* const* memory);
  /* Called once, when `run` will not be called any more, even if the launch fails. May be null. */
  void (*release)(void* data);
  void* data;
} HeddleHostTask;

/* An array of a framework's, by its own words. For a kernel's parameter, only the first three members count. */
typedef struct HeddleOperand {
  const char* name;
  const char* elementType; /* Such as "float32". Empty for a parameter that is no pointer. */
  unsigned elementBytes;
  unsigned access;      /* As in a HeddleRange. */
  unsigned needsValues; /* Not 0 if the result depends on each element, so that all must have been written. */
  unsigned rank;
  CUdeviceptr address;
  const size_t* sizes;
  const size_t* strides; /* In elements. */
} HeddleOperand;

/* A framework's operator, such as "aten::add", that the CPU computes in place of a kernel. */
typedef struct HeddleOperator {
  const char* name;
  const HeddleOperand* operands;
  size_t operandCount;
  double arithmetic; /* The multiplications and additions of a product or a convolution. Otherwise 0. */
  /* Null if the caller has done the work itself, after `awaitStream`. It finds its memory with `locate`. */
  CUresult (*run)(void* data);
  void* data;
} HeddleOperator;

/* The strings live as long as the driver. */
typedef struct HeddleDeviceInfo {
  const char* model; /* As --model spells it. */
  unsigned coresPerMultiprocessor;
  unsigned workers;
} HeddleDeviceInfo;

/* Members are only ever added at the end, and each addition raises `version`. */
typedef struct HeddleExtension {
  unsigned version;
  /* Not 0 if a tool watches this process. If it is 0, `beginCall` and `endCall` may be left out. */
  unsigned observed;
  /* Bracket a call of an API above the driver's, such as "cudaMalloc", that returns to `caller`. The driver calls in
   * between count as its parts. `errorName` is null for success. */
  void (*beginCall)(const char* name, const void* caller);
  void (*endCall)(int result, const char* errorName);
  /* Copies the task and its ranges. A range that lies in no allocation is an invalid value. */
  CUresult (*launchHostTask)(CUstream stream, const HeddleHostTask* task);
  /* Where the CPU finds these bytes, or null. For addresses that a task reads from memory, as batched routines do. */
  void* (*hostAddress)(CUdeviceptr address, size_t bytes);
  /* The sentence that explains the last failed driver call of this thread, until its next one. */
  const char* (*lastErrorMessage)(void);
  CUresult (*describeDevice)(CUdevice device, HeddleDeviceInfo* info);
  /* The program has thrown away the error that this thread's last call gave. */
  void (*discardError)(void);
  /* The calling thread is using this memory on the CPU, for the routine `name`, such as "MPI_Send". Tells the tool. */
  void (*useOnHost)(const char* name, const HeddleRange* range);
  /* Ends the tool that watches the process, and starts "check", "profile", "trace" or, for "", none. Its results go to
   * the folder that HEDDLE_RESULTS names. No device may have work. */
  CUresult (*watch)(const char* tool);

  /* Version 2. A null stream is the default stream of the device's primary context. */

  /* Where the CPU finds bytes that lie in one allocation, or null. No tool is told. */
  void* (*locate)(CUdeviceptr address, size_t bytes);
  /* Waits for the stream's work and gives the sticky error, so that the caller may compute what comes next in it. To a
   * tool, the host has not waited. A stream that captures gives CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, and goes on. */
  CUresult (*awaitStream)(CUdevice device, CUstream stream);
  /* Copies all but `data`. One without `run` matters only to a tool. */
  CUresult (*launchOperator)(CUdevice device, CUstream stream, const HeddleOperator* request);
  /* Tells the tools the language of a kernel, such as "triton", and its parameters. Call it before the first launch. */
  CUresult (*describeKernel)(CUfunction kernel, const char* language, const HeddleOperand* parameters, size_t count);
  /* For the tool that watches now, a framework has turned its pool off. So a free stands for a return to that pool,
   * which waits for nothing, and what is left at the end is no leak. */
  void (*bypassPool)(void);
  /* As `launchHostTask`, for a task that waits for another process. Other streams go on meanwhile. */
  CUresult (*launchWaitingTask)(CUstream stream, const HeddleHostTask* task);
  /* For an interpreter, whose handler of SIGINT has no effect until a call returns: a kernel that runs on for two
   * seconds after that signal is stopped, with a sticky error. Call it again after setting the handler anew. */
  void (*stopKernelsOnInterrupt)(void);
  /* What the next host task of the calling thread computes, for its predicted time. */
  void (*describeArithmetic)(double operations, unsigned elementBits);
} HeddleExtension;
