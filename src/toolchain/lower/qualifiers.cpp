// The qualifiers of kernels that reach heddle-lower as annotations.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

/// The fields of an entry of llvm.global.annotations, and the arguments of llvm.var.annotation.
enum AnnotationField : uint8_t { Annotated, AnnotationName, AnnotationFile, AnnotationLine, AnnotationValues };

llvm::StringRef nameOfAnnotation(const llvm::User& annotation) {
  llvm::StringRef name;
  llvm::getConstantStringInfo(annotation.getOperand(AnnotationName)->stripPointerCasts(), name);
  return name;
}

llvm::SmallVector<uint64_t, 3> valuesOfAnnotation(const llvm::User& annotation) {
  llvm::SmallVector<uint64_t, 3> values;
  const auto* list = llvm::dyn_cast<llvm::GlobalVariable>(annotation.getOperand(AnnotationValues)->stripPointerCasts());
  for (unsigned at = 0; list != nullptr && at < list->getValueType()->getNumContainedTypes(); ++at) {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(list->getInitializer()->getAggregateElement(at));
    values.push_back(number != nullptr && !number->isNegative() ? number->getLimitedValue() : 0);
  }
  return values;
}

Status qualifyKernel(llvm::Function& kernel, llvm::StringRef qualifier, llvm::SmallVector<uint64_t, 3> values) {
  const auto refuse = [&](const std::string& reason) {
    return Error{placeOfDefinition(kernel) + "kernel '" + llvm::demangle(kernel.getName()) + "' has " + reason};
  };
  if (qualifier == kMostRegisters) {
    if (values.size() != 1 || values[0] == 0) return refuse("a __maxnreg__ that is not a positive integer");
    annotateForBackend(kernel, "maxnreg", numberAsMetadata(kernel.getContext(), values[0]));
  } else if (qualifier == kClusterDimensions) {
    if (values.size() > 3 || llvm::is_contained(values, 0U))
      return refuse("a __cluster_dims__ that is not up to three positive integers");
    if (!kernel.getFnAttribute("target-cpu").getValueAsString().starts_with("sm_90"))
      return refuse("__cluster_dims__, which needs -arch=sm_90 or later");
    std::string shape;
    for (unsigned axis = 0; axis < 3 && !values.empty(); ++axis)
      shape += (axis == 0 ? "" : ", ") + std::to_string(axis < values.size() ? values[axis] : 1);
    kernel.addFnAttr(kClusterDimensions, shape);
  }
  return {};
}

void takeParameterAnnotations(llvm::Function& intrinsic) {
  for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
    auto* annotation = llvm::cast<llvm::CallInst>(user);
    auto* parameter = llvm::dyn_cast<llvm::Argument>(annotation->getOperand(Annotated));
    if (parameter != nullptr && parameter->hasByValAttr() && nameOfAnnotation(*annotation) == kGridConstant)
      parameter->addAttr(llvm::Attribute::get(intrinsic.getContext(), kGridConstant));
    annotation->eraseFromParent();
  }
}

/// The back end keeps a parameter in its own space only if it knows every user of its address, and otherwise reads
/// all of it through generic addresses. It knows conversions to integers.
void hideOtherUsers(llvm::Value& address) {
  for (llvm::Use& use : llvm::make_early_inc_range(address.uses())) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::GetElementPtrInst>(user)) hideOtherUsers(*user);
    if (llvm::isa<llvm::GetElementPtrInst, llvm::LoadInst, llvm::PtrToIntInst, llvm::CallInst>(user)) continue;
    auto* defined = llvm::dyn_cast<llvm::Instruction>(&address);
    llvm::IRBuilder<> ir(defined != nullptr ? defined->getNextNode() : &user->getFunction()->getEntryBlock().front());
    use.set(ir.CreateIntToPtr(ir.CreatePtrToInt(&address, ir.getInt64Ty()), address.getType()));
  }
}

}  // namespace

llvm::Metadata* numberAsMetadata(llvm::LLVMContext& context, uint64_t number) {
  return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), number));
}

void annotateForBackend(llvm::GlobalValue& value, const char* name, llvm::Metadata* setting) {
  llvm::LLVMContext& context = value.getContext();
  value.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          context, {llvm::ConstantAsMetadata::get(&value), llvm::MDString::get(context, name), setting}));
}

Status takeQualifiers(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() == llvm::Intrinsic::var_annotation) takeParameterAnnotations(function);
  }
  // The back end reads a kernel's annotations once, and may do so while the kernel is optimised.
  for (llvm::Function* kernel : kernelsOf(module)) {
    llvm::SmallVector<llvm::Metadata*> positions;
    for (const llvm::Argument& parameter : llvm::make_filter_range(kernel->args(), isGridConstant))
      positions.push_back(numberAsMetadata(module.getContext(), parameter.getArgNo() + 1));
    if (!positions.empty())
      annotateForBackend(*kernel, "grid_constant", llvm::MDNode::get(module.getContext(), positions));
  }
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return {};
  for (llvm::Value* entry : annotations->getInitializer()->operand_values()) {
    const auto& annotation = *llvm::cast<llvm::User>(entry);
    if (auto* kernel = llvm::dyn_cast<llvm::Function>(annotation.getOperand(Annotated)->stripPointerCasts()))
      HEDDLE_TRY(qualifyKernel(*kernel, nameOfAnnotation(annotation), valuesOfAnnotation(annotation)));
  }
  annotations->eraseFromParent();
  return {};
}

bool isGridConstant(const llvm::Argument& parameter) {
  return parameter.getParent()->getAttributes().hasParamAttr(parameter.getArgNo(), kGridConstant);
}

void keepGridConstantsInPlace(llvm::Module& module) {
  for (llvm::Function* kernel : kernelsOf(module)) {
    for (llvm::Argument& parameter : llvm::make_filter_range(kernel->args(), isGridConstant)) hideOtherUsers(parameter);
  }
}

}  // namespace heddle::compiler
