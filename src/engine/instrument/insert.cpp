#include <llvm/IR/Module.h>

#include <optional>

#include "abi/async.h"
#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

using abi::ProbeKind;

llvm::Value* digestOfStored(Builder& ir, const Operation& store) {
  llvm::Value* digest = ir.getInt32(0);
  const unsigned bits = store.elementType()->getScalarSizeInBits();
  for (const auto& [index, element] : llvm::enumerate(store.operands(1))) {
    llvm::Value* value = ir.CreateBitCast(element, ir.getIntNTy(bits));
    if (bits == 64) value = ir.CreateXor(value, ir.CreateLShr(value, 32));
    digest = ir.CreateXor(ir.CreateShl(ir.CreateZExtOrTrunc(value, ir.getInt32Ty()), index * bits % 32), digest);
  }
  return digest;
}

/// The bytes that a store wrote, or that any other access found, in 64-bit words.
std::vector<llvm::Value*> wordsMoved(Builder& ir, const Operation& access) {
  const unsigned bits = access.elementType()->getScalarSizeInBits();
  std::vector<llvm::Value*> words;
  for (unsigned index = 0; bits <= 64 && index * bits < 8 * access.bytes(); ++index) {
    llvm::Value* element = access.is(Op::Store) ? access.operand(1 + index) : access.call();
    if (element->getType()->isStructTy()) element = ir.CreateExtractValue(element, index);
    element = ir.CreateZExt(ir.CreateBitCast(element, ir.getIntNTy(bits)), ir.getInt64Ty());
    if (index * bits % 64 == 0) words.push_back(ir.getInt64(0));
    words.back() = ir.CreateOr(ir.CreateShl(element, index * bits % 64), words.back());
  }
  return words;
}

/// A structure that has been kept in registers is packed and unpacked on the way.
bool isOnlyStored(const llvm::Value* value, unsigned depth = 24) {
  return depth > 0 && llvm::all_of(value->uses(), [&](const llvm::Use& use) {
           const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
           if (Operation(user).is(Op::Store)) return use.getOperandNo() > 1;
           const bool moves =
               user->isShift() || user->isBitwiseLogicOp() ||
               llvm::isa<llvm::ExtractValueInst, llvm::ZExtInst, llvm::TruncInst, llvm::BitCastInst>(user);
           return moves && isOnlyStored(user, user->hasOneUse() ? depth - 1 : depth / 2);
         });
}

uint8_t flagsOf(const Operation& access) {
  const llvm::CallInst& call = *access.call();
  const auto isAtomic = [&](AtomicKind kind) { return access.is(Op::Atomic) && access.access().atomic == kind; };
  const std::pair<bool, uint8_t> flags[] = {{kQuietNote.isOn(call), abi::ProbeSite::kQuiet},
                                            {kGuessNote.isOn(call), abi::ProbeSite::kFeedsAtomic},
                                            {call.use_empty(), abi::ProbeSite::kUnused},
                                            {isAtomic(AtomicKind::Exchange), abi::ProbeSite::kOverwrites},
                                            {kCopyNote.isOn(call), abi::kAsynchronous},
                                            {kSteerNote.isOn(call), abi::kSteers},
                                            {isAtomic(AtomicKind::CompareExchange), abi::kCompares},
                                            {access.is(Op::Load) && isOnlyStored(&call), abi::kMoves}};
  uint8_t all = 0;
  for (const auto& [holds, flag] : flags) all |= holds ? flag : 0;
  return all;
}

std::optional<abi::AsyncOperation> asyncOperationOf(const Operation& operation) {
  if (operation.is(Op::Tile)) return abi::AsyncOperation::Product;
  if (operation.is(abi::Service::BulkCopy)) return abi::AsyncOperation::BulkCopy;
  if (operation.is(abi::Service::TensorCopy)) return abi::AsyncOperation::TensorCopy;
  if (operation.is(abi::Service::AsyncStore)) return abi::AsyncOperation::Store;
  if (operation.is(abi::Service::ReleaseDependents)) return abi::AsyncOperation::ReleaseDependents;
  return std::nullopt;
}

class Inserter {
 public:
  Inserter(llvm::Function& function, uint32_t families, bool hasReleases, SiteTable& table)
      : function_(function),
        families_(families),
        hasReleases_(hasReleases),
        table_(table),
        ir_(function.getContext()) {}

