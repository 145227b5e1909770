/* The types and constants of the runtime API, with the layouts of CUDA 13.0. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#ifndef __CUDACC_RTC__
#include <limits.h>
#endif
#include <stddef.h>

#include "heddle/runtime/array_types.h"
#include "heddle/runtime/device_types.h"
#include "heddle/runtime/graph_types.h"
#include "heddle/runtime/handles.h"
#include "heddle/runtime/interop_types.h"
#include "heddle/runtime/launch_types.h"
#include "heddle/runtime/memory_types.h"
#include "host_defines.h"

#endif
