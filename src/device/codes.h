// The driver API's codes for the failures that the device reports.
#pragma once

#include <string>
#include <utility>

#include "support/error.h"

namespace heddle::device {

enum class Code : int {
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidDevice = 101,
  InvalidContext = 201,
  InvalidPtx = 218,
  JitCompilerNotFound = 221,
  OperatingSystem = 304,
  InvalidHandle = 400,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  Assert = 710,
  AlreadyRegistered = 712,
  NotRegistered = 713,
  StackError = 714,
  MisalignedAddress = 716,
  InvalidProgramCounter = 718,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotSupported = 801,
};

inline Error failure(Code code, std::string message) { return {std::move(message), static_cast<int>(code)}; }

}  // namespace heddle::device
