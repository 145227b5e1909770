#include "engine/widen/emit/body.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/arithmetic.h"
#include "engine/widen/emit/collectives.h"
#include "engine/widen/emit/memory.h"
#include "engine/widen/emit/probes.h"
#include "engine/widen/emit/router.h"
#include "engine/widen/emit/saved.h"
#include "engine/widen/emit/tallies.h"
#include "engine/widen/plan/marks.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

class BodyEmitter {
 public:
  BodyEmitter(Group& group, const Sites& sites)
      : group_(group),
        ir_(group.ir()),
        order_(group.divergence().order()),
        sites_(sites),
        exchange_(group),
        saved_(group, sites),
        live_(group.variable(group.maskType())),
        result_(group.variable(ir_.getInt32Ty())),
        done_(group.newBlock("done")),
        router_(group, sites, done_, live_) {
    if (anyIsMarked(Mark::Deferred)) tallies_ = declareTallies(*done_->getModule());
  }

  Body emit() {
    emitEntry();
    for (unsigned place = 0; place < order_.size(); ++place) {
      emitBlock(place);
      if (const Site* site = sites_.at(order_.blocks()[place])) emitResumption(*site);
    }
    ir_.SetInsertPoint(done_);
    ir_.CreateRet(ir_.CreateLoad(ir_.getInt32Ty(), result_));
    return {done_->getParent(),         saved_.finish(),   exchange_.words(),
            anyIsMarked(Mark::Streams), saved_.standIns(), tallies_};
  }

 private:
  bool anyIsMarked(Mark mark) const {
    return llvm::any_of(llvm::instructions(group_.kernel().function),
                        [&](const llvm::Instruction& inst) { return isMarked(inst, mark); });
  }

  Value* maskParameter(Parameter which) { return ir_.CreateTrunc(group_.parameter(which), group_.maskType()); }
  Value* loadSaved(Value* slot) { return group_.within({AliasScope::Saved}, ir_.CreateLoad(ir_.getInt32Ty(), slot)); }
  void storeSaved(Value* value, Value* slot) {
    group_.within({AliasScope::Saved}, ir_.CreateStore(ir_.CreateZExt(value, ir_.getInt32Ty()), slot));
  }
  bool savesMask() const { return sites_.reduceToLoops() && sites_.exitsEarly(); }

  void emitEntry() {
    ir_.CreateStore(maskParameter(Parameter::Live), live_);
    ir_.CreateStore(sites_.reduceToLoops() ? ir_.getInt32(0) : group_.parameter(Parameter::Lanes), result_);
    BasicBlock* start = group_.newBlock("start");
    dispatch_ = ir_.CreateSwitch(group_.parameter(Parameter::Point), start);
    ir_.SetInsertPoint(start);
    if (savesMask()) storeSaved(ir_.getInt32(0), saved_.maskSlot());
    for (const Site& site : sites_.all()) {
      if (site.sync.is(abi::SyncKind::Poll)) storeSaved(ir_.getInt32(0), saved_.pollsSlot(site));
    }
    router_.start(order_.blocks().front(), maskParameter(Parameter::Lanes));
  }

  void emitBlock(unsigned place) {
    BasicBlock* block = order_.blocks()[place];
    const Site* site = sites_.at(block);
    router_.enter(place);
    for (llvm::Instruction& inst : llvm::make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
      ir_.SetCurrentDebugLocation(inst.getDebugLoc());
      group_.releaseBuffers();
      if (site != nullptr && &inst == site->sync.call()) {
        if (!site->sync.is(abi::SyncKind::Poll) && !site->sync.is(abi::SyncKind::Collective))
          return suspend(*site, place);
        suspendIfNeeded(*site, place);
      }
      if (!llvm::isa<llvm::ExtractValueInst>(inst)) emitInstruction(inst);
      if (ir_.GetInsertBlock()->getTerminator() != nullptr) return;
    }
    router_.leave(place);
  }

