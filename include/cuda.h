/* The CUDA driver API: the names, values and layouts of version 13.0. Valid as C and as C++.
 * docs/compatibility.md says which entry points heddle's CPU device serves. */
#pragma once

#include <stdlib.h>

#define CUDA_VERSION 13000
#define CUDAAPI
#define CUDA_CB

/* Other libraries test this name to learn that the driver API's types are there. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__
#endif

#include "heddle/driver/constants.h"

/* With HEDDLE_EXACT_DRIVER_NAMES, each name is the exported symbol of that spelling: no macro, and no overload. */
#ifdef HEDDLE_EXACT_DRIVER_NAMES
#include "heddle/driver/functions.h"
#else
#include "heddle/driver/names.h"
/* After the names, so that the per-thread twins get declared. */
#include "heddle/driver/functions.h"
#include "heddle/driver/old_spellings.h"
#endif
