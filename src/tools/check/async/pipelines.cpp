#include "tools/check/async/pipelines.h"

#include "device/execute/lanes.h"
#include "device/memory/address.h"
#include "device/units/mbarrier.h"

namespace heddle::check {
namespace {

using abi::GroupKind;
using abi::MbarrierAction;
using abi::Service;
using findings::Problem;

constexpr uint32_t kWarpgroupThreads = device::kWarpgroupWarps * abi::kWarpSize;

void change(Mbarrier& mbarrier, MbarrierAction action, uint32_t count, uint32_t bytes) {
  if (device::changeMbarrier(mbarrier.state, action, count, bytes)) mbarrier.ended = mbarrier.arrived;
}

uint32_t threadAt(uint32_t warp, uint32_t lane) { return warp * abi::kWarpSize + lane; }

}  // namespace

void Pipelines::startBlock(Cluster& cluster) {
  cluster_ = &cluster;
  if (threads_.empty()) return;
  for (Thread& thread : threads_) {
    for (std::vector<Tick>& groups : thread.groups) groups.clear();
    thread.held.clear();
  }
  products_ = {};
  fencedWarps_ = 0;
}

void Pipelines::approach(const abi::Probe& probe) {
  threads_.resize(device::roundUp(launch_.threads(), abi::kWarpSize));
  for (const uint32_t lane : device::Bits(probe.lanes)) threads_[threadAt(probe.warp, lane)].site = probe.site;
}

void Pipelines::onService(Service service, uint32_t warp, uint32_t lanes, device::WarpWords words) {
  constexpr uint32_t kBulkAlignment = 16, kBoxAlignment = 128;
  const uint32_t first = std::countr_zero(lanes);
  switch (service) {
    case Service::Commit:
      return commit(static_cast<GroupKind>(words(0, first)), warp, lanes);
    case Service::WaitGroup:
      return awaitGroups(warp, lanes, words);
    case Service::Mbarrier:
      return changeMbarriers(warp, lanes, words);
    case Service::ArriveAfterCopies:
      return arriveAfterCopies(warp, lanes, words);
    case Service::ProxyFence: {
      const auto fence = static_cast<abi::ProxyFence>(words(0, first));
      if (fence == abi::ProxyFence::Products) fencedWarps_ |= device::bitAt(warp);
      if (fence == abi::ProxyFence::Async || fence == abi::ProxyFence::AsyncShared) order_.fenceProxy(warp, lanes);
      return;
    }
    case Service::ClusterArrive:
      return cluster_->barrier.arrived.join(order_.publish(warp, lanes));
    case Service::AwaitPrerequisites: {
      Knowledge news;
      news.seen.raise(kPrerequisites, 1);
      return order_.learn(warp, lanes, news);
    }
    case Service::BulkCopy:
      for (const uint32_t lane : device::Bits(lanes)) {
        checkAlignment(threadAt(warp, lane), abi::kTargetSite, words(1, lane), kBulkAlignment);
        checkAlignment(threadAt(warp, lane), abi::kSourceSite, words(2, lane), kBulkAlignment);
      }
      return;
    case Service::TensorCopy:
      for (const uint32_t lane : device::Bits(lanes)) {
        const bool loads = abi::unpack<abi::CopyForm>(words(0, lane)).direction == abi::Direction::GlobalToShared;
        checkAlignment(threadAt(warp, lane), loads ? abi::kTargetSite : abi::kSourceSite, words(1, lane),
                       kBoxAlignment);
      }
      return;
    default:
      return;
  }
}

void Pipelines::checkAlignment(uint32_t thread, uint32_t side, uint64_t address, uint32_t alignment) {
  if (address % alignment == 0) return;
  const uint32_t site = threads_[thread].site + side;
  witness_.note({Problem::Misaligned, site}, 1, [&](findings::Finding& finding) {
    finding.events = {witness_.eventOf({site, thread, address})};
    finding.events[0].bytes = alignment;
    if (launch_.table().sites[site].space == abi::Space::Shared) hazards_.describe(address, finding);
  });
}

void Pipelines::commit(GroupKind kind, uint32_t warp, uint32_t lanes) {
  const std::vector<AsyncAccess>& products = products_[warp / device::kWarpgroupWarps];
  const Tick end = kind != GroupKind::Products ? order_.advance()
                   : products.empty()          ? 0
                                               : tickOf(products.back().cell) + 1;
  for (const uint32_t lane : device::Bits(lanes)) {
    const auto add = [&](Activity activity) {
      threads_[threadAt(warp, lane)].groups[static_cast<size_t>(activity)].push_back(end);
    };
    if (kind != GroupKind::BulkCopies) {
      add(kind == GroupKind::Copies ? Activity::Copies : Activity::Products);
    } else {
      add(Activity::BulkReads);
      add(Activity::BulkWrites);
    }
  }
}

Tick Pipelines::await(uint32_t thread, Activity activity, uint64_t mostPending) {
  std::vector<Tick>& groups = threads_[thread].groups[static_cast<size_t>(activity)];
  if (groups.size() <= mostPending) return 0;
  const auto pending = groups.end() - static_cast<ptrdiff_t>(mostPending);
  const Tick end = *(pending - 1);
  groups.erase(groups.begin(), pending);
  return end;
}

void Pipelines::awaitGroups(uint32_t warp, uint32_t lanes, device::WarpWords words) {
  Tick productsEnd = 0;
  for (const uint32_t lane : device::Bits(lanes)) {
    const uint32_t thread = threadAt(warp, lane);
    const auto finish = [&](Activity activity) {
      if (const Tick end = await(thread, activity, words(1, lane))) order_.finish(thread, activity, end);
    };
    const auto kind = static_cast<GroupKind>(words(0, lane));
    if (kind == GroupKind::Products) productsEnd = await(thread, Activity::Products, words(1, lane));
    if (kind == GroupKind::Copies) finish(Activity::Copies);
    if (kind == GroupKind::BulkCopies) finish(Activity::BulkReads);
    if (kind == GroupKind::BulkCopies && words(2, lane) == 0) finish(Activity::BulkWrites);
  }
  if (productsEnd == 0) return;
  // A product is the whole warpgroup's, and began only when all four warps had come to it.
  const uint32_t firstWarp = warp - warp % device::kWarpgroupWarps;
  Knowledge news;
  news.seen.raise(ofWarp(witness_.block(), Activity::Products, firstWarp), productsEnd);
  for (uint32_t member = firstWarp; member < firstWarp + device::kWarpgroupWarps; ++member)
    news.seen.raise(ofWarp(witness_.block(), Activity::Accesses, member), productsEnd - 1);
  order_.learn(warp, lanes, news);
}

void Pipelines::changeMbarriers(uint32_t warp, uint32_t lanes, device::WarpWords words) {
  while (lanes != 0) {
    const uint32_t first = std::countr_zero(lanes), thread = threadAt(warp, first), site = threads_[thread].site;
    const uint64_t address = words(1, first);
    const uint32_t alike = words.matching(1, lanes, address);
    lanes &= ~alike;
    const MbarrierAction action = abi::unpack<abi::MbarrierChange>(words(0, first)).action;
    if (action == MbarrierAction::Initialise) {
      Mbarrier& made = cluster_->mbarriers[hazards_.placeOf(address)] = {};
      made.initialised = makeCell(order_.now(), site % kMostCellSites, 0, thread);
      made.initialiser = witness_.block();
      change(made, action, words(2, first), 0);
      // The lanes that have all made it need not wait for each other.
      if (!std::has_single_bit(alike)) order_.learn(warp, alike, order_.publish(warp, device::bitAt(first)));
      continue;
    }
    Mbarrier* mbarrier = hazards_.useMbarrier({site, thread, address});
    if (mbarrier == nullptr) continue;
    if (action != MbarrierAction::Invalidate) mbarrier->arrived.join(order_.publish(warp, alike));
    for (const uint32_t lane : device::Bits(alike)) change(*mbarrier, action, words(2, lane), words(3, lane));
  }
}

void Pipelines::arriveAfterCopies(uint32_t warp, uint32_t lanes, device::WarpWords words) {
  while (lanes != 0) {
    const uint32_t first = std::countr_zero(lanes), alike = words.matching(0, lanes, words(0, first));
    lanes &= ~alike;
    const uint32_t thread = threadAt(warp, first);
    Mbarrier* mbarrier = hazards_.useMbarrier({threads_[thread].site, thread, words(0, first)});
    if (mbarrier == nullptr) continue;
    mbarrier->arrived.join(order_.publish(warp, alike));
    for (const uint32_t lane : device::Bits(alike)) {
      mbarrier->arrived.seen.raise(ofThread(witness_.block(), Activity::Copies, threadAt(warp, lane)), order_.now());
      if (words(1, lane) != 0) change(*mbarrier, MbarrierAction::Arrive, 1, 0);
    }
  }
}

void Pipelines::onIssue(const device::AsyncIssue& issue) {
  const uint32_t site = threads_[issue.thread].site, warp = issue.thread / abi::kWarpSize;
  const bool isProduct = issue.group == GroupKind::Products;
  AsyncAccess access = {.cell = makeCell(order_.advance(), 0, 0, issue.thread),
                        .block = witness_.block(),
                        .activity = isProduct ? Activity::Products : Activity::BulkReads};
  if (issue.mbarrier) access.mbarrier = hazards_.placeOf(*issue.mbarrier) % (AsyncAccess::kByGroup + 1);
  const auto at = [&](uint32_t side) {
    AsyncAccess sided = access;
    sided.cell |= makeCell(0, (site + side) % kMostCellSites, 0, 0);
    return sided;
  };
  std::vector<uint32_t> issuers = {issue.thread};
  for (uint32_t more = 1; isProduct && more < device::kWarpgroupWarps; ++more)
    issuers.push_back(threadAt(warp + more, 0));

  uint32_t writtenBytes = 0;
  for (const device::Span& span : issue.spans) {
    const uint32_t side = span.isWritten ? abi::kTargetSite : abi::kSourceSite;
    if (span.bytes == 0 || site + side >= kMostCellSites) continue;
    if (span.space == abi::Space::Shared) {
      hazards_.checkSpan(span, at(side), issuers);
    } else {
      accesses_.checkSpan({site + side, issue.thread, span.address}, span.bytes, accesses_);
    }
    if (span.isWritten) writtenBytes += span.bytes;
  }

  if (isProduct) {
    products_[issue.thread / kWarpgroupThreads].push_back(at(abi::kSourceSite));
    if ((fencedWarps_ & device::bitAt(warp)) == 0) {
      witness_.note({Problem::UnfencedProduct, site}, 1,
                    [&](findings::Finding& finding) { finding.events = {witness_.eventOf({site, issue.thread})}; });
    }
  }
  Mbarrier* mbarrier = issue.mbarrier ? hazards_.useMbarrier({site, issue.thread, *issue.mbarrier}) : nullptr;
  if (mbarrier == nullptr) return void(order_.advance());
  mbarrier->arrived.join(order_.publish(warp, device::bitAt(issue.thread % abi::kWarpSize)));
  mbarrier->arrived.seen.raise(access.strand(), order_.now());
  change(*mbarrier, MbarrierAction::CompleteBytes, 0, writtenBytes);
}

void Pipelines::onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t address) {
  const uint32_t thread = threadAt(warp, std::countr_zero(lanes));
  if (const Mbarrier* mbarrier = hazards_.useMbarrier({threads_[thread].site, thread, address}))
    order_.learn(warp, lanes, mbarrier->ended);
}

