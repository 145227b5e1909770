#include "engine/lift/lift.h"

#include <fmt/core.h>
#include <llvm/IR/Verifier.h>

#include "engine/lift/lifter.h"

namespace heddle::lift {
namespace {

void declareFunctions(Program& program, llvm::Module& output) {
  const auto& all = program.module.functions;
  program.calleesExit =
      llvm::any_of(program.layout.functions, [&](uint32_t index) { return !all[index].isKernel && all[index].exits; });
  for (const uint32_t index : program.layout.functions) {
    const ptx::Function& syntax = all[index];
    llvm::Function* function = llvm::Function::Create(
        signatureOf(output.getContext(), syntax, program.calleesExit),
        syntax.isKernel ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage, syntax.name, output);
    function->setConvergent();
    function->setDoesNotThrow();
    function->addFnAttr(llvm::Attribute::NoBuiltin);
    program.functions[index] = function;
  }
}

/// Lifting checks the types of most operands itself. LLVM finds what is left, such as `popc.f32`.
Status verify(const llvm::Function& function) {
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (!llvm::verifyFunction(function, &stream)) return {};
  return Error{
      fmt::format("an instruction of '{}' has operands of the wrong type: {}", function.getName().str(), complaint),
      CUDA_ERROR_INVALID_PTX};
}

Status liftFunctions(Program& program) {
  for (const uint32_t index : program.layout.functions) {
    const Result<ptx::Body> body = ptx::parseBody(program.module, program.module.functions[index]);
    HEDDLE_TRY(body);
    HEDDLE_TRY(Lifter(program, index, *body).run());
  }
  program.lines.finish();
  for (const auto& [index, function] : program.functions) HEDDLE_TRY(verify(*function));
  return {};
}

}  // namespace

Result<ir::ThreadKernel> liftKernel(const ptx::Module& module, std::string_view name, llvm::Module& output,
                                    Wishes wishes) {
  const ptx::Function* kernel = module.findKernel(name);
  if (kernel == nullptr) return Error{fmt::format("the PTX has no kernel called '{}'", name), CUDA_ERROR_NOT_FOUND};
  const Result<ptx::KernelLayout> layout = ptx::layOut(module, *kernel);
  HEDDLE_TRY(layout);

  Program program{.module = module,
                  .layout = *layout,
                  .lines = SourceLines(module, output, wishes.keepsLines),
                  .nextLocalId = kFirstLocalVariableId + static_cast<uint32_t>(module.variables.size()),
                  .marksInstructions = (wishes.probes & abi::kProbeFlow) != 0,
                  .hasProbes = wishes.probes != 0};
  declareFunctions(program, output);
  HEDDLE_TRY(liftFunctions(program));
  std::vector<abi::ProbeObject> shared;
  for (const ptx::SharedSlot& slot : layout->shared) {
    shared.push_back({abi::ProbeObject::Kind::Shared, slot.variable, slot.offset, slot.bytes});
  }
  return ir::ThreadKernel{.function = program.functions.front().second,
                          .parameterBytes = layout->parameterBytes,
                          .staticSharedBytes = layout->staticSharedBytes,
                          .usesDynamicShared = layout->usesDynamicShared,
                          .reachesCluster = program.reachesCluster,
                          .probes = wishes.probes,
                          .sharedVariables = std::move(shared)};
}

}  // namespace heddle::lift
