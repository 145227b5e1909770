#include "engine/debuginfo/variables.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "engine/debuginfo/lines.h"
#include "engine/ir/frame_access.h"
#include "engine/ir/walk.h"
#include "engine/thread/operations.h"

namespace heddle::debugger {
namespace {

namespace dwarf = llvm::dwarf;

constexpr unsigned kLocalIdOperand = 2;

llvm::DIExpression* throughCell(llvm::LLVMContext& context) {
  return llvm::DIExpression::get(context, {dwarf::DW_OP_deref});
}

llvm::DIType* tripleType(llvm::DIBuilder& builder) {
  llvm::DIType* word = builder.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
  llvm::SmallVector<llvm::Metadata*> members;
  for (const char* name : {"x", "y", "z"}) {
    members.push_back(
        builder.createMemberType(nullptr, name, nullptr, 0, 32, 0, 32 * members.size(), llvm::DINode::FlagZero, word));
  }
  return builder.createStructType(nullptr, "uint3", nullptr, 0, 96, 0, llvm::DINode::FlagZero, nullptr,
                                  builder.getOrCreateArray(members));
}

/// Clang describes no `extern __shared__` array, so its type comes from the IR, which does not know signs.
llvm::DIType* openArrayType(llvm::DIBuilder& builder, const llvm::Type& array) {
  const llvm::Type* element = array.isArrayTy() ? array.getArrayElementType() : &array;
  llvm::DIType* type = builder.createBasicType("unsigned char", 8, dwarf::DW_ATE_unsigned_char);
  if (element->isFloatTy()) type = builder.createBasicType("float", 32, dwarf::DW_ATE_float);
  if (element->isDoubleTy()) type = builder.createBasicType("double", 64, dwarf::DW_ATE_float);
  if (element->isIntegerTy(16)) type = builder.createBasicType("short", 16, dwarf::DW_ATE_signed);
  if (element->isIntegerTy(32)) type = builder.createBasicType("int", 32, dwarf::DW_ATE_signed);
  if (element->isIntegerTy(64)) type = builder.createBasicType("long", 64, dwarf::DW_ATE_signed);
  return builder.createArrayType(0, 0, type, builder.getOrCreateArray({builder.getOrCreateSubrange(0, -1)}));
}

void describeLocalsOf(llvm::Function& function, llvm::ArrayRef<LocalVariable> locals) {
  llvm::DISubprogram* subprogram = function.getSubprogram();
  llvm::DIBuilder builder(*function.getParent());
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::IRBuilder<> ir(&entry, entry.begin());
  ir.SetCurrentDebugLocation(noLineIn(function));
  const ir::FrameAccess frame(ir, function.getArg(thread::kBlockParameter));
  llvm::Value* thread = function.getArg(thread::kThreadParameter);

  llvm::AllocaInst* index = ir.CreateAlloca(llvm::ArrayType::get(ir.getInt32Ty(), 3));
  llvm::Value* rest = thread;
  for (const ir::Special size : {ir::Special::BlockSizeX, ir::Special::BlockSizeY, ir::Special::BlockSizeZ}) {
    const unsigned axis = static_cast<unsigned>(size) - static_cast<unsigned>(ir::Special::BlockSizeX);
    ir.CreateStore(ir.CreateURem(rest, frame.special(size)), ir.CreateConstGEP1_32(ir.getInt32Ty(), index, axis));
    rest = ir.CreateUDiv(rest, frame.special(size));
  }
  builder.insertDeclare(index, builder.createAutoVariable(subprogram, "threadIdx", nullptr, 0, tripleType(builder)),
                        builder.createExpression(), noLineIn(function), &*ir.GetInsertPoint());

  llvm::Value* bytes = frame.blockField(ir.getInt32Ty(), offsetof(abi::Block, localBytes));
  llvm::Value* memory =
      ir.CreatePtrAdd(frame.blockField(ir.getPtrTy(), offsetof(abi::Block, local)), ir.CreateMul(thread, bytes));
  for (const LocalVariable& local : locals) {
    if (local.offset == nullptr || local.declared->getInlinedAtScope()->getSubprogram() != subprogram) continue;
    llvm::AllocaInst* cell = ir.CreateAlloca(ir.getPtrTy());
    builder.insertDeclare(cell, local.variable, throughCell(ir.getContext()), local.declared, &*ir.GetInsertPoint());
    const llvm::IRBuilderBase::InsertPointGuard guard(ir);
    if (auto* computed = llvm::dyn_cast<llvm::Instruction>(local.offset)) {
      ir.SetInsertPoint(computed->getParent(), std::next(computed->getIterator()));
      ir.SetCurrentDebugLocation(noLineIn(function));
    }
    ir.CreateStore(ir.CreatePtrAdd(memory, local.offset), cell);
  }
}

class GlobalDescriber {
 public:
  GlobalDescriber(llvm::Module& module, const llvm::Module& original)
      : module_(module),
        original_(original),
        builder_(module),
        ir_(module.getContext()),
        refresh_(llvm::Function::Create(llvm::FunctionType::get(ir_.getVoidTy(), {ir_.getPtrTy()}, false),
                                        llvm::GlobalValue::InternalLinkage, "heddle_refresh", module)),
        frame_(ir_, refresh_->getArg(0)) {
    ir_.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", refresh_));
    for (const llvm::Function& function : module) present_.insert(function.getSubprogram());
  }

