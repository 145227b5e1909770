// The CPU that code is made for. Nothing else in the engine knows an architecture.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string_view>

#include "support/error.h"

namespace heddle {

/// The defaults are those of a CPU with plain vectors of 128 bits.
class Target {
 public:
  /// `cpu` is native, avx512, avx2, baseline, aarch64, or one of LLVM's names for a CPU of this machine's architecture.
  static Result<std::unique_ptr<Target>> create(std::string_view cpu);

  explicit Target(std::unique_ptr<llvm::TargetMachine> machine) : machine_(std::move(machine)) {}
  virtual ~Target() = default;

  llvm::TargetMachine& machine() const { return *machine_; }
  /// Fails if this machine lacks instructions that the code may have.
  Status checkRunsHere() const;

  /// How many 32-bit lanes a register has.
  virtual unsigned registerLanes() const { return 4; }
  /// Whether an operation under a mask costs no more than one without.
  virtual bool hasMaskRegisters() const { return false; }
  virtual bool hasMaskedStore(unsigned /*elementBytes*/) const { return false; }
  virtual bool hasGather(unsigned /*elementBytes*/) const { return false; }
  /// Whether a gather beats a load for each lane.
  virtual bool gathersQuickly() const { return false; }
  virtual bool scattersQuickly(unsigned /*elementBytes*/) const { return false; }
  /// Whether a store that bypasses the caches is worth its fence.
  virtual bool hasStreamingStores() const { return false; }
  /// Whether that is so even for short pieces of many rows.
  virtual bool streamsRowsQuickly() const { return false; }

  // These give null where the CPU has no instruction for it.

  /// In each lane, the lane of `values` that `sources` names. Both hold 32 lanes of 32 bits.
  virtual llvm::Value* permute(llvm::IRBuilderBase& /*ir*/, llvm::Value* /*values*/, llvm::Value* /*sources*/) const {
    return nullptr;
  }
  /// Words of four bytes. Bytes under 128 may be read in both ways.
  struct Bytes {
    llvm::Value* words;
    bool maySign, mayNotSign;
  };
  /// In each lane, `sums` plus the four products of the bytes. The vectors fill whole registers.
  virtual llvm::Value* dotOfBytes(llvm::IRBuilderBase& /*ir*/, Bytes /*a*/, Bytes /*b*/, llvm::Value* /*sums*/) const {
    return nullptr;
  }
  virtual bool scales() const { return false; }
  /// `values` times 2^floor(`exponents`), or 0 in the lanes of `isZero`. An infinite exponent outweighs a NaN value.
  virtual llvm::Value* scale(llvm::IRBuilderBase& /*ir*/, llvm::Value* /*values*/, llvm::Value* /*exponents*/,
                             llvm::Value* /*isZero*/) const {
    return nullptr;
  }
  /// For a vector of floats, to 14 bits.
  virtual llvm::Value* estimateInverseSquareRoot(llvm::IRBuilderBase& /*ir*/, llvm::Value* /*values*/) const {
    return nullptr;
  }

  /// Makes a finished function save the registers that it uses, so that its callers keep their vectors in registers.
  virtual void preserveRegisters(llvm::Function& helper) const = 0;
  /// Hides from instruction selection how integer masks were merged, where it cannot cope with that.
  virtual void sealMasks(llvm::Function& /*function*/) const {}

 protected:
  /// LLVM's names for the features that code must not have unless this machine does.
  virtual llvm::ArrayRef<const char*> optionalFeatures() const { return {}; }

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

/// Applies `operation` to each run of `count` lanes, and joins the results.
llvm::Value* byRegisters(llvm::IRBuilderBase& ir, llvm::Value* vector, unsigned count,
                         llvm::function_ref<llvm::Value*(llvm::Value*)> operation);

}  // namespace heddle
