#include "engine/thread/thread.h"

#include "engine/ir/walk.h"
#include "engine/thread/operations.h"

namespace heddle::thread {
namespace {

uint32_t countExchangeWords(llvm::Module& module) {
  unsigned words = 0;
  for (llvm::Function& function : module) {
    for (const ir::Operation& operation : ir::operationsOf(function)) {
      if (!operation.usesExchange()) continue;
      words = std::max({words, operation.operandCount(), operation.call()->getType()->getNumContainedTypes()});
    }
  }
  return words;
}

/// Replaces the function by one with `count` hidden parameters first. Its callers pass poison for them.
llvm::Function* addHiddenParameters(llvm::Function& function, unsigned count) {
  llvm::IRBuilder<> ir(function.getContext());
  llvm::SmallVector<llvm::Type*> types = {ir.getPtrTy(), ir.getInt32Ty(), ir.getInt32Ty(), ir.getInt64Ty()};
  types.truncate(count);
  llvm::append_range(types, function.getFunctionType()->params());
  auto* extended = llvm::Function::Create(llvm::FunctionType::get(function.getReturnType(), types, false),
                                          function.getLinkage(), "", function.getParent());
  extended->takeName(&function);
  extended->setSubprogram(function.getSubprogram());
  extended->splice(extended->end(), &function);
  for (llvm::Argument& argument : function.args())
    argument.replaceAllUsesWith(extended->getArg(count + argument.getArgNo()));

  for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    ir::Values arguments;
    for (unsigned i = 0; i < count; ++i) arguments.push_back(llvm::PoisonValue::get(types[i]));
    llvm::append_range(arguments, call->args());
    ir.SetInsertPoint(call);
    call->replaceAllUsesWith(ir.CreateCall(extended, arguments));
    call->eraseFromParent();
  }
  function.eraseFromParent();
  return extended;
}

ir::LoweredKernel lowerFunctions(const ir::ThreadKernel& kernel) {
  llvm::Module& module = *kernel.function->getParent();
  Program program = {kernel, nullptr, numberPoints(*kernel.function), countExchangeWords(module)};
  if (kernel.isDebugged) program.exchangeWords += ir::kDebuggerWords;
  llvm::SmallVector<llvm::Function*> callees;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && &function != kernel.function) callees.push_back(&function);
  }
  bool polls = false;
  for (const auto& [sync, point] : program.points) {
    polls |= ir::Operation(sync).is(abi::SyncKind::Poll);
    program.calleesSuspend |= llvm::cast<llvm::Instruction>(sync)->getFunction() != kernel.function;
  }
  program.entry = addHiddenParameters(*kernel.function, kLocalTopParameter);
  for (llvm::Function*& callee : callees) callee = addHiddenParameters(*callee, kHiddenParameters);

  // Each function gets room for one call, so that the stack limit is spent on recursion alone.
  uint32_t localBytes = kernel.localBytes + lowerOperations(*program.entry, program);
  for (llvm::Function* callee : callees) localBytes += lowerOperations(*callee, program);
  return {.entry = program.entry,
          .form = abi::Form::Threads,
          .localBytes = localBytes,
          .exchangeWords = program.exchangeWords,
          .recurses = !callees.empty(),
          .polls = polls};
}

}  // namespace

ir::Pipeline pipeline(ir::ThreadKernel& kernel, ir::LoweredKernel& lowered) {
  using enum ir::Stage::Need;
  const auto lower = [&] {
    lowered = lowerFunctions(kernel);
    kernel.function = lowered.entry;
  };
  return {
      {"insert-steps", kRequired, [&] { insertSteps(*kernel.function->getParent()); }},
      {"lower-threads", kRequired, lower, ir::kLowered},
      {"tidy-threads", kOptional,
       [&] { ir::runLlvmPasses(*kernel.function->getParent(), "function(early-cse,adce)"); }},
  };
}

}  // namespace heddle::thread