  void run() {
    const std::vector<Operation> operations = operationsOf(function_);
    for (const Operation& operation : operations) {
      if (operation.is(Op::Local)) locals_.try_emplace(operation.detail(), operation);
    }
    for (const Operation& operation : operations) {
      ir_.SetInsertPoint(operation.call());
      if (operation.is(Op::Mark)) {
        takeMark(operation);
      } else if (operation.is(Op::Probe)) {
        takeIndexProbe(operation);
      } else if (operation.accessesMemory()) {
        probeAccess(operation);
      } else if (operation.is(Op::Sync)) {
        probeSync(operation);
      } else if (operation.is(Op::Tile)) {
        probeTile(operation);
      } else if (operation.is(abi::Server::Cluster)) {
        probeIssue(operation);
      } else if (operation.is(Op::Service) && wants(abi::kProbeChecks)) {
        probeService(operation);
      } else if (operation.is(Op::Fence) && wants(abi::kProbeChecks)) {
        add(accessSite(ProbeKind::Fence, operation), operation, {});
      }
    }
  }

 private:
  bool wants(abi::ProbeFamily family) const { return (families_ & family) != 0; }

  uint32_t add(abi::ProbeSite site, const Operation& at, const ProbeOp& probe) {
    site.instruction = instruction_;
    const uint32_t index = table_.add(site, *at.call());
    probe.write(ir_, index);
    return index;
  }

  void addAfter(const abi::ProbeSite& site, const Operation& at, const ProbeOp& probe) {
    ir_.SetInsertPoint(at.next());
    ir_.SetCurrentDebugLocation(at.call()->getDebugLoc());
    add(site, at, probe);
  }

  /// Blocks stand in the order of the text, so the last mark is that of the instruction at hand.
  void takeMark(const Operation& mark) {
    instruction_ = mark.constant(0);
    if (mark.operand(1) == ir_.getTrue()) add(siteOf(ProbeKind::Reach), mark, {});
    replace(mark, nullptr);
  }

  /// Lift has made it of a call in the literal image, with an abi::CheckedValue in place of its site.
  void takeIndexProbe(const Operation& operation) {
    const auto what = operation.detailAs<abi::CheckedValue>();
    const ProbeOp probe = ProbeOp::read(operation);
    const bool isWanted = what != abi::CheckedValue::UnsignedIndex || (families_ & abi::kProbeWraps) != 0;
    if (wants(abi::kProbeChecks) && isWanted && probe.condition != ir_.getFalse()) add(siteOf(what), operation, probe);
    replace(operation, nullptr);
  }

  static abi::ProbeSite accessSite(ProbeKind kind, const Operation& operation) {
    const Access access = operation.access();
    abi::ProbeSite site = siteOf(kind);
    site.order = access.order;
    site.scope = access.scope;
    if (kind == ProbeKind::Fence) return site;
    site.space = access.space;
    site.bytes = operation.bytes();
    return site;
  }

  void probeAccess(const Operation& access) {
    const abi::Space space = access.access().space;
    if (!wants(abi::kProbeAccesses) || space == abi::Space::Parameter) return;
    const ProbeKind kind = access.is(Op::Load)    ? ProbeKind::Load
                           : access.is(Op::Store) ? ProbeKind::Store
                                                  : ProbeKind::Atomic;
    abi::ProbeSite site = accessSite(kind, access);
    ProbeOp probe = {.value = access.operand(0)};
    if (wants(abi::kProbeValues)) return probeWithValues(site, access);
    if (!wants(abi::kProbeChecks)) return void(add(site, access, probe));

    site.object = kObjectNote.of(*access.call());
    if (space == abi::Space::Local) return probeLocalAccess(site, access);
    site.flags = flagsOf(access);
    if (kUpdateNote.isOn(*access.call())) site.sync |= abi::kOfUpdate;
    if (kAfterChildrenNote.isOn(*access.call())) site.sync |= abi::kAfterChildren;
    if (kind == ProbeKind::Store) probe.stored = digestOfStored(ir_, access);
    const bool isPlainLoad = kind == ProbeKind::Load && site.order == abi::Order::Weak;
    if (isPlainLoad && (space != abi::Space::Shared || kQuietNote.isOn(*access.call()))) {
      probe.range = site.range = table_.rangeFor(site.object);
      probe.bytes = site.bytes;
      if (space == abi::Space::Shared && site.object != abi::kNoIndex) {
        const abi::ProbeObject& object = table_.object(site.object);
        probe.strays = strays(access, ir_.CreateSub(access.operand(0), ir_.getInt32(object.start)), object.bytes);
        probe.objectBytes = object.bytes;
      }
    }
    add(site, access, probe);

    if (!hasReleases_ || kind == ProbeKind::Store || isPlainLoad || access.call()->use_empty()) return;
    site.kind = ProbeKind::Acquire;
    addAfter(site, access, {.value = access.operand(0)});
  }

