// Ways to give a function of the library its C names.
#pragma once

#include "toolchain/math/real.h"

/// `name` and `namef` from one template.
#define HEDDLE_BOTH(name, function)                         \
  HEDDLE_HOT float name##f(float x) { return function(x); } \
  HEDDLE_HOT double name(double x) { return function(x); }

/// `namef` as `name`, rounded.
#define HEDDLE_THROUGH_DOUBLE(name) \
  extern "C" float name##f(float x) { return static_cast<float>(name(double{x})); }
