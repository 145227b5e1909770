#include "engine/ir/ops.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/IR/Module.h>

#include <array>
#include <bit>

namespace heddle::ir {
namespace {

constexpr llvm::StringLiteral kPrefix = "heddle.";
constexpr OpFacts kOps[] = {
#define OP(op, name, operands, result, effect, lanes, lifetime) \
  {name, {operands, result}, Effect::effect, Lanes::lanes, Lifetime::lifetime},
#include "engine/ir/ops.def"
};

void describeType(llvm::raw_ostream& name, llvm::Type* type) {
  if (auto* fields = llvm::dyn_cast<llvm::StructType>(type)) {
    name << ".s" << fields->getNumElements();
    for (llvm::Type* field : fields->elements()) describeType(name, field);
  } else if (type->isIntegerTy()) {
    name << ".i" << type->getIntegerBitWidth();
  } else {
    name << '.' << *type;
  }
}

void describeEffects(llvm::CallInst& call, Op op, uint32_t detail) {
  call.setDoesNotThrow();
  switch (factsOf(op).effect) {
    case Effect::None:
      call.getCalledFunction()->setSpeculatable();
      [[fallthrough]];
    case Effect::Pinned:
      call.setDoesNotAccessMemory();
      return call.addFnAttr(llvm::Attribute::WillReturn);
    case Effect::ByAccess: {
      const auto access = std::bit_cast<Access>(detail);
      const bool readsParameter = access.space == abi::Space::Parameter;
      if (op != Op::Load || (access.order != Order::Weak && !readsParameter)) return;
      readsParameter ? call.setDoesNotAccessMemory() : call.setOnlyReadsMemory();
      return call.addFnAttr(llvm::Attribute::WillReturn);
    }
    case Effect::ReadsTile:
      call.setOnlyReadsMemory();
      [[fallthrough]];
    case Effect::WritesTile:
      call.setOnlyAccessesInaccessibleMemory();
      return call.addFnAttr(llvm::Attribute::WillReturn);
    case Effect::Memory:
      return;
    case Effect::TellsTool:
      call.setOnlyAccessesInaccessibleMemory();
      [[fallthrough]];
    case Effect::Convergent:
      // On the function, since instcombine takes the attribute from a call whose callee lacks it.
      call.getCalledFunction()->setConvergent();
      return call.setCannotMerge();
    case Effect::EndsKernel:
      call.setDoesNotReturn();
      return call.addFnAttr(llvm::Attribute::Cold);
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

const OpFacts& factsOf(Op op) { return kOps[static_cast<size_t>(op)]; }

std::optional<unsigned> axisOf(Special which, const Axes& axes) {
  const auto* found = llvm::find(axes, which);
  return found != axes.end() ? std::optional<unsigned>(found - axes.begin()) : std::nullopt;
}

Operation::Operation(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || callee->isIntrinsic()) return;
  llvm::StringRef name = callee->getName();
  if (!name.consume_front(kPrefix)) return;
  const auto* found = std::ranges::find(kOps, std::string_view(name.split('.').first), &OpFacts::name);
  if (found == std::end(kOps)) return;
  call_ = const_cast<llvm::CallInst*>(call);
  op_ = static_cast<Op>(found - kOps);
}

uint32_t Operation::detail() const { return llvm::cast<llvm::ConstantInt>(call_->getArgOperand(0))->getZExtValue(); }

Access Operation::access() const { return std::bit_cast<Access>(detail()); }

Values Operation::operands(unsigned first) const { return {call_->arg_begin() + 1 + first, call_->arg_end()}; }

llvm::Instruction* Operation::next() const {
  llvm::Instruction* next = call_->getNextNode();
  while (llvm::isa<llvm::ExtractValueInst>(next)) next = next->getNextNode();
  return next;
}

llvm::Type* Operation::elementType() const {
  return is(Op::Load) ? call_->getType()->getStructElementType(0) : operand(1)->getType();
}

unsigned Operation::elementCount() const {
  if (is(Op::Load)) return call_->getType()->getStructNumElements();
  return is(Op::Store) ? operandCount() - 1 : 1;
}

bool Operation::isIndivisible() const { return access().order != Order::Weak && !abi::isWindowed(access().space); }

llvm::Value* vectorOf(Builder& ir, llvm::ArrayRef<llvm::Value*> elements) {
  llvm::Value* vector =
      llvm::PoisonValue::get(llvm::FixedVectorType::get(elements.front()->getType(), elements.size()));
  for (const auto& [index, element] : llvm::enumerate(elements))
    vector = ir.CreateInsertElement(vector, element, index);
  return vector;
}

llvm::IntegerType* addressType(Builder& ir, abi::Space space) { return ir.getIntNTy(abi::isWindowed(space) ? 32 : 64); }

uint32_t pack(Access access) { return std::bit_cast<uint32_t>(access); }

llvm::CallInst* create(Builder& ir, Op op, uint32_t detail, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallString<64> text;
  llvm::raw_svector_ostream name(text);
  name << kPrefix << factsOf(op).name;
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
  const bool isWide = which == Special::GridId || which == Special::GridWorkspace;
  return create(ir, Op::Special, static_cast<uint32_t>(which), ir.getIntNTy(isWide ? 64 : 32), {});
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

Values tile(Builder& ir, abi::TileOp op, uint64_t form, llvm::ArrayRef<llvm::Value*> words) {
  Values operands = {ir.getInt64(form)};
  llvm::append_range(operands, words);
  const llvm::SmallVector<llvm::Type*> results(abi::arityOf(op, form).results, ir.getInt32Ty());
  return exchange(ir, Op::Tile, static_cast<uint32_t>(op), operands, results);
}

llvm::Constant* defineTable(const Operation& table) {
  llvm::Module& module = *table.call()->getModule();
  llvm::SmallVector<uint64_t> words;
  for (unsigned index = 0; index < table.operandCount(); ++index) words.push_back(table.constant(index));
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), words);
  auto* variable =
      new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents, "table");
  return llvm::ConstantExpr::getPtrToInt(variable, table.call()->getType());
}

void fault(Builder& ir, abi::Fault fault) {
  create(ir, Op::Fault, static_cast<uint32_t>(fault), ir.getVoidTy(), {});
  ir.CreateUnreachable();
}

llvm::Value* rsqrt(Builder& ir, llvm::Value* value) { return create(ir, Op::Rsqrt, 0, value->getType(), {value}); }

}  // namespace heddle::ir