  void emitInstruction(llvm::Instruction& inst) {
    const ir::Operation operation(&inst);
    if (tallies_ != nullptr && isMarked(inst, Mark::MeetsDeferred)) settleTalliesBefore(group_, tallies_, operation);
    switch (operation.op()) {
      case ir::Op::Address:
        return;
      case ir::Op::Load:
        return emitLoad(group_, operation);
      case ir::Op::Store:
        return emitStore(group_, operation);
      case ir::Op::Atomic:
        return emitAtomic(group_, operation, isMarked(inst, Mark::Deferred) ? tallies_ : nullptr);
      case ir::Op::Put:
        return emitPut(group_, operation);
      case ir::Op::Get:
        return emitGet(group_, operation);
      case ir::Op::Table:
        return group_.define(inst, ir::defineTable(operation));
      case ir::Op::Probe:
        return emitProbe(group_, operation);
      case ir::Op::Fence:
        return emitFence(group_, operation);
      case ir::Op::Sync:
        return emitCollective(group_, exchange_, operation);
      case ir::Op::Service:
        return group_.defineFields(inst, exchange_.call(operation));
      case ir::Op::Fault:
        return group_.frame().fault(operation.detailAs<abi::Fault>(), ir_.getInt64(0));
      default:
        return emitArithmetic(group_, inst);
    }
  }

  /// Whether a collective names a live lane that is not here.
  Value* lacksMembers(const ir::Operation& sync) {
    Value* absent = ir_.CreateAnd(ir_.CreateLoad(group_.maskType(), live_), ir_.CreateNot(group_.mask()));
    Value* members = sync.operand(0);
    if (group_.shape(members).isUniform()) return ir_.CreateIsNotNull(ir_.CreateAnd(group_.held(members), absent));
    return ir_.CreateNot(
        group_.allActive(ir_.CreateIsNull(ir_.CreateAnd(group_.lanes(members), group_.splat(absent)))));
  }

  /// Whether the same lanes have polled for long enough. They give way sooner when others of the warp wait for them.
  /// The count outlasts a suspension, since a loop may stop at a barrier in each iteration.
  Value* polledLong(const Site& site) {
    constexpr unsigned kPatience = 64;
    constexpr unsigned kPollAmongOthers = 32;
    llvm::AllocaInst* lastMask = group_.variable(group_.maskType());
    llvm::IRBuilder<>(dispatch_).CreateStore(llvm::Constant::getNullValue(group_.maskType()), lastMask);
    Value* last = ir_.CreateLoad(group_.maskType(), lastMask);
    ir_.CreateStore(group_.mask(), lastMask);
    Value* alone = ir_.CreateICmpEQ(group_.mask(), ir_.CreateLoad(group_.maskType(), live_));
    Value* more = ir_.CreateAdd(loadSaved(saved_.pollsSlot(site)),
                                ir_.CreateSelect(alone, ir_.getInt32(1), ir_.getInt32(kPollAmongOthers)));
    Value* areSame = ir_.CreateOr(ir_.CreateIsNull(last), ir_.CreateICmpEQ(group_.mask(), last));
    Value* isLong = ir_.CreateAnd(areSame, ir_.CreateICmpUGE(more, ir_.getInt32(kPatience)));
    storeSaved(ir_.CreateSelect(ir_.CreateAnd(areSame, ir_.CreateNot(isLong)), more, ir_.getInt32(0)),
               saved_.pollsSlot(site));
    return isLong;
  }

  void suspendIfNeeded(const Site& site, unsigned place) {
    Value* waits = site.sync.is(abi::SyncKind::Poll) ? polledLong(site) : lacksMembers(site.sync);
    BasicBlock* parks = group_.newBlock("park");
    BasicBlock* goesOn = group_.newBlock();
    group_.branch(waits, Odds::Unlikely, parks, goesOn);
    ir_.SetInsertPoint(parks);
    suspend(site, place);
    ir_.SetInsertPoint(goesOn);
  }

