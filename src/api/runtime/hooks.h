// The entry points that only code written by a compiler calls: clang's, and that of nvcc 13.
#pragma once

#include "cuda_runtime_api.h"

HEDDLE_BEGIN_API

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** binary);
void __cudaUnregisterFatBinary(void** binary);
void __cudaRegisterFunction(void** binary, const char* stub, char* deviceFunction, const char* name, int threadLimit,
                            uint3* threadId, uint3* blockId, dim3* block, dim3* grid, int* warpSize);
void __cudaRegisterVar(void** binary, char* hostCopy, char* deviceAddress, const char* name, int external, size_t bytes,
                       int constant, int global);
/// Host code reaches a managed variable through `*hostPointer`, which is set when the binary is loaded.
void __cudaRegisterManagedVar(void** binary, void** hostPointer, char* deviceAddress, const char* name, int external,
                              size_t bytes, int constant, int global);
/// Loads the binary now. Gives 0 on failure.
char __cudaInitModule(void** binary);

/// kernel<<<...>>>(arguments) pushes its configuration, evaluates the arguments, and calls a stub that pops it.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream);
unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream);

HEDDLE_END_API
