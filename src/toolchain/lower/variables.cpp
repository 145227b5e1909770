#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

constexpr uint64_t kWidestAccess = 16;
constexpr uint64_t kLargestVectorCopy = 64;
constexpr uint64_t kWordBytes = 4;

/// The first scalar of what the pointer is seen to point at, or null.
llvm::Type* leadingScalar(const llvm::Value* pointer) {
  llvm::Type* type = nullptr;
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer)) type = local->getAllocatedType();
  if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) type = element->getResultElementType();
  while (type != nullptr && type->isAggregateType() && type->getNumContainedTypes() > 0)
    type = type->getContainedType(0);
  return type;
}

/// Elements of the members' own type need no conversions when they are taken apart.
llvm::Type* accessType(const llvm::MemCpyInst& copy, uint64_t bytes) {
  llvm::Type* element = llvm::Type::getInt32Ty(copy.getContext());
  for (llvm::Type* scalar : {leadingScalar(copy.getRawSource()), leadingScalar(copy.getRawDest())}) {
    if (scalar != nullptr && (scalar->isFloatTy() || scalar->isDoubleTy() || scalar->isIntegerTy(64))) element = scalar;
  }
  const uint64_t count = bytes * 8 / element->getScalarSizeInBits();
  return count == 1 ? element : llvm::FixedVectorType::get(element, count);
}

void makeVectorCopy(llvm::MemCpyInst& copy) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  const uint64_t width =
      std::min({copy.getDestAlign().valueOrOne().value(), copy.getSourceAlign().valueOrOne().value(), kWidestAccess});
  if (length == nullptr || width <= kWordBytes) return;
  const uint64_t bytes = length->getZExtValue();
  // Structures of pointers have 8-byte alignment too, and are better left to LLVM.
  if (bytes % width != 0 || bytes > (width == kWidestAccess ? kLargestVectorCopy : width)) return;
  llvm::Type* scalar = leadingScalar(copy.getRawDest());
  if (scalar == nullptr) scalar = leadingScalar(copy.getRawSource());
  if (scalar != nullptr ? scalar->isPointerTy() : width < kWidestAccess) return;

  llvm::IRBuilder<> ir(&copy);
  llvm::Type* type = accessType(copy, width);
  for (uint64_t offset = 0; offset < bytes; offset += width) {
    const auto at = [&](llvm::Value* base) {
      return offset == 0 ? base : ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), base, offset);
    };
    llvm::Value* value = ir.CreateAlignedLoad(type, at(copy.getRawSource()), llvm::Align(width), copy.isVolatile());
    ir.CreateAlignedStore(value, at(copy.getRawDest()), llvm::Align(width), copy.isVolatile());
  }
  copy.eraseFromParent();
}

llvm::Align alignmentForVectors(llvm::Align least, uint64_t bytes) {
  return std::max(least, llvm::Align(bytes == 0 ? 16 : llvm::bit_floor(std::min<uint64_t>(bytes, 16))));
}

}  // namespace

void markManagedVariables(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getSection() != kManagedSection) continue;
    variable.setSection("");
    annotateForBackend(variable, "managed", numberAsMetadata(module.getContext(), 1));
  }
}

void defineSizedSharedExterns(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::Type* type = variable.getValueType();
    if (variable.getAddressSpace() != kSharedSpace || !variable.isDeclaration() || !type->isSized()) continue;
    if (module.getDataLayout().getTypeAllocSize(type) == 0) {
      // Programs declare it as bytes, and keep anything there.
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(kWidestAccess)));
      continue;
    }
    variable.setInitializer(llvm::UndefValue::get(type));
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void exposeStaticVariables(llvm::Module& module) {
  constexpr unsigned kGlobalSpace = 1;
  constexpr unsigned kConstantSpace = 4;
  std::vector<llvm::GlobalValue*> exposed;
  for (llvm::GlobalVariable& variable : module.globals()) {
    // Clang has already made external those that this file's host code names.
    if (!variable.hasInternalLinkage() || variable.isConstant()) continue;
    if (!llvm::is_contained({kGlobalSpace, kConstantSpace}, variable.getAddressSpace())) continue;
    llvm::StringRef name = variable.getName();
    size_t length = 0;
    if (!name.consume_front("_ZL") || name.consumeInteger(10, length) || name.size() != length) continue;
    if (module.getNamedValue(name) != nullptr) continue;
    variable.setName(name.str());
    variable.setExternallyInitialized(true);
    exposed.push_back(&variable);
  }
  llvm::appendToCompilerUsed(module, exposed);
}

void alignSharedForVectors(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != kSharedAddresses) continue;
    variable.setAlignment(
        alignmentForVectors(layout.getPreferredAlign(&variable), layout.getTypeAllocSize(variable.getValueType())));
  }
}

void alignLocalsForVectors(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && local->isStaticAlloca())
        local->setAlignment(alignmentForVectors(local->getAlign(), *local->getAllocationSize(module.getDataLayout())));
    }
  }
}

void keepVectorCopies(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::memcpy) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users()))
      makeVectorCopy(*llvm::cast<llvm::MemCpyInst>(user));
  }
}

}  // namespace heddle::compiler
