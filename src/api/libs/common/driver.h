// The driver that the program runs on.
#pragma once

#include <cuda.h>
#include <heddle/driver_extension.h>

#include "support/error.h"

namespace heddle::libs {

/// Null if there is no driver, or it lacks the function.
void* driverFunction(const char* name);

/// Null unless the driver is heddle's.
const HeddleExtension* extension();

/// The failure that a result of the driver stands for, in the driver's words.
Status checkDriver(CUresult result);

/// Gives a thread that has no context the first device's, as the runtime would.
Status ensureContext();

}  // namespace heddle::libs

/// Calls a function of heddle's driver, and gives a Status.
#define HEDDLE_DRIVER(function, ...)                                      \
  ::heddle::libs::checkDriver([] {                                        \
    static auto* const found = ::heddle::libs::driverFunction(#function); \
    return reinterpret_cast<decltype(&function)>(found);                  \
  }()(__VA_ARGS__))
