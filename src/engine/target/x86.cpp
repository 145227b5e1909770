// x86-64, from SSE2 to AVX-512.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>

#include <array>

#include "engine/target/architecture.h"

namespace heddle {
namespace {

using llvm::Value;

/// A `select` of constants becomes an `or` too. The masks of loops are made by `and`, and stay in their registers.
bool mergesMasks(const Value* value) {
  const auto* inst = llvm::dyn_cast<llvm::Instruction>(value);
  return inst != nullptr && !llvm::isa<llvm::PHINode, llvm::LoadInst>(inst) &&
         inst->getOpcode() != llvm::Instruction::And;
}

/// LLVM lets a function that saves all registers change those of its arguments, and yet counts on them in the caller.
/// An empty statement that wants them in place before each return makes it keep them.
void keepArgumentRegisters(llvm::Function& function) {
  static constexpr std::array<llvm::StringRef, 6> kRegisters = {"{rdi}", "{rsi}", "{rdx}", "{rcx}", "{r8}", "{r9}"};
  const size_t count = std::min(function.arg_size(), kRegisters.size());
  const llvm::SmallVector<Value*> arguments(
      llvm::make_pointer_range(llvm::make_range(function.arg_begin(), function.arg_begin() + count)));
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(function.getContext()),
                                       function.getFunctionType()->params().take_front(count), false);
  llvm::InlineAsm* statement = llvm::InlineAsm::get(type, "", llvm::join(llvm::ArrayRef(kRegisters.data(), count), ","),
                                                    /*hasSideEffects=*/true);
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
      llvm::IRBuilder<>(block.getTerminator()).CreateCall(statement, arguments);
  }
}

class X86 final : public Target {
 public:
  using Target::Target;

  unsigned registerLanes() const override { return hasAvx512_ ? 16 : hasAvx2_ ? 8 : 4; }
  bool hasMaskRegisters() const override { return hasAvx512_; }
  bool hasMaskedStore(unsigned elementBytes) const override { return hasAvx512_ || (hasAvx2_ && elementBytes >= 4); }
  bool hasGather(unsigned elementBytes) const override {
    return (hasAvx512_ || (hasAvx2_ && gathersQuickly_)) && elementBytes >= 4;
  }
  bool gathersQuickly() const override { return gathersQuickly_; }
  bool hasStreamingStores() const override { return true; }
  /// Only AMD's CPUs have SSE4a. On Intel's Xeons a tiled transpose takes four times as long.
  bool streamsRowsQuickly() const override { return has("+sse4a"); }

  Value* permute(llvm::IRBuilderBase& ir, Value* values, Value* sources) const override {
    if (!hasAvx2_) return nullptr;
    const unsigned count = registerLanes();
    const auto part = [&](unsigned index) {
      return ir.CreateShuffleVector(values, llvm::createSequentialMask(index * count, count, 0));
    };
    return byRegisters(ir, sources, count, [&](Value* indices) -> Value* {
      if (hasAvx512_)
        return ir.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_d_512, {}, {part(0), indices, part(1)});
      const auto from = [&](unsigned index) {
        return ir.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {part(index), indices});
      };
      const auto has = [&](unsigned bit) { return ir.CreateIsNotNull(ir.CreateAnd(indices, bit)); };
      return ir.CreateSelect(has(16), ir.CreateSelect(has(8), from(3), from(2)),
                             ir.CreateSelect(has(8), from(1), from(0)));
    });
  }

  Value* estimateInverseSquareRoot(llvm::IRBuilderBase& ir, Value* values) const override {
    if (!hasAvx512_ || llvm::cast<llvm::FixedVectorType>(values->getType())->getNumElements() < 16) return nullptr;
    return byRegisters(ir, values, 16, [&](Value* part) {
      return ir.CreateIntrinsic(llvm::Intrinsic::x86_avx512_rsqrt14_ps_512, {}, {part, part, ir.getInt16(0xffff)});
    });
  }

  void preserveRegisters(llvm::Function& helper) const override {
    helper.addFnAttr("no_caller_saved_registers");
    // LLVM would clear the upper halves of the registers that it has just restored.
    helper.addFnAttr("target-features", (machine().getTargetFeatureString() + ",-vzeroupper").str());
    keepArgumentRegisters(helper);
  }

  /// LLVM 19 moves an `or` or `xor` of masks into AVX-512's mask registers and out again without end.
  void sealMasks(llvm::Function& function) const override {
    if (!hasAvx512_) return;
    for (llvm::Instruction& inst : llvm::instructions(function)) {
      if (!llvm::isa<llvm::BitCastInst>(inst) || !inst.getType()->isVectorTy() ||
          !inst.getType()->isIntOrIntVectorTy(1))
        continue;
      llvm::Type* type = inst.getOperand(0)->getType();
      if (type->getScalarSizeInBits() < 8 || !mergesMasks(inst.getOperand(0))) continue;
      llvm::InlineAsm* same =
          llvm::InlineAsm::get(llvm::FunctionType::get(type, type, false), "", "=r,0", /*hasSideEffects=*/false);
      llvm::CallInst* sealed = llvm::IRBuilder<>(&inst).CreateCall(same, inst.getOperand(0));
      sealed->setDoesNotAccessMemory();
      inst.setOperand(0, sealed);
    }
  }

 private:
  llvm::ArrayRef<const char*> optionalFeatures() const override {
    static constexpr std::array kFeatures = {"avx", "avx2", "fma", "avx512f", "avx512vbmi"};
    return kFeatures;
  }
  bool has(llvm::StringRef features) const { return machine().getMCSubtargetInfo()->checkFeatures(features); }

  bool hasAvx2_ = has("+avx2");
  bool hasAvx512_ = has("+avx512bw,+avx512dq,+avx512vl");
  bool gathersQuickly_ = has("+fast-gather");
};

}  // namespace

const Architecture kX86 = {.type = llvm::Triple::x86_64,
                           .initialise =
                               [] {
                                 LLVMInitializeX86TargetInfo();
                                 LLVMInitializeX86Target();
                                 LLVMInitializeX86TargetMC();
                                 LLVMInitializeX86AsmPrinter();
                               },
                           .features = "+cx16,-prefer-256-bit",
                           .describe = [](std::unique_ptr<llvm::TargetMachine> machine) -> std::unique_ptr<Target> {
                             return std::make_unique<X86>(std::move(machine));
                           }};

}  // namespace heddle
