// What legalising needs to know about the target.
#pragma once

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace heddle::widen {

struct Cpu {
  bool isX86 = false;
  bool hasAvx2 = false;
  bool hasAvx512 = false;
  bool gathersQuickly = false;
  llvm::StringRef features;

  static Cpu of(const llvm::TargetMachine& machine) {
    if (!machine.getTargetTriple().isX86()) return {};
    const llvm::MCSubtargetInfo& target = *machine.getMCSubtargetInfo();
    return {.isX86 = true,
            .hasAvx2 = target.checkFeatures("+avx2"),
            .hasAvx512 = target.checkFeatures("+avx512bw,+avx512dq,+avx512vl"),
            .gathersQuickly = target.checkFeatures("+fast-gather"),
            .features = machine.getTargetFeatureString()};
  }

  /// How many 32-bit lanes a register has.
  unsigned registerLanes() const { return hasAvx512 ? 16 : hasAvx2 ? 8 : 4; }
  bool hasMaskedStore(unsigned elementBytes) const { return hasAvx512 || (hasAvx2 && elementBytes >= 4); }
  bool hasGather(unsigned elementBytes) const {
    return (hasAvx512 || (hasAvx2 && gathersQuickly)) && elementBytes >= 4;
  }
};

}  // namespace heddle::widen
