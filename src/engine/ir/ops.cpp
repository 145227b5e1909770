#include "engine/ir/ops.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/IR/Module.h>

#include <array>
#include <bit>

namespace heddle::ir {
namespace {

constexpr llvm::StringLiteral kPrefix = "heddle.";
constexpr std::array<llvm::StringLiteral, 16> kOpNames = {"",      "special", "variable", "shared", "local", "generic",
                                                          "load",  "store",   "atomic",   "fence",  "sync",  "service",
                                                          "fault", "probe",   "rsqrt",    "address"};

void describeType(llvm::raw_ostream& name, llvm::Type* type) {
  if (auto* fields = llvm::dyn_cast<llvm::StructType>(type)) {
    name << ".s" << fields->getNumElements();
    for (llvm::Type* field : fields->elements()) describeType(name, field);
  } else {
    name << '.' << *type;
  }
}

/// Tells LLVM what it may move, merge and delete.
void describeEffects(llvm::CallInst& call, Op op, uint32_t detail) {
  call.setDoesNotThrow();
  if (op == Op::Fault) {
    call.setDoesNotReturn();
    call.addFnAttr(llvm::Attribute::Cold);
  }
  const bool isLoad = op == Op::Load;
  const auto access = std::bit_cast<Access>(detail);
  if (op <= Op::ToGeneric || op >= Op::Rsqrt || (isLoad && access.space == abi::Space::Parameter)) {
    call.setDoesNotAccessMemory();
    call.addFnAttr(llvm::Attribute::WillReturn);
    if (!isLoad) call.getCalledFunction()->setSpeculatable();
  } else if (isLoad && access.order == Order::Weak) {
    call.setOnlyReadsMemory();
    call.addFnAttr(llvm::Attribute::WillReturn);
  } else if (op == Op::Sync || op == Op::Service) {
    // On the function, since instcombine takes the attribute from a call whose callee lacks it.
    call.getCalledFunction()->setConvergent();
    call.setCannotMerge();
  } else if (op == Op::Probe) {
    call.getCalledFunction()->setConvergent();
    call.setCannotMerge();
    call.setOnlyAccessesInaccessibleMemory();
  }
}

Values fieldsOf(Builder& ir, llvm::Value* aggregate) {
  Values fields;
  for (unsigned i = 0; i < aggregate->getType()->getStructNumElements(); ++i) {
    fields.push_back(ir.CreateExtractValue(aggregate, i));
  }
  return fields;
}

Values exchange(Builder& ir, Op op, uint32_t detail, llvm::ArrayRef<llvm::Value*> operands,
                llvm::ArrayRef<llvm::Type*> results) {
  if (results.empty()) {
    create(ir, op, detail, ir.getVoidTy(), operands);
    return {};
  }
  return fieldsOf(ir, create(ir, op, detail, llvm::StructType::get(ir.getContext(), results), operands));
}

}  // namespace

Operation::Operation(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr) return;
  llvm::StringRef name = callee->getName();
  if (!name.consume_front(kPrefix)) return;
  const auto* found = llvm::find(kOpNames, name.split('.').first);
  if (found == kOpNames.end()) return;
  call_ = const_cast<llvm::CallInst*>(call);
  op_ = static_cast<Op>(found - kOpNames.begin());
}

uint32_t Operation::detail() const { return llvm::cast<llvm::ConstantInt>(call_->getArgOperand(0))->getZExtValue(); }

Access Operation::access() const { return std::bit_cast<Access>(detail()); }

Values Operation::operands(unsigned first) const { return {call_->arg_begin() + 1 + first, call_->arg_end()}; }

llvm::Type* Operation::elementType() const {
  return is(Op::Load) ? call_->getType()->getStructElementType(0) : operand(1)->getType();
}

unsigned Operation::elementCount() const {
  if (is(Op::Load)) return call_->getType()->getStructNumElements();
  return is(Op::Store) ? operandCount() - 1 : 1;
}

llvm::IntegerType* addressType(Builder& ir, abi::Space space) { return ir.getIntNTy(abi::isWindowed(space) ? 32 : 64); }

