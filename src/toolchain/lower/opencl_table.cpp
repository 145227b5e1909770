#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/opencl_steps.h"

namespace heddle::compiler::opencl {
namespace {

uint64_t numberAt(const llvm::MDNode* node, unsigned index) {
  return node != nullptr ? llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue() : 0;
}

std::string hintedType(const llvm::MDNode& hint) {
  llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const std::string size = vector != nullptr ? std::to_string(vector->getNumElements()) : "";
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFPOrFPVectorTy()) return (bits == 16 ? "half" : bits == 32 ? "float" : "double") + size;
  const std::string name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return (numberAt(&hint, 1) != 0 ? "" : "u") + name + size;
}

void writeAttributes(llvm::raw_ostream& out, const llvm::Function& kernel) {
  llvm::ListSeparator space(" ");
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
    const llvm::MDNode* size = kernel.getMetadata(name);
    if (size == nullptr) continue;
    out << space << name << '(' << numberAt(size, 0) << ',' << numberAt(size, 1) << ',' << numberAt(size, 2) << ')';
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    out << space << "vec_type_hint(" << hintedType(*hint) << ')';
  }
}

void writeArgument(llvm::raw_ostream& out, const llvm::Argument& argument) {
  const llvm::Function& kernel = *argument.getParent();
  const auto text = [&](const char* list) {
    return llvm::cast<llvm::MDString>(kernel.getMetadata(list)->getOperand(argument.getArgNo()))->getString();
  };
  llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  out << "argument\t" << text("kernel_arg_name") << '\t'
      << numberAt(kernel.getMetadata("kernel_arg_addr_space"), argument.getArgNo()) << '\t'
      << kernel.getDataLayout().getTypeAllocSize(type) << '\t' << text("kernel_arg_type") << '\t'
      << text("kernel_arg_type_qual") << '\n';
}

}  // namespace

std::string describeKernels(const llvm::Module& module) {
  std::string table;
  llvm::raw_string_ostream out(table);
  for (const llvm::Function* kernel : kernelsOf(module)) {
    if (kernel->isDeclaration()) continue;
    out << "kernel\t" << kernel->getName() << '\t';
    for (unsigned axis = 0; axis < 3; ++axis)
      out << numberAt(kernel->getMetadata("reqd_work_group_size"), axis) << '\t';
    writeAttributes(out, *kernel);
    out << '\n';
    for (const llvm::Argument& argument : kernel->args()) writeArgument(out, argument);
  }
  return table;
}

}  // namespace heddle::compiler::opencl