void Pipelines::checkProduct(uint32_t site, uint32_t thread, uint32_t number) {
  const std::vector<AsyncAccess>& products = products_[thread / kWarpgroupThreads];
  if (number == 0 || number > products.size() || hazards_.isOver(products[number - 1], thread)) return;
  const Cell product = products[number - 1].cell;
  witness_.note({Problem::AccumulatorInFlight, siteOf(product), site}, 1, [&](findings::Finding& finding) {
    finding.events = {witness_.eventOf({siteOf(product), threadOf(product)}), witness_.eventOf({site, thread})};
  });
}

// All lanes of a warp have the same products and make the same waits, so the first speaks for them.
void Pipelines::useProduct(const abi::Probe& probe) {
  const uint32_t lane = std::countr_zero(probe.lanes);
  checkProduct(probe.site, threadAt(probe.warp, lane), probe.value(lane));
}

void Pipelines::holdProduct(const abi::Probe& probe) {
  const uint32_t lane = std::countr_zero(probe.lanes);
  if (!threads_.empty()) threads_[threadAt(probe.warp, lane)].held[probe.value(lane)] = probe.stored[lane];
}

void Pipelines::useLocal(const abi::Probe& probe) {
  if (threads_.empty()) return;
  const uint32_t lane = std::countr_zero(probe.lanes), thread = threadAt(probe.warp, lane);
  const std::map<uint32_t, uint32_t>& held = threads_[thread].held;
  const auto found = held.lower_bound(probe.value(lane));
  if (found != held.end() && found->first - probe.value(lane) < launch_.table().sites[probe.site].bytes)
    checkProduct(probe.site, thread, found->second);
}

}  // namespace heddle::check
