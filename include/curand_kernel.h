// cuRAND's device API: generators whose state each thread keeps for itself.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "curand.h"
#include "heddle/random/poisson.h"

#endif
