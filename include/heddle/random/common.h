// What cuRAND's generators share.
#pragma once

#include "../../cuda_runtime.h"

#define __HEDDLE_RANDOM __host__ __device__ inline

// The Box-Muller transform makes two values, and a pseudorandom generator's state keeps the second for the next call.
#define __HEDDLE_SPARE_NORMALS \
  int boxmuller_flag;          \
  int boxmuller_flag_double;   \
  float boxmuller_extra;       \
  double boxmuller_extra_double;

namespace __heddle {

// Each of these maps random bits into (0, 1].
__HEDDLE_RANDOM float unitFloat(unsigned bits) { return static_cast<float>(bits) * 2.3283064e-10F + 1.1641532e-10F; }

__HEDDLE_RANDOM double unitDouble(unsigned bits) { return (bits + 1.0) / 4294967296.0; }

__HEDDLE_RANDOM double unitDouble53(unsigned long long bits) {
  return (static_cast<double>(bits) + 0.5) / 9007199254740992.0;
}

__HEDDLE_RANDOM double unitDouble(unsigned low, unsigned high) {
  return unitDouble53(low ^ (static_cast<unsigned long long>(high) << 21));
}

}  // namespace __heddle
