// The process's address space. Addresses are multiples of the page size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "os/memory_file.h"

namespace heddle::os {

size_t pageBytes();

enum class Protection : uint8_t { None, Read, ReadWrite, ReadExecute };

/// Where a mapping goes.
class Placement {
 public:
  static Placement anywhere() { return {nullptr, false}; }
  /// The mapping fails if something is there.
  static Placement at(void* address) { return {address, false}; }
  /// It takes the place of what is there.
  static Placement over(void* address) { return {address, true}; }

  void* address;
  bool replaces;
};

/// These give null if the system refuses. Pages of zeros take memory only once they are touched.
void* mapZeros(size_t bytes, Placement placement = Placement::anywhere(),
               Protection protection = Protection::ReadWrite);
void* mapFile(Descriptor file, uint64_t offset, size_t bytes, Placement placement = Placement::anywhere());
/// The lowest address of a stack. Its first page faults.
void* mapStack(size_t bytes);
void unmap(void* address, size_t bytes);

bool protect(void* address, size_t bytes, Protection protection);
void adviseHugePages(void* address, size_t bytes, bool areWanted);

/// Sets a flag for each page from `address` on, to 1 if memory backs it and otherwise to 0. If some are not mapped,
/// it gives false and leaves the flags unspecified.
bool findResidentPages(void* address, std::span<unsigned char> flags);

}  // namespace heddle::os