  void suspend(const Site& site, unsigned place) {
    saved_.save(site);
    if (sites_.reduceToLoops()) {
      if (savesMask()) storeSaved(group_.mask(), saved_.maskSlot());
      if (site.sync.detailAs<abi::Sync>() == abi::Sync::BarrierCount) countPredicates(site.sync.operand(0));
      ir_.CreateStore(ir_.getInt32(site.point), result_);
    } else {
      exchange_.send(site.sync);
      group_.frame().callHost(offsetof(abi::Host, park), ir_.getVoidTy(),
                              {group_.parameter(Parameter::Group), group_.mask(), ir_.getInt32(site.point),
                               ir_.getInt32(site.sync.detail())});
    }
    router_.abandon(place);
  }

  void countPredicates(Value* predicate) {
    Value* count = ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, group_.activeWhere(group_.lanes(predicate)));
    Value* total = saved_.header(offsetof(SavedHeader, counting));
    storeSaved(ir_.CreateAdd(loadSaved(total), ir_.CreateZExt(count, ir_.getInt32Ty())), total);
  }

  void emitResumption(const Site& site) {
    BasicBlock* resumption = group_.newBlock("resume");
    dispatch_->addCase(ir_.getInt32(site.point), resumption);
    ir_.SetInsertPoint(resumption);
    Value* lanes = maskParameter(Parameter::Lanes);
    if (savesMask()) {
      lanes = ir_.CreateTrunc(loadSaved(saved_.maskSlot()), group_.maskType());
      storeSaved(ir_.getInt32(0), saved_.maskSlot());
      resumption = group_.newBlock();
      ir_.CreateCondBr(ir_.CreateIsNull(lanes), done_, resumption);
    }
    group_.begin(resumption, lanes);
    lanes = saved_.restore(site);
    group_.defineFields(*site.sync.call(), resultsAfter(site, lanes));
    if (!sites_.reduceToLoops()) ir_.CreateStore(lanes, result_);
    router_.start(site.sync.call()->getParent()->getSingleSuccessor(), lanes);
  }

  ir::Values resultsAfter(const Site& site, Value*& agreeing) {
    if (site.sync.call()->use_empty()) return {};
    if (sites_.reduceToLoops()) return {loadSaved(saved_.header(offsetof(SavedHeader, counted)))};
    ir::Values results = exchange_.receive(site.sync);
    if (!group_.shape(site.sync.call()).isUniform()) return results;
    for (Value*& result : results) result = saved_.leader(result, agreeing);
    return results;
  }

  Group& group_;
  llvm::IRBuilder<>& ir_;
  const BlockOrder& order_;
  const Sites& sites_;
  Exchange exchange_;
  SavedValues saved_;
  llvm::AllocaInst* live_;
  llvm::AllocaInst* result_;
  BasicBlock* done_;
  Router router_;
  llvm::SwitchInst* dispatch_ = nullptr;
  llvm::GlobalVariable* tallies_ = nullptr;
};

}  // namespace

Body emitBody(const ir::ThreadKernel& kernel, const Divergence& divergence, const Sites& sites,
              const Geometry& geometry, const Target& target) {
  llvm::LLVMContext& context = kernel.function->getContext();
  llvm::Type* word = llvm::Type::getInt32Ty(context);
  llvm::SmallVector<llvm::Type*> parameters(static_cast<unsigned>(Parameter::Count), word);
  parameters.front() = llvm::PointerType::getUnqual(context);
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(word, parameters, false), llvm::Function::InternalLinkage, "group",
                             kernel.function->getParent());
  Group group(*function, kernel, divergence, geometry, target);
  group.setMixesLanes(sites.anyIsPartial());
  return BodyEmitter(group, sites).emit();
}

}  // namespace heddle::widen
