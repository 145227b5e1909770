// x86-64, from SSE2 to AVX-512.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <utility>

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
  bool scattersQuickly(unsigned elementBytes) const override {
    return hasAvx512_ && gathersQuickly_ && elementBytes >= 4;
  }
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

  Value* dotOfBytes(llvm::IRBuilderBase& ir, Bytes a, Bytes b, Value* sums) const override {
    // The instructions take an unsigned side first, and then a signed one.
    if (!a.mayNotSign || !b.maySign) std::swap(a, b);
    const unsigned count = registerLanes();
    llvm::SmallVector<Value*> parts;
    for (unsigned first = 0; first < llvm::cast<llvm::FixedVectorType>(sums->getType())->getNumElements();
         first += count) {
      const auto part = [&](Value* all) {
        return ir.CreateShuffleVector(all, llvm::createSequentialMask(first, count, 0));
      };
      const Bytes left = {part(a.words), a.maySign, a.mayNotSign}, right = {part(b.words), b.maySign, b.mayNotSign};
      parts.push_back(hasVnni_ ? dotByVnni(ir, left, right, part(sums)) : dotByPairs(ir, left, right, part(sums)));
    }
    return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(ir, parts);
  }

  bool scales() const override { return hasAvx512_; }
  Value* scale(llvm::IRBuilderBase& ir, Value* values, Value* exponents, Value* isZero) const override {
    constexpr uint32_t kUsualRounding = 4;
    unsigned first = 0;
    return byRegisters(ir, values, 16, [&](Value* part) {
      const auto lanes = llvm::createSequentialMask(std::exchange(first, first + 16), 16, 0);
      Value* kept = ir.CreateBitCast(ir.CreateNot(ir.CreateShuffleVector(isZero, lanes)), ir.getInt16Ty());
      return ir.CreateIntrinsic(llvm::Intrinsic::x86_avx512_mask_scalef_ps_512, {},
                                {part, ir.CreateShuffleVector(exponents, lanes),
                                 llvm::Constant::getNullValue(part->getType()), kept, ir.getInt32(kUsualRounding)});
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
  Value* dotByVnni(llvm::IRBuilderBase& ir, Bytes a, Bytes b, Value* sums) const {
    const auto dot = [&](Value* to, Value* unsignedSide, Value* signedSide) {
      return ir.CreateIntrinsic(
          hasAvx512_ ? llvm::Intrinsic::x86_avx512_vpdpbusd_512 : llvm::Intrinsic::x86_avx512_vpdpbusd_256, {},
          {to, unsignedSide, signedSide});
    };
    // A side of the wrong kind is moved by 128, and what that adds is taken off.
    Value* signs = llvm::ConstantInt::get(sums->getType(), 0x8080'8080);
    Value* zero = llvm::Constant::getNullValue(sums->getType());
    if (!a.mayNotSign) return ir.CreateSub(dot(sums, ir.CreateXor(a.words, signs), b.words), dot(zero, signs, b.words));
    if (!b.maySign) return ir.CreateSub(dot(sums, a.words, ir.CreateXor(b.words, signs)), dot(zero, a.words, signs));
    return dot(sums, a.words, b.words);
  }

  Value* dotByPairs(llvm::IRBuilderBase& ir, Bytes a, Bytes b, Value* sums) const {
    using namespace llvm::Intrinsic;
    llvm::Type* halves = llvm::FixedVectorType::get(ir.getInt16Ty(), 2 * registerLanes());
    const auto plusPairs = [&](Value* to, Value* left, Value* right) {
      const ID add = hasAvx512_ ? ID{x86_avx512_pmaddw_d_512}
                     : hasAvx2_ ? ID{x86_avx2_pmadd_wd}
                                : ID{x86_sse2_pmadd_wd};
      return ir.CreateAdd(to, ir.CreateIntrinsic(add, {}, {left, right}));
    };
    // Two products cannot saturate if the unsigned side is under 128.
    if (hasAvx2_ && a.mayNotSign && a.maySign && b.maySign) {
      llvm::Type* bytes = llvm::FixedVectorType::get(ir.getInt8Ty(), 4 * registerLanes());
      Value* pairs = ir.CreateIntrinsic(hasAvx512_ ? x86_avx512_pmaddubs_w_512 : x86_avx2_pmadd_ub_sw, {},
                                        {ir.CreateBitCast(a.words, bytes), ir.CreateBitCast(b.words, bytes)});
      return plusPairs(sums, pairs, llvm::ConstantInt::get(halves, 1));
    }
    for (const unsigned above : {0, 8}) {
      const auto widened = [&](const Bytes& side) {
        Value* highest = ir.CreateShl(ir.CreateBitCast(side.words, halves), above);
        return side.mayNotSign ? ir.CreateLShr(highest, 8) : ir.CreateAShr(highest, 8);
      };
      Value* left = widened(a);
      sums = plusPairs(sums, left, widened(b));
    }
    return sums;
  }

  llvm::ArrayRef<const char*> optionalFeatures() const override {
    static constexpr std::array kFeatures = {"avx", "avx2", "fma", "avx512f", "avx512vbmi", "avx512vnni", "avxvnni"};
    return kFeatures;
  }
  bool has(llvm::StringRef features) const { return machine().getMCSubtargetInfo()->checkFeatures(features); }

  bool hasAvx2_ = has("+avx2");
  bool hasAvx512_ = has("+avx512bw,+avx512dq,+avx512vl");
  bool hasVnni_ = hasAvx512_ ? has("+avx512vnni") : has("+avxvnni");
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
