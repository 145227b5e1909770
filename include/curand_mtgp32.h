/* The Mersenne Twister for GPUs needs its authors' tables of parameters, which heddle lacks. Programs that only include
 * these headers build. */
#pragma once

#include "curand_kernel.h"

#define HEDDLE_NO_MTGP \
  __attribute__((unavailable("heddle does not provide the generator MTGP32; use Philox or XORWOW")))
typedef struct mtgp32_params_fast mtgp32_params_fast_t HEDDLE_NO_MTGP;
typedef struct mtgp32_kernel_params mtgp32_kernel_params_t HEDDLE_NO_MTGP;
typedef struct curandStateMtgp32 curandStateMtgp32_t HEDDLE_NO_MTGP;
curandStatus_t curandMakeMTGP32Constants(const void* parameters, void* onDevice) HEDDLE_NO_MTGP;
curandStatus_t curandMakeMTGP32KernelState(void* states, void* parameters, void* onDevice, int count,
                                           unsigned long long seed) HEDDLE_NO_MTGP;
#undef HEDDLE_NO_MTGP
