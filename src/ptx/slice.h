// A slice: a module of its own that holds one kernel, and all that it can reach.
#pragma once

#include <mutex>

#include "ptx/module.h"

namespace heddle::ptx {

struct Slice {
  /// Checked whole. Its variables have no initial values, and its errors name the lines of the whole module.
  Module module;
  /// For each of its global and constant variables, the index in the whole module.
  std::vector<std::optional<uint32_t>> origins;
  /// A hash that ignores what does not change the machine code: comments, source lines, and the names of labels and
  /// variables. An edit to one kernel of a source file changes those in all the others.
  std::string codeDigest;
};

/// It may be used from any thread.
class Slicer {
 public:
  /// `module` may have been read to either depth, and must outlive this.
  explicit Slicer(const Module& module) : module_(module) {}

  enum class Variables : uint8_t { Reached, All };
  /// Takes time in proportion to the slice, except at a module's first indirect call.
  Result<Slice> cut(const Function& kernel, Variables variables) const;

 private:
  const std::vector<uint32_t>& addressTaken() const;

  const Module& module_;
  mutable std::once_flag addressTakenOnce_;
  mutable std::vector<uint32_t> addressTaken_;
};

}  // namespace heddle::ptx
