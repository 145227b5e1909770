// A fresh device on the process's platform.
#pragma once

#include <gtest/gtest.h>

#include "abi/result.h"
#include "device/device.h"

namespace heddle::device {

class DeviceTest : public testing::Test {
 protected:
  DeviceAddress allocate(uint64_t bytes, MemoryKind kind = MemoryKind::Device) {
    return *memory.allocate(device, kind, bytes);
  }

  Platform& platform = **Platform::get();
  Memory& memory = platform.memory();
  Device device{platform, 0};
};

template <class Outcome>
bool failsWith(const Outcome& outcome, CUresult code) {
  return !outcome && outcome.error().code == code;
}

}  // namespace heddle::device
