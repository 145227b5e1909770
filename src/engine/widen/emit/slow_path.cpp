#include "engine/widen/emit/slow_path.h"

#include "engine/widen/emit/helper.h"

namespace heddle::widen {
namespace {

using llvm::Value;
using Transfer = abi::Transfer;

/// The constants of an access, in the bytes of one argument.
enum Format : unsigned { kElementBytes = 0, kElements = 8, kIsStore = 16, kIsSigned = 24 };

/// A helper for a rare path, which can reach the frame.
llvm::CallInst* callCold(
    Group& group, llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments,
    llvm::function_ref<void(llvm::IRBuilder<>&, const ir::FrameAccess&, llvm::ArrayRef<Value*>)> body) {
  ir::Values all = {group.parameter(Parameter::Block)};
  llvm::append_range(all, arguments);
  return callHelper(group, name, result, all, [&](llvm::IRBuilder<>& ir, llvm::ArrayRef<Value*> parameters) {
    ir.GetInsertBlock()->getParent()->addFnAttr(llvm::Attribute::Cold);
    body(ir, ir::FrameAccess(ir, llvm::cast<llvm::Argument>(parameters.front())), parameters.drop_front());
  });
}

Value* field(llvm::IRBuilder<>& ir, Value* transfer, size_t offset) {
  return ir.CreatePtrAdd(transfer, ir.getInt64(offset));
}

/// Its parameters: transfer, lanes, format, window, window bytes; then, for a Progression, start, scale, first, step.
void emitTransferFunction(llvm::IRBuilder<>& ir, const ir::FrameAccess& frame, llvm::ArrayRef<Value*> parameters) {
  Value* transfer = parameters[0];
  const auto format = [&](Format part) { return ir.CreateAnd(ir.CreateLShr(parameters[2], part), 0xff); };
  const auto set = [&](size_t offset, Value* value) { ir.CreateStore(value, field(ir, transfer, offset)); };
  set(offsetof(Transfer, lanes), parameters[1]);
  set(offsetof(Transfer, elementBytes), format(kElementBytes));
  set(offsetof(Transfer, elements), format(kElements));
  set(offsetof(Transfer, isStore), format(kIsStore));
  set(offsetof(Transfer, window), parameters[3]);
  set(offsetof(Transfer, windowBytes), parameters[4]);
  if (parameters.size() > 5) {
    const auto splat = [&](Value* value) { return ir.CreateVectorSplat(abi::kWarpSize, value); };
    Value* step = splat(parameters[8]);
    Value* indices = ir.CreateAdd(splat(parameters[7]), ir.CreateMul(ir.CreateStepVector(step->getType()), step));
    llvm::Type* wide = indices->getType()->getWithNewBitWidth(64);
    indices = ir.CreateSelect(ir.CreateIsNotNull(format(kIsSigned)), ir.CreateSExt(indices, wide),
                              ir.CreateZExt(indices, wide));
    Value* addresses = ir.CreateAdd(splat(parameters[5]), ir.CreateMul(indices, splat(parameters[6])));
    ir.CreateAlignedStore(addresses, field(ir, transfer, offsetof(Transfer, addresses)), llvm::Align(64));
  }
  frame.callHost(offsetof(abi::Host, transfer), ir.getVoidTy(), {transfer});
  ir.CreateRetVoid();
}

Value* translate(Group& group, Value* address, unsigned bytes) {
  const auto body = [](llvm::IRBuilder<>& ir, const ir::FrameAccess& frame, llvm::ArrayRef<Value*> parameters) {
    ir.CreateRet(frame.callHost(offsetof(abi::Host, translate), ir.getPtrTy(), parameters));
  };
  llvm::CallInst* call =
      callCold(group, "translate", group.ir().getPtrTy(), {address, group.ir().getInt32(bytes)}, body);
  call->setOnlyAccessesInaccessibleMemory();
  return call;
}

}  // namespace

ir::Values transferSlowly(Group& group, Locator& locator, const ir::Operation& access, llvm::ArrayRef<Value*> values) {
  llvm::IRBuilder<>& ir = group.ir();
  Value* transfer = group.transfer();
  const unsigned elementBytes = access.bytes() / access.elementCount();
  const auto element = [&](unsigned index) {
    return field(ir, transfer, offsetof(Transfer, values) + index * abi::kWarpSize * elementBytes);
  };
  const auto put = [&](Value* value, Value* at) {
    group.within({AliasScope::Scratch}, ir.CreateAlignedStore(value, at, llvm::Align(32)));
  };
  for (const auto& [index, value] : llvm::enumerate(values)) put(value, element(index));

  const std::optional<Progression> progression = locator.progression();
  const bool windowed = abi::isWindowed(access.access().space);
  const uint32_t format = elementBytes << kElementBytes | access.elementCount() << kElements |
                          !values.empty() << kIsStore | (progression && progression->isSigned) << kIsSigned;
  ir::Values arguments = {transfer, ir.CreateZExt(group.mask(), ir.getInt32Ty()), ir.getInt32(format),
                          windowed ? locator.window() : llvm::ConstantPointerNull::get(ir.getPtrTy()),
                          windowed ? locator.windowBytes() : ir.getInt32(0)};
  if (progression) {
    arguments.append(
        {progression->start, ir.getInt64(progression->scale), progression->first, ir.getInt32(progression->step)});
  } else {
    put(locator.addresses(), field(ir, transfer, offsetof(Transfer, addresses)));
  }
  llvm::CallInst* call = callCold(group, progression ? "transfer_progression" : "transfer", ir.getVoidTy(), arguments,
                                  emitTransferFunction);
  group.within({AliasScope::Scratch, locator.scope()}, call);

  ir::Values loaded;
  for (unsigned index = 0; values.empty() && index < access.elementCount(); ++index) {
    loaded.push_back(group.within({AliasScope::Scratch}, ir.CreateAlignedLoad(group.vectorOf(access.elementType()),
                                                                              element(index), llvm::Align(32))));
  }
  return loaded;
}

void failAccess(Group& group, Value* place, unsigned bytes, Origin origin) {
  const auto body = [&](llvm::IRBuilder<>& ir, const ir::FrameAccess& frame, llvm::ArrayRef<Value*> parameters) {
    constexpr unsigned kMarkBits = 5;
    Value* address = parameters[0];
    Value* misaligned = ir.CreateIsNotNull(ir.CreateAnd(address, parameters[1]));
    if (origin == Origin::Arena) {
      address = ir.CreateSelect(misaligned, ir.CreateAShr(ir.CreateShl(address, kMarkBits), kMarkBits), address);
      address = ir.CreateAdd(address, frame.launchField(ir.getInt64Ty(), offsetof(abi::Launch, arenaBase)));
    }
    const auto code = [&](abi::Fault fault) { return ir.getInt32(static_cast<uint32_t>(fault)); };
    Value* fault = ir.CreateSelect(misaligned, code(abi::Fault::Misaligned), code(abi::Fault::IllegalAddress));
    frame.callHost(offsetof(abi::Host, fault), ir.getVoidTy(), {fault, address});
    ir.CreateUnreachable();
  };
  llvm::IRBuilder<>& ir = group.ir();
  const char* name = origin == Origin::Arena ? "fail_in_arena" : "fail";
  callCold(group, name, nullptr, {place, ir.getInt64(bytes - 1)}, body)->setDoesNotReturn();
  ir.CreateUnreachable();
}

Value* locateOne(Group& group, Locator& locator, const Runs& run, unsigned bytes) {
  const auto miss = [&]() -> ir::Values {
    if (!locator.isWindowed() && !locator.failsForGood())
      return {translate(group, locator.progression()->start, bytes)};
    locator.fail(run);
    return {};
  };
  return group.choose(run.valid, Odds::Likely, [&] { return run.starts; }, miss).front();
}

Value* locateGlobal(Group& group, Value* address, unsigned bytes) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto launch = [&](size_t offset) { return group.frame().launchField(ir.getInt64Ty(), offset); };
  Value* place = ir.CreateAnd(address, ir.CreateNot(launch(offsetof(abi::Launch, deviceBit))));
  Value* inside = ir.CreateICmpULT(ir.CreateSub(place, launch(offsetof(abi::Launch, arenaBase))), group.arenaBytes());
  const auto miss = [&]() -> ir::Values { return {translate(group, address, bytes)}; };
  return group.choose(
      ir.CreateAnd(inside, ir.CreateIsNull(ir.CreateAnd(place, bytes - 1))), Odds::Likely,
      [&] { return ir::Values{ir.CreateIntToPtr(place, ir.getPtrTy())}; }, miss)[0];
}

}  // namespace heddle::widen
