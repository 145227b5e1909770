#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/opencl_steps.h"

namespace heddle::compiler::opencl {
namespace {

/// A call's format and arguments, with each vector spelled out.
class ScalarPrint {
 public:
  ScalarPrint(llvm::CallInst& call, llvm::StringRef format) : ir_(&call), call_(call), rest_(format) {
    while (!rest_.empty()) {
      format_ += take(rest_.find('%'));
      if (rest_.consume_front("%%")) {
        format_ += "%%";
      } else if (!rest_.empty()) {
        convert();
      }
    }
  }

  bool lacksArguments() const { return next_ > call_.arg_size(); }

  void emit() {
    llvm::Value* buffer = llvm::ConstantPointerNull::get(ir_.getPtrTy());
    if (!values_.empty()) {
      auto* layout = llvm::StructType::get(ir_.getContext(),
                                           llvm::map_to_vector(values_, [](llvm::Value* v) { return v->getType(); }));
      buffer = llvm::IRBuilder<>(&call_.getFunction()->getEntryBlock().front()).CreateAlloca(layout, nullptr, "tmp");
      for (const auto& [index, value] : llvm::enumerate(values_)) {
        ir_.CreateStore(value, ir_.CreateStructGEP(layout, buffer, index));
      }
    }
    llvm::Value* text =
        ir_.CreateAddrSpaceCast(ir_.CreateGlobalString(format_, "format", kGlobalSpace), ir_.getPtrTy());
    llvm::Value* count = ir_.CreateCall(
        call_.getModule()->getOrInsertFunction("vprintf", ir_.getInt32Ty(), ir_.getPtrTy(), ir_.getPtrTy()),
        {text, buffer});
    call_.replaceAllUsesWith(ir_.CreateAShr(count, 31));  // OpenCL's gives 0 or -1.
    call_.eraseFromParent();
  }

 private:
  std::string take(size_t count) {
    const llvm::StringRef taken = rest_.take_front(count);
    rest_ = rest_.drop_front(taken.size());
    return taken.str();
  }

  llvm::Value* nextArgument() { return next_++ < call_.arg_size() ? call_.getArgOperand(next_ - 1) : ir_.getInt32(0); }

  void convert() {
    std::string conversion = take(rest_.find_first_not_of("-+ #0123456789.*", 1));
    for (size_t stars = llvm::count(conversion, '*'); stars > 0; --stars) add(nextArgument());
    if (rest_.consume_front("v")) take(rest_.find_first_not_of("0123456789"));
    const std::string length = take(rest_.find_first_not_of("hlz"));
    const std::string letter = take(1);
    // A GPU takes eight bytes for %hhd, so short integers are cut to size here and printed as int.
    conversion += (length.starts_with('h') ? "" : length) + letter;
    const unsigned bits = length == "hh" ? 8 : length == "h" ? 16 : 32;
    llvm::Value* value = nextArgument();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    for (unsigned at = 0; at < (vector != nullptr ? vector->getNumElements() : 1); ++at) {
      format_ += (at == 0 ? "" : ",") + conversion;
      llvm::Value* element = vector != nullptr ? ir_.CreateExtractElement(value, at) : value;
      if (element->getType()->isIntegerTy() && element->getType()->getIntegerBitWidth() <= 32) {
        const bool isSigned = letter == "d" || letter == "i";
        element =
            ir_.CreateIntCast(ir_.CreateIntCast(element, ir_.getIntNTy(bits), isSigned), ir_.getInt32Ty(), isSigned);
      }
      add(element);
    }
  }

  void add(llvm::Value* value) {
    llvm::Type* type = value->getType();
    if (type->isFloatingPointTy()) value = ir_.CreateFPExt(value, ir_.getDoubleTy());
    if (type->isPointerTy()) value = ir_.CreateAddrSpaceCast(value, ir_.getPtrTy());
    values_.push_back(value);
  }

  llvm::IRBuilder<> ir_;
  llvm::CallInst& call_;
  llvm::StringRef rest_;
  unsigned next_ = 1;
  std::string format_;
  std::vector<llvm::Value*> values_;
};

}  // namespace

Status lowerPrintf(llvm::Module& module) {
  llvm::Function* print = module.getFunction("printf");
  if (print == nullptr || !print->isDeclaration()) return {};
  while (!print->use_empty()) {
    auto& call = *llvm::cast<llvm::CallInst>(*print->user_begin());
    llvm::StringRef format;
    if (!llvm::getConstantStringInfo(call.getArgOperand(0), format)) {
      return Error{placeOfUse(*print) + "the format of printf must be a string literal"};
    }
    ScalarPrint scalar(call, format);
    if (scalar.lacksArguments()) return Error{placeOfUse(*print) + "printf has fewer arguments than its format needs"};
    scalar.emit();
  }
  return {};
}

}  // namespace heddle::compiler::opencl