  void probeWithValues(abi::ProbeSite site, const Operation& access) {
    if (site.space == abi::Space::Local) return;
    site.object = kObjectNote.of(*access.call());
    add(site, access, {.value = access.operand(0)});
    ir_.SetInsertPoint(access.next());
    site.kind = ProbeKind::Value;
    for (llvm::Value* word : wordsMoved(ir_, access)) add(site, access, {.value = word});
  }

  /// Whether the access, at `offset` in an object of that size, is outside it or misaligned.
  llvm::Value* strays(const Operation& access, llvm::Value* offset, uint32_t bytes) {
    llvm::Value* isOutside = ir_.CreateICmpUGE(offset, ir_.getInt32(bytes - std::min(bytes, access.bytes() - 1)));
    return ir_.CreateOr(isOutside, ir_.CreateIsNotNull(ir_.CreateAnd(access.operand(0), access.bytes() - 1)));
  }

  void probeLocalAccess(const abi::ProbeSite& site, const Operation& access) {
    if (site.object == abi::kNoIndex) return;
    const Operation& object = locals_.at(table_.object(site.object).id);
    const uint32_t bytes = table_.object(site.object).bytes;
    llvm::Value* start = create(ir_, Op::Local, object.detail(), ir_.getInt32Ty(), object.operands());
    llvm::Value* offset = ir_.CreateSub(access.operand(0), start);
    add(site, access, {.value = offset, .condition = strays(access, offset, bytes)});
  }

  void probeIssue(const Operation& operation) {
    abi::ProbeSite site = siteOf(ProbeKind::Issue);
    const std::optional<abi::AsyncOperation> what =
        wants(abi::kProbeChecks) ? asyncOperationOf(operation) : std::nullopt;
    if (operation.is(Op::Sync) && wants(abi::kProbeChecks)) site.sync = operation.detail();
    if (what) site.flags = abi::kAsynchronous, site.sync = static_cast<uint16_t>(*what);
    add(site, operation, {});
    if (!what || what == abi::AsyncOperation::ReleaseDependents) return;

    const abi::CopyForm form = operation.is(Op::Tile) ? abi::CopyForm{.direction = abi::Direction::SharedToShared}
                                                      : abi::unpack<abi::CopyForm>(operation.constant(0));
    site.bytes = 1;
    site.kind = ProbeKind::Load;
    site.space = form.direction == abi::Direction::GlobalToShared ? abi::Space::Global : abi::Space::Shared;
    table_.add(site, *operation.call());
    site.kind = form.reduces ? ProbeKind::Atomic : ProbeKind::Store;
    site.space = form.direction == abi::Direction::SharedToGlobal ? abi::Space::Global : abi::Space::Shared;
    if (form.reduces) site.order = Order::Relaxed, site.scope = Scope::Device;
    table_.add(site, *operation.call());
  }