uint32_t pack(Access access) { return std::bit_cast<uint32_t>(access); }

llvm::CallInst* create(Builder& ir, Op op, uint32_t detail, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallString<64> text;
  llvm::raw_svector_ostream name(text);
  name << kPrefix << kOpNames[static_cast<size_t>(op)];
  describeType(name, result);
  Values arguments = {ir.getInt32(detail)};
  llvm::SmallVector<llvm::Type*, 4> types = {ir.getInt32Ty()};
  for (llvm::Value* operand : operands) {
    arguments.push_back(operand);
    types.push_back(operand->getType());
    describeType(name, operand->getType());
  }
  // The detail is in the name too, so that LLVM never merges two operations into one whose detail is a phi.
  name << '.' << llvm::utohexstr(detail);
  llvm::Module& module = *ir.GetInsertBlock()->getModule();
  llvm::CallInst* call =
      ir.CreateCall(module.getOrInsertFunction(text, llvm::FunctionType::get(result, types, false)), arguments);
  describeEffects(*call, op, detail);
  return call;
}

llvm::Value* special(Builder& ir, Special which) {
  return create(ir, Op::Special, static_cast<uint32_t>(which), ir.getIntNTy(which >= Special::GridId ? 64 : 32), {});
}

llvm::Value* variable(Builder& ir, uint32_t index) { return create(ir, Op::Variable, index, ir.getInt64Ty(), {}); }

llvm::Value* shared(Builder& ir, uint32_t index, uint32_t offset) {
  return create(ir, Op::Shared, index, ir.getInt32Ty(), {ir.getInt32(offset)});
}

llvm::Value* local(Builder& ir, uint32_t id, uint32_t bytes, uint32_t alignment) {
  return create(ir, Op::Local, id, ir.getInt32Ty(), {ir.getInt32(bytes), ir.getInt32(alignment)});
}

llvm::Value* toGeneric(Builder& ir, abi::Space space, llvm::Value* offset) {
  return create(ir, Op::ToGeneric, static_cast<uint32_t>(space), ir.getInt64Ty(), {offset});
}

Values load(Builder& ir, Access access, llvm::Value* address, llvm::Type* element, unsigned count) {
  const llvm::SmallVector<llvm::Type*, 4> fields(count, element);
  return exchange(ir, Op::Load, pack(access), {address}, fields);
}

void store(Builder& ir, Access access, llvm::Value* address, llvm::ArrayRef<llvm::Value*> elements) {
  Values operands = {address};
  llvm::append_range(operands, elements);
  create(ir, Op::Store, pack(access), ir.getVoidTy(), operands);
}

llvm::Value* atomic(Builder& ir, Access access, llvm::Value* address, llvm::ArrayRef<llvm::Value*> operands) {
  Values all = {address};
  llvm::append_range(all, operands);
  return create(ir, Op::Atomic, pack(access), operands.front()->getType(), all);
}

void fence(Builder& ir, Order order, Scope scope) {
  create(ir, Op::Fence, pack({.order = order, .scope = scope}), ir.getVoidTy(), {});
}

Values sync(Builder& ir, abi::Sync sync, llvm::ArrayRef<llvm::Value*> operands, llvm::ArrayRef<llvm::Type*> results) {
  return exchange(ir, Op::Sync, static_cast<uint32_t>(sync), operands, results);
}

Values service(Builder& ir, abi::Service service, llvm::ArrayRef<llvm::Value*> operands,
               llvm::ArrayRef<llvm::Type*> results) {
  return exchange(ir, Op::Service, static_cast<uint32_t>(service), operands, results);
}

void fault(Builder& ir, abi::Fault fault) {
  create(ir, Op::Fault, static_cast<uint32_t>(fault), ir.getVoidTy(), {});
  ir.CreateUnreachable();
}

llvm::Value* rsqrt(Builder& ir, llvm::Value* value) { return create(ir, Op::Rsqrt, 0, value->getType(), {value}); }

}  // namespace heddle::ir
