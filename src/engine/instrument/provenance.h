// Which object an address was derived from.
#pragma once

#include "engine/instrument/site_table.h"
#include "engine/ir/ops.h"

namespace heddle::ir {

/// An address belongs to an object if it is that object's address plus offsets, on every path.
/// Needs: resolved spaces, and objects that are not placed yet.
class Provenance {
 public:
  Provenance(llvm::Function& function, SiteTable& table);

  /// An index in the table, or abi::kNoIndex.
  uint32_t objectOf(const Operation& access) const;
  /// For a local object of the function's: one of the operations that give its start.
  const Operation& localFor(uint32_t object) const { return locals_.at(object); }

 private:
  /// An object's index, or one of these.
  using Source = uint32_t;
  static constexpr Source kUnseen = UINT32_MAX, kNumber = UINT32_MAX - 1, kAnyPointer = UINT32_MAX - 2;

  static Source join(Source left, Source right);
  static Source sum(Source left, Source right);
  Source of(const llvm::Value* value) const;
  Source derive(const llvm::Instruction& instruction);
  Source deriveField(const llvm::ExtractValueInst& field);
  Source deriveOperation(const Operation& operation);
  bool isWindowed(Source source) const;

  SiteTable& table_;
  llvm::DenseMap<const llvm::Value*, Source> sources_;
  std::map<uint32_t, Operation> locals_;
};

}  // namespace heddle::ir