  /// Each row of a matrix that is moved is an access of the lane that names it.
  void probeTile(const Operation& tile) {
    const auto op = tile.detailAs<abi::TileOp>();
    if (wants(abi::kProbeChecks)) {
      abi::ProbeSite site = siteOf(ProbeKind::Collective);
      site.sync = static_cast<uint16_t>(abi::Sync::Tiles);
      add(site, tile, {.value = ir_.getInt32(~0U), .filter = ProbeOp::Filter::Mask});
    }
    if (op == abi::TileOp::Product) {
      if (abi::unpack<abi::MatrixProduct>(tile.constant(0)).isOfWarpgroup) probeIssue(tile);
      return;
    }
    if (!wants(abi::kProbeAccesses)) return;
    abi::ProbeSite site = siteOf(op == abi::TileOp::Load ? ProbeKind::Load : ProbeKind::Store);
    site.space = abi::Space::Shared;
    site.bytes = 16;
    site.sync = static_cast<uint16_t>(abi::Sync::Tiles);
    const uint32_t rows = 8 * abi::unpack<abi::MatrixMove>(tile.constant(0)).count;
    ProbeOp probe = {.value = tile.operand(1)};
    if (op == abi::TileOp::Store && wants(abi::kProbeChecks)) probe.stored = special(ir_, Special::Lane);
    if (rows < abi::kWarpSize) probe.condition = ir_.CreateICmpULT(special(ir_, Special::Lane), ir_.getInt32(rows));
    add(site, tile, probe);
  }

  void probeService(const Operation& operation) {
    const auto service = operation.detailAs<abi::Service>();
    if (service == abi::Service::Free) add(siteOf(ProbeKind::Free), operation, {.value = operation.operand(0)});
    if (service == abi::Service::Launch)
      add(siteOf(abi::CheckedValue::Child), operation, {.value = operation.operand(0)});
    if (service != abi::Service::Malloc) return;
    ir_.SetInsertPoint(operation.call()->getNextNode());
    llvm::Value* address = ir_.CreateExtractValue(operation.call(), 0);
    llvm::Value* bytes = llvm::IRBuilder<>(operation.call()).CreateTrunc(operation.operand(0), ir_.getInt32Ty());
    addAfter(siteOf(ProbeKind::Malloc), operation, {.value = address, .stored = bytes});
  }

  void probeSync(const Operation& operation) {
    const auto sync = operation.detailAs<abi::Sync>();
    const auto site = [&](ProbeKind kind) {
      abi::ProbeSite made = siteOf(kind);
      made.sync = static_cast<uint16_t>(sync);
      return made;
    };
    if (abi::isBarrier(sync) && wants(abi::kProbeBarriers)) {
      ProbeOp probe;
      // The second operand counts the threads, and is 0 for all.
      if (operation.is(abi::SyncKind::NamedBarrier))
        probe.value = ir_.CreateOr(operation.operand(0), ir_.CreateShl(operation.operand(1), 8));
      const bool isFiltered = wants(abi::kProbeChecks) && operation.is(abi::SyncKind::BlockBarrier);
      if (isFiltered) probe.filter = ProbeOp::Filter::Arrival;
      add(site(ProbeKind::Arrive), operation, probe);
      if (isFiltered) probe.filter = ProbeOp::Filter::Departure;
      if (wants(abi::kProbeChecks) && sync != abi::Sync::NamedArrive)
        addAfter(site(ProbeKind::Depart), operation, probe);
    } else if (operation.is(abi::SyncKind::Mbarrier) || operation.is(abi::SyncKind::ClusterBarrier)) {
      probeIssue(operation);
      if (sync == abi::Sync::ClusterWait && wants(abi::kProbeChecks)) addAfter(site(ProbeKind::Depart), operation, {});
    } else if (abi::isCollective(sync) && wants(abi::kProbeChecks)) {
      const uint32_t index =
          add(site(ProbeKind::Collective), operation, {.value = operation.operand(0), .filter = ProbeOp::Filter::Mask});
      if (sync == abi::Sync::Shuffle) kShuffleNote.set(*operation.call(), index);
      if (hasReleases_ && (sync == abi::Sync::Shuffle || sync == abi::Sync::Ballot))
        addAfter(siteOf(abi::CheckedValue::Exchanged), operation, {.value = operation.operand(0)});
      if (sync == abi::Sync::Warp) addAfter(site(ProbeKind::WarpSynced), operation, {.value = operation.operand(0)});
    }
  }

  llvm::Function& function_;
  uint32_t families_;
  bool hasReleases_;
  SiteTable& table_;
  llvm::IRBuilder<> ir_;
  uint32_t instruction_ = 0;
  std::map<uint32_t, Operation> locals_;  // By their ids.
};

}  // namespace

void insertProbes(llvm::Function& function, uint32_t families, bool hasReleases, SiteTable& table) {
  Inserter(function, families, hasReleases, table).run();
}

}  // namespace heddle::ir
