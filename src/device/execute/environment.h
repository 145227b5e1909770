// What a running block needs from the rest of the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/frame.h"
#include "device/execute/lanes.h"
#include "device/settings.h"

namespace heddle::device {

/// The thread that asks for a service.
class Caller {
 public:
  /// Word `index` of the operands, and then of the results.
  virtual uint64_t& word(uint32_t index) = 0;
  /// Reads from a generic address as this thread sees it: global, shared, local or parameter memory, at any alignment.
  /// False if some byte belongs to nothing.
  virtual bool read(uint64_t address, std::span<std::byte> bytes) = 0;
  virtual abi::Extent blockIndex() const = 0;
  virtual abi::Extent threadIndex() const = 0;

 protected:
  ~Caller() = default;
};

/// Workers call it concurrently, some on stacks with only 64 KiB to spare. It must not throw.
class Environment {
 public:
  /// Where global memory outside the launch's arena lies for the CPU. Null if not all of it belongs to something.
  virtual std::byte* translate(uint64_t address, uint32_t bytes) = 0;
  /// Serves one thread. False ends the kernel, once the other lanes of the same call are served.
  virtual bool serve(abi::Service service, Caller& caller) = 0;
  /// Serves at once what it can of a warp's request. Returns the lanes that are left for `serve`.
  virtual uint32_t serveWarp(abi::Service /*service*/, WarpWords /*words*/, uint32_t lanes) { return lanes; }

  virtual Numerics numerics() const { return Numerics::Fast; }
  /// A few words on the shared variable at this offset, for a message.
  virtual std::string nameShared(uint32_t /*offset*/) const { return {}; }

 protected:
  ~Environment() = default;
};

}  // namespace heddle::device