  llvm::Function* run(const ptx::Module& source, const ptx::KernelLayout& layout) {
    llvm::Value* launch = frame_.blockField(ir_.getPtrTy(), offsetof(abi::Block, launch));
    addOwn("blockIdx", tripleType(builder_), offsetFrom(refresh_->getArg(0), offsetof(abi::Block, index)));
    addOwn("blockDim", tripleType(builder_), offsetFrom(launch, offsetof(abi::Launch, block)));
    addOwn("gridDim", tripleType(builder_), offsetFrom(launch, offsetof(abi::Launch, grid)));
    llvm::Value* shared = frame_.blockField(ir_.getPtrTy(), offsetof(abi::Block, shared));
    for (const ptx::SharedSlot& slot : layout.shared)
      addOriginal(source.variables[slot.variable].name, offsetFrom(shared, slot.offset));
    for (const auto& [index, variable] : llvm::enumerate(source.variables)) {
      if (variable.isInDeviceMemory()) addOriginal(variable.name, frame_.variable(index));
    }
    ir_.CreateRetVoid();

    // Of a unit's own list, constants remain. Its variables are those of the GPU.
    for (llvm::DICompileUnit* unit : module_.debug_compile_units()) {
      for (llvm::DIGlobalVariableExpression* old : unit->getGlobalVariables()) {
        if (old->getExpression()->isConstant() && isPresent(*old->getVariable())) lists_[unit].push_back(old);
      }
      unit->replaceGlobalVariables(llvm::MDTuple::get(module_.getContext(), lists_[unit]));
    }
    return refresh_;
  }

 private:
  llvm::Value* offsetFrom(llvm::Value* base, uint64_t offset) { return ir_.CreatePtrAdd(base, ir_.getInt64(offset)); }

  bool isPresent(const llvm::DIGlobalVariable& variable) const {
    const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable.getScope());
    return scope == nullptr || present_.contains(scope->getSubprogram());
  }

  llvm::GlobalVariable* newCell(llvm::Value* address) {
    auto* cell = new llvm::GlobalVariable(module_, address->getType(), false, llvm::GlobalValue::PrivateLinkage,
                                          llvm::Constant::getNullValue(address->getType()));
    ir_.CreateStore(address, cell, /*isVolatile=*/true);
    return cell;
  }

