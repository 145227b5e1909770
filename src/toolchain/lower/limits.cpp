// What a GPU's assembler would refuse, so that a program fails here as it would there.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

constexpr uint64_t kMostStaticShared = 48 << 10, kMostStaticSharedIfSpecific = 227 << 10, kMostConstant = 64 << 10;

std::string quotedName(const llvm::GlobalValue& value) { return "'" + llvm::demangle(value.getName()) + "'"; }

struct Occupied {
  uint64_t bytes = 0;
  uint64_t largestBytes = 0;
  const llvm::GlobalVariable* largest = nullptr;

  void add(const llvm::GlobalVariable& variable, unsigned space) {
    if (variable.getAddressSpace() != space || variable.isDeclaration()) return;
    const uint64_t size = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
    bytes = llvm::alignTo(bytes, variable.getAlign().valueOrOne()) + size;
    if (size <= largestBytes) return;
    largestBytes = size;
    largest = &variable;
  }

  std::string against(uint64_t limit) const {
    return ", and a GPU allows " + std::to_string(limit) + "; the largest variable is " + quotedName(*largest) +
           ", with " + std::to_string(largestBytes);
  }
};

/// The kernel, the functions that it names, and the constants and variables that any of them names.
llvm::SetVector<const llvm::Constant*> reachedFrom(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Constant*> reached;
  const auto addOperands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      if (llvm::isa<llvm::GlobalValue, llvm::ConstantExpr>(operand))
        reached.insert(llvm::cast<llvm::Constant>(operand));
    }
  };
  reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached[next])) {
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) addOperands(instruction);
    } else if (llvm::isa<llvm::ConstantExpr>(reached[next])) {
      addOperands(*reached[next]);
    }
  }
  return reached;
}

Occupied staticSharedOf(const llvm::Function& kernel) {
  const llvm::SetVector<const llvm::Constant*> reached = reachedFrom(kernel);
  Occupied shared;
  for (const llvm::GlobalVariable& variable : kernel.getParent()->globals()) {
    if (reached.contains(&variable)) shared.add(variable, kSharedAddresses);
  }
  return shared;
}

uint64_t frameBytesOf(const llvm::Function& kernel) {
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : kernel.getEntryBlock()) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca())
      bytes = llvm::alignTo(bytes, local->getAlign()) + *local->getAllocationSize(kernel.getDataLayout());
  }
  return bytes;
}

Status checkStaticShared(const llvm::Function& kernel) {
  const Occupied shared = staticSharedOf(kernel);
  const bool isSpecific = kernel.getFnAttribute("target-cpu").getValueAsString().ends_with("a") ||
                          kernel.getFnAttribute(kTarget).getValueAsString().ends_with("a");
  const uint64_t limit = isSpecific ? kMostStaticSharedIfSpecific : kMostStaticShared;
  if (shared.bytes <= limit) return {};
  return Error{placeOfDefinition(kernel) + "kernel " + quotedName(kernel) + " uses " + std::to_string(shared.bytes) +
               " bytes of static shared memory" + shared.against(limit) +
               ". For more, declare it `extern __shared__`, give the size at the launch, and raise "
               "cudaFuncAttributeMaxDynamicSharedMemorySize"};
}

}  // namespace

std::string placeOfDefinition(const llvm::GlobalValue& value) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  const llvm::DISubprogram* source = function != nullptr ? function->getSubprogram() : nullptr;
  if (source == nullptr) return placeOfUse(value);
  return placeIn(*source, source->getLine());
}

uint64_t freeConstantBytes(const llvm::Module& module) {
  Occupied constant;
  for (const llvm::GlobalVariable& variable : module.globals()) constant.add(variable, kConstantAddresses);
  return kMostConstant - std::min(kMostConstant, constant.bytes);
}

Status checkMemoryLimits(const llvm::Module& module) {
  Occupied constant, shared;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    constant.add(variable, kConstantAddresses);
    shared.add(variable, kSharedAddresses);
  }
  if (constant.bytes > kMostConstant) {
    return Error{placeOfUse(*constant.largest) + "the device code has " + std::to_string(constant.bytes) +
                 " bytes of constant memory" + constant.against(kMostConstant) + ". Make large tables `__device__`"};
  }
  if (shared.bytes <= kMostStaticShared) return {};
  for (const llvm::Function* kernel : kernelsOf(module)) HEDDLE_TRY(checkStaticShared(*kernel));
  return {};
}

Status checkInitialisers(const llvm::Module& module) {
  llvm::DenseMap<const llvm::Constant*, bool> isFinished;
  const std::function<const llvm::GlobalVariable*(const llvm::Constant&)> circleFrom =
      [&](const llvm::Constant& constant) -> const llvm::GlobalVariable* {
    if (constant.getNumOperands() == 0 || llvm::isa<llvm::Function, llvm::BlockAddress>(constant)) return nullptr;
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant);
    if (const auto [known, isNew] = isFinished.try_emplace(&constant, variable == nullptr);
        !isNew && variable != nullptr)
      return known->second ? nullptr : variable;
    for (const llvm::Value* part : constant.operand_values()) {
      if (const llvm::GlobalVariable* found = circleFrom(*llvm::cast<llvm::Constant>(part))) return found;
    }
    isFinished[&constant] = true;
    return nullptr;
  };
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (const llvm::GlobalVariable* found = circleFrom(variable)) {
      return Error{placeOfUse(*found) + "the initial value of " + quotedName(*found) +
                   " leads back to its own address, which a GPU's variable cannot; set it in a kernel"};
    }
  }
  return {};
}

std::string describeUsage(const llvm::Module& module) {
  std::string text;
  for (const llvm::Function* kernel : kernelsOf(module)) {
    if (kernel->isDeclaration()) continue;
    text += "heddle info    : Compiling entry function '" + kernel->getName().str() + "' for '" +
            newestValueOf(module, kTarget) + "'\n    " + std::to_string(frameBytesOf(*kernel)) +
            " bytes stack frame, " + std::to_string(staticSharedOf(*kernel).bytes) + " bytes smem\n";
  }
  if (text.empty()) return text;
  return text +
         "heddle info    : Only NVIDIA's ptxas can count registers and spills; `heddle profile` estimates the "
         "registers\n";
}

Status keepNamesInAscii(llvm::Module& module) {
  for (llvm::GlobalValue& value : module.global_values()) {
    if (llvm::isASCII(value.getName()) || (value.isDeclaration() && value.use_empty())) continue;
    if (!value.hasLocalLinkage() && value.getAddressSpace() != kSharedAddresses) {
      return Error{
          placeOfDefinition(value) + "the name " + quotedName(value) +
          " has a letter outside ASCII, which the name of a kernel or a variable on a GPU cannot have; rename it"};
    }
    // A mangled name stays well formed if its length does not change.
    std::string name = value.getName().str();
    std::ranges::replace_if(name, [](char letter) { return !llvm::isASCII(letter); }, '_');
    value.setName(name);
  }
  return {};
}

}  // namespace heddle::compiler
