// ptxas makes one wide access of adjacent shared ones, where it can prove the alignment. The counters must too.
//   ld.shared.f32 a, [p];  ld.shared.f32 b, [p+4]   =>   one request of 8 bytes, if p is a multiple of 8
#pragma once

#include <optional>
#include <span>

#include "ptx/body.h"
#include "ptx/layout.h"
#include "tools/profile/code/listing.h"

namespace heddle::profile {

/// What is known about the low bits of a function's registers, whichever way control went.
class SharedAddresses {
 public:
  /// The value is `remainder` modulo `modulus`, a power of two of at most 16.
  struct Residue {
    uint32_t modulus = 1;
    uint32_t remainder = 0;
    bool isSharedAddress = false;

    bool operator==(const Residue&) const = default;
  };

  SharedAddresses(const ptx::Body& body, const ptx::KernelLayout& layout);

  /// With the operand's offset. Nothing for a register that is never written.
  std::optional<Residue> of(const ptx::Operand& operand) const;
  /// For each instruction, whether it computes a shared address, for which 32 bits are enough.
  std::vector<bool> narrowInstructions() const;

 private:
  std::optional<Residue> evaluate(const ptx::Instruction& instruction) const;

  const ptx::Body& body_;
  const ptx::KernelLayout& layout_;
  std::unordered_map<uint32_t, Residue> registers_;
};

/// `steps` are those of the body's instructions, with their costs and orderings.
void mergeSharedAccesses(const ptx::Body& body, const SharedAddresses& addresses, std::span<Step> steps);

}  // namespace heddle::profile