  /// It is static, so that gdb takes the one of the kernel that it stands in, and not the host's of the same name.
  void attach(llvm::GlobalVariable& cell, llvm::DICompileUnit* unit, llvm::DIScope* scope, llvm::StringRef name,
              llvm::DIType* type) {
    llvm::DIGlobalVariableExpression* entry =
        builder_.createGlobalVariableExpression(scope, name, "", nullptr, 0, type, /*IsLocalToUnit=*/true,
                                                /*isDefined=*/true, throughCell(module_.getContext()));
    cell.addDebugInfo(entry);
    lists_[unit].push_back(entry);
  }

  void addOwn(llvm::StringRef name, llvm::DIType* type, llvm::Value* address) {
    llvm::GlobalVariable* cell = newCell(address);
    for (llvm::DICompileUnit* unit : module_.debug_compile_units()) attach(*cell, unit, unit, name, type);
  }

  void addOriginal(llvm::StringRef symbol, llvm::Value* address) {
    const llvm::GlobalVariable* global = original_.getNamedGlobal(symbol);
    if (global == nullptr) return;
    if (global->isDeclaration() && global->getValueType()->isArrayTy()) {
      return addOwn(symbol, openArrayType(builder_, *global->getValueType()), address);
    }
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> entries;
    global->getDebugInfo(entries);
    const llvm::DIGlobalVariable* variable = entries.empty() ? nullptr : entries[0]->getVariable();
    if (variable == nullptr || variable->getName().empty() || !isPresent(*variable)) return;
    const auto* local = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable->getScope());
    llvm::GlobalVariable* cell = newCell(address);
    for (llvm::DICompileUnit* unit : module_.debug_compile_units()) {
      if (local != nullptr && local->getSubprogram()->getUnit() != unit) continue;
      llvm::DIScope* scope =
          llvm::isa_and_nonnull<llvm::DICompileUnit>(variable->getScope()) ? unit : variable->getScope();
      attach(*cell, unit, scope, variable->getName(), variable->getType());
    }
  }

  llvm::Module& module_;
  const llvm::Module& original_;
  llvm::DIBuilder builder_;
  llvm::IRBuilder<> ir_;
  llvm::Function* refresh_;
  ir::FrameAccess frame_;
  llvm::DenseSet<const llvm::DISubprogram*> present_;
  llvm::DenseMap<llvm::DICompileUnit*, llvm::SmallVector<llvm::Metadata*>> lists_;
};

}  // namespace

std::vector<LocalVariable> findLocals(llvm::Module& module, const llvm::Module& original) {
  std::vector<LocalVariable> locals;
  for (llvm::Function& function : module) {
    const llvm::Function* same = original.getFunction(function.getName());
    if (same == nullptr || function.isDeclaration()) continue;
    llvm::DenseMap<uint64_t, llvm::CallInst*> objects;
    for (const ir::Operation& operation : ir::operationsOf(function)) {
      if (operation.is(ir::Op::Local)) objects[operation.detail()] = operation.call();
    }
    for (const llvm::Instruction& instruction : llvm::instructions(*same)) {
      for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(record.getVariableLocationOp(0));
        if (call == nullptr || call->getCalledOperand()->getName() != "__heddle_local") continue;
        const uint64_t id = llvm::cast<llvm::ConstantInt>(call->getArgOperand(kLocalIdOperand))->getZExtValue();
        locals.push_back({record.getVariable(), record.getDebugLoc(), objects.lookup(id)});
      }
    }
  }
  return locals;
}

void describeLocals(llvm::Module& module, llvm::ArrayRef<LocalVariable> locals) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && function.getSubprogram() != nullptr) describeLocalsOf(function, locals);
  }
}

llvm::Function* describeGlobals(llvm::Module& module, const llvm::Module& original, const ptx::Module& source,
                                const ptx::KernelLayout& layout) {
  return GlobalDescriber(module, original).run(source, layout);
}

}  // namespace heddle::debugger
