// The shape of the IR, and the errors. What instructions compute is tested by the ptx_ programs, against a GPU.
#include "engine/lift/lift.h"

#include <gtest/gtest.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "engine/ir/ops.h"

namespace heddle::lift {
namespace {

/// Kernel `k`, whose registers hold unknown values before `body`, which is on line 2. It then stores d.
std::string kernelAround(const std::string& body) {
  return ".entry k(.param .b64 in) { .reg .b32 a, b, c, d; .reg .b64 x; .reg .pred p; ld.param.b64 x, [in]; "
         "ld.global.v4.b32 {a, b, c, d}, [x]; setp.eq.b32 p, a, 0;\n" +
         body + "\nst.global.b32 [x], d; }";
}

/// What a computed float goes through before it is stored.
const std::string kMended = " fcmp select";

class Lift : public testing::Test {
 protected:
  Result<ir::ThreadKernel> lift(const std::string& text, std::string_view kernel = "k") {
    const Result<ptx::Module> module = ptx::parse(".version 8.1 .target sm_90 " + text);
    HEDDLE_TRY(module);
    output_ = std::make_unique<llvm::Module>("test", context_);
    return liftKernel(*module, kernel, *output_);
  }

  /// The names of the instructions that `body` becomes, without casts between types of one width.
  std::string shapeOf(const std::string& body) {
    const Result<ir::ThreadKernel> kernel = lift(kernelAround(body));
    if (!kernel) return kernel.error().message;
    std::string names;
    for (const llvm::Instruction& instruction : llvm::instructions(kernel->function)) {
      if (llvm::isa<llvm::BitCastInst, llvm::ExtractValueInst, llvm::ReturnInst>(instruction)) continue;
      if (ir::Operation(&instruction).accessesMemory()) continue;
      EXPECT_FALSE(instruction.hasPoisonGeneratingFlags());
      EXPECT_FALSE(llvm::isa<llvm::FPMathOperator>(instruction) && instruction.getFastMathFlags().any());
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (!names.empty()) names += ' ';
      names += call != nullptr ? call->getCalledFunction()->getName().split('.').second.split('.').first
                               : instruction.getOpcodeName();
    }
    return names;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> output_;
};

TEST_F(Lift, CommonCasesAreOneInstruction) {
  EXPECT_EQ(shapeOf("shl.b32 d, a, 3;"), "shl");
  EXPECT_EQ(shapeOf("shr.s32 d, a, 40;"), "ashr");
  EXPECT_EQ(shapeOf("div.s32 d, a, 7;"), "sdiv");
  EXPECT_EQ(shapeOf("rem.u32 d, a, 7;"), "urem");
  EXPECT_EQ(shapeOf("shf.l.wrap.b32 d, a, b, 5;"), "fshl");
  EXPECT_EQ(shapeOf("cvt.rzi.s32.f32 d, a;"), "fptosi");
  EXPECT_EQ(shapeOf("add.rn.f32 d, a, b;"), "fadd" + kMended);
  EXPECT_EQ(shapeOf("cvta.to.global.u64 x, x;"), "");
  EXPECT_EQ(shapeOf("mul.wide.s32 x, a, 4;"), "sext mul");
}

TEST_F(Lift, AGuardIsASelectUnlessTheInstructionHasEffects) {
  EXPECT_EQ(shapeOf("@p add.s32 d, a, b;"), "icmp add select");
  EXPECT_EQ(shapeOf("@p ld.global.b32 d, [x+4];"), "icmp br add br phi");
}

TEST_F(Lift, FusesAProductThatHasNoOtherUse) {
  EXPECT_EQ(shapeOf("mul.f32 a, a, b; add.f32 d, c, a;"), "fma" + kMended);
  EXPECT_EQ(shapeOf("mul.f32 a, a, b; bra L; L: sub.f32 d, a, c;"), "br fneg fma" + kMended);
  EXPECT_EQ(shapeOf("mul.rn.f32 a, a, b; add.f32 d, a, c;"), "fmul fadd" + kMended);
  EXPECT_EQ(shapeOf("mul.f32 a, a, b; add.f32 d, a, c; st.global.b32 [x], a;"), "fmul fadd" + kMended + kMended);
}

TEST_F(Lift, FlushesNoValueTwice) {
  const std::string flush = "and icmp and select";
  EXPECT_EQ(shapeOf("add.ftz.f32 a, a, 1.0; add.ftz.f32 d, a, 2.0;"), flush + " fadd " + flush + " fadd " + flush);
  EXPECT_EQ(shapeOf("mul.ftz.f32 a, a, 3.0; add.ftz.f32 d, a, 2.0;"), flush + " fma " + flush);
}

TEST_F(Lift, ErrorsNameTheInstructionAndItsLine) {
  EXPECT_EQ(shapeOf("add.s32 d, a;"), "PTX line 2: 'add.s32': it has too few operands");
  EXPECT_EQ(shapeOf("shl.f32 d, a, b;"), "PTX line 2: 'shl.f32': it does not take operands of this type");
  EXPECT_EQ(shapeOf("setp.s32 p, a, b;").find("PTX line 2: 'setp.s32': it needs one of .eq .ne"), 0U);
  EXPECT_EQ(shapeOf("add.rs.f32 d, a, b;"),
            "PTX line 2: 'add.rs.f32': the CPU device does not support the modifier .rs here");
  EXPECT_EQ(shapeOf("tcgen05.wait::ld.sync.aligned;"),
            "PTX line 2: 'tcgen05.wait::ld.sync.aligned': the CPU device does not support tensor memory");
}

TEST_F(Lift, RefusesOnlyTheKernelThatReachesAnUnsupportedInstruction) {
  const std::string text =
      ".func f() { tcgen05.wait::ld.sync.aligned; } .entry bad() { call f; } .entry good() { ret; }";
  EXPECT_TRUE(lift(text, "good"));
  const Result<ir::ThreadKernel> bad = lift(text, "bad");
  ASSERT_FALSE(bad);
  EXPECT_EQ(bad.error().code, CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_NE(bad.error().message.find("tcgen05.wait"), std::string::npos);
}

TEST_F(Lift, KeepsWhereCodeWasInlined) {
  const Result<ir::ThreadKernel> kernel = lift(R"(
    .entry k() { .loc 1 7 3 .loc 2 20 5, function_name $name, inlined_at 1 7 3 ret; }
    .file 1 "main.cu" .file 2 "helper.h" .section .debug_str { $name: .b8 103, 0 })");
  ASSERT_TRUE(kernel);
  const llvm::DILocation* place = kernel->function->getEntryBlock().getTerminator()->getDebugLoc();
  EXPECT_EQ(place->getFilename().str(), "helper.h");
  EXPECT_EQ(place->getLine(), 20U);
  EXPECT_EQ(place->getScope()->getName().str(), "g");
  EXPECT_EQ(place->getInlinedAt()->getFilename().str(), "main.cu");
  EXPECT_EQ(place->getInlinedAt()->getLine(), 7U);
}

}  // namespace
}  // namespace heddle::lift
