#include "tools/check/launch_check.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include <fmt/core.h>
#include "device/code/module.h"
#include "tools/check/block_check.h"

namespace heddle::check {
namespace {

using abi::ProbeKind;
using ObjectKind = abi::ProbeObject::Kind;

std::span<const abi::ProbeSite> sitesOf(const abi::ProbeTable& table) { return {table.sites, table.siteCount}; }

bool isLibraryFile(std::string_view file) {
  return std::ranges::any_of(std::array{"/cub/", "/thrust/", "/cuda/std/"},
                             [&](const char* folder) { return file.find(folder) != std::string_view::npos; });
}

/// Nothing for a read that may be watching for other work.
std::optional<Usage> usageOf(const abi::ProbeSite& site) {
  if (site.order == abi::Order::Weak && site.kind != ProbeKind::Atomic) {
    return site.kind == ProbeKind::Load ? Usage::Read : Usage::Write;
  }
  if (site.kind == ProbeKind::Load) return std::nullopt;
  return site.kind == ProbeKind::Store || site.scope == abi::Scope::System ? Usage::Signal : Usage::Atomic;
}

}  // namespace

findings::Launch describeLaunch(const device::Function& function, const device::LaunchShape& shape,
                                findings::HostCall call) {
  return {.kernel = function.facts().name,
          .grid = {shape.grid.x, shape.grid.y, shape.grid.z},
          .block = {shape.block.x, shape.block.y, shape.block.z},
          .dynamicSharedBytes = shape.dynamicSharedBytes,
          .call = std::move(call),
          .literal = function.module().source().isLiteral()};
}

LaunchCheck::LaunchCheck(Process& process, const device::ObservedLaunch& launch, std::shared_ptr<Work> work)
    : process_(process),
      function_(launch.function),
      frame_(launch.frame),
      table_(*launch.probes),
      work_(std::move(work)),
      number_(process.log.startLaunch(described().kernel, described().literal)) {
  for (const abi::ProbeObject& object : std::span(table_.objects, table_.objectCount)) {
    // Triton's compiler leaves that mark when another program, such as XLA, has called it.
    if (object.kind == ObjectKind::Shared && object.bytes == 0 && function_.describe(object).name == "global_smem")
      work_->event.launch->language = findings::kTriton;
    uint64_t& address = objectAddresses_.emplace_back();
    if (object.kind == ObjectKind::Variable) address = frame_.variables[object.id];
    if (object.kind == ObjectKind::Parameter && object.id + sizeof address <= launch.code.parameterBytes) {
      std::memcpy(&address, frame_.parameters + object.id, sizeof address);
    }
  }
  readSites();
  readFlags();
  // Cooperative groups keep the grid's barrier in the workspace's second word.
  if (frame_.gridWorkspace != 0)
    releases_.expectBarrier(frame_.gridWorkspace + sizeof(uint32_t), allThreads() / threads());
  if (work_->signalsDevice) firstStage_ = Stage::Unsignalled;
  if (launch.shape.mayOverlap) firstStage_ = Stage::Overlapping;
  if (launch.shape.mayOverlap || work_->readsAfterRelease || work_->descent) work_->isSolitary = false;
}

void LaunchCheck::readSites() {
  if (table_.siteCount > kMostCellSites) {
    process_.log.giveUp(fmt::format("kernel `{}` has over {} probes, and races at the later ones were not looked for",
                                    function_.displayName(), kMostCellSites));
  }
  bool hasReleased = false;
  for (const abi::ProbeSite& site : sitesOf(table_)) {
    hasArrivals_ |= site.kind == ProbeKind::Arrive && site.sync == static_cast<uint16_t>(abi::Sync::NamedArrive);
    hasAsyncWork_ |= abi::isAccess(site.kind) && abi::isAsynchronous(site);
    hasMbarriers_ |= site.kind == ProbeKind::Issue && !abi::isAsynchronous(site) &&
                     site.sync == static_cast<uint16_t>(abi::Sync::Phase);
    if (abi::has(site, abi::kAfterChildren)) work_->isSolitary = false;
    hasReleased |= abi::is(site, abi::AsyncOperation::ReleaseDependents);
    work_->readsAfterRelease |= hasReleased && site.kind == ProbeKind::Load && site.space == abi::Space::Global;
  }
}

void LaunchCheck::readFlags() {
  bool hasFlags = false, hasNarrowFence = false, hasNarrowFlag = false;
  abi::Scope widestFence = abi::Scope::Block;
  for (const abi::ProbeSite& site : sitesOf(table_)) {
    const bool isGlobal = abi::isAccess(site.kind) && site.space == abi::Space::Global;
    hasFlags |= isGlobal && site.order != abi::Order::Weak;
    if (site.kind == ProbeKind::Fence || (isGlobal && abi::synchronises(site.order)))
      widestFence = std::max(widestFence, site.scope);
    hasNarrowFence |= site.scope == abi::Scope::Block && site.kind == ProbeKind::Fence;
    hasNarrowFlag |= site.scope == abi::Scope::Block && isGlobal && abi::hasScope(site.order);
    if (site.kind == ProbeKind::Acquire && site.scope == abi::Scope::Block) releases_.expectNarrowAcquires();
    if ((site.flags & abi::kSteers) != 0) watchesFlags_[site.space == abi::Space::Shared ? 1 : 0] = true;
  }
  work_->signalsDevice = hasFlags && !abi::isWithinCluster(widestFence);
  work_->signalsHost = hasFlags && widestFence == abi::Scope::System;
  if (work_->signalsDevice) flagOrdering_ = findings::Ordering::MisplacedFence;
  if (hasNarrowFlag || (hasNarrowFence && !work_->signalsDevice)) flagOrdering_ = findings::Ordering::NarrowScope;
}

std::shared_ptr<Cluster> LaunchCheck::clusterAt(const std::byte* shared) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Cluster>& cluster = clusters_[shared];
  if (cluster == nullptr) cluster = std::make_shared<Cluster>();
  return cluster;
}

void LaunchCheck::bindObjects() {
  for (const uint64_t address : objectAddresses_) {
    BufferPointer buffer = address != 0 ? process_.buffers.holding(address) : nullptr;
    if (buffer == nullptr && address != 0) buffer = process_.buffers.holding(address - 1);  // The end of an array.
    // Mappings may lie side by side, and be used as one.
    const bool hasEnds = buffer != nullptr && buffer->allocation.kind != device::MemoryKind::Mapped &&
                         buffer->allocation.kind != device::MemoryKind::Registered;
    objectBuffers_.push_back(hasEnds ? buffer : nullptr);
  }
}

void LaunchCheck::onStart() {
  ticks_ = process_.ticks.beginLaunch();
  bindObjects();
  for (const abi::ProbeSite& site : sitesOf(table_)) {
    if (!abi::isAccess(site.kind) || abi::isWindowed(site.space)) continue;
    Reach& reach = reaches_[site.object != abi::kNoIndex ? bufferOf(site.object).get() : nullptr];
    (abi::has(site, abi::kOfUpdate) ? reach.updates : reach.reads) |= usageOf(site) != Usage::Write;
    reach.writes |= site.kind != ProbeKind::Load;
    reach.writesStrongly |= usageOf(site) == Usage::Atomic || usageOf(site) == Usage::Signal;
  }
}

std::unique_ptr<device::BlockObserver> LaunchCheck::observeBlocks(const abi::Kernel& /*code*/) {
  return std::make_unique<BlockCheck>(*this);
}

Region& LaunchCheck::regionOf(const BufferPointer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = regions_.try_emplace(buffer.get());
  Region& region = entry->second;
  if (!isNew) return region;

  const Reach own = reaches_[buffer.get()], any = reaches_[nullptr];
  region.origin = region.start = buffer->address();
  // Registered memory may start anywhere.
  region.origin -= region.origin % 4;
  region.bytes = buffer->bytes();
  // The store of an update races with all that its load does. Naming the load too takes a second cell for each word.
  constexpr uint64_t kMostBytesToNameLoads = 1 << 20;
  const bool updates = own.updates || any.updates;
  region.hasReaders = own.reads || any.reads || (updates && region.bytes <= kMostBytesToNameLoads);
  region.hasStrongWriters = own.writesStrongly || any.writesStrongly;
  region.buffer = buffer;
  region.keepsReads = !work_->isSolitary || buffer->hasHostView();

  const std::lock_guard bufferLock(buffer->mutex);
  ++buffer->kernels;
  region.widestBefore = buffer->widestStore;
  region.writtenEnd = region.start + buffer->written.prefix();
  if ((region.hasReaders || updates) && (own.writes || any.writes)) {
    // A finding tells of them, and by then other workers have written more.
    constexpr uint64_t kLeastCounted = 256 << 10, kCountedForEachThread = 256;
    const bool isCheap = buffer->written.unsure() <= std::max(kLeastCounted, kCountedForEachThread * allThreads());
    region.writtenBefore = isCheap ? buffer->written.count() : 0;
  }
  region.marks = buffer->written.marks();
  if (region.marks == nullptr) region.writtenEnd = region.start + region.bytes;
  if (std::exchange(buffer->generation, ticks_.generation) != ticks_.generation) buffer->cells.clear();
  if ((own.writes || any.writes) && !buffer->isFreed)
    region.cells = buffer->cells.cells(region.bytes + 4, /*hasMargins=*/buffer->allocation.id != 0);
  return region;
}

const Footprint* LaunchCheck::enter(Region& region, uint32_t index, Stage stage) {
  const abi::ProbeSite& site = table_.sites[index];
  std::optional<Usage> usage = usageOf(site);
  if (!usage && stage == Stage::Overlapping && (site.flags & abi::kSteers) == 0) usage = Usage::Read;
  if (stage == Stage::Ordinary && abi::has(site, abi::kAfterChildren) && !work_->signalsDevice) stage = Stage::Parental;
  if (!usage || (usage == Usage::Read && !region.keepsReads)) return nullptr;
  const std::lock_guard lock(mutex_);
  if (site.kind != ProbeKind::Load) region.widestStore = std::max<uint32_t>(region.widestStore, site.bytes);
  if (!work_->isPlaced || region.buffer->allocation.id == 0) return nullptr;
  std::unique_ptr<Footprint>& footprint = region.footprints[static_cast<size_t>(stage)][static_cast<size_t>(*usage)];
  if (footprint == nullptr) footprint = std::make_unique<Footprint>(region.bytes, index);
  return footprint->isUsable() ? footprint.get() : nullptr;
}

void LaunchCheck::finishRegion(Region& region) {
  Buffer& buffer = *region.buffer;
  if (buffer.allocation.isInternal) describe(buffer);
  // The earliest go first, since a later one may replace the use that they race with.
  for (const Stage stage : {Stage::Overlapping, Stage::Unsignalled, Stage::Ordinary, Stage::Parental}) {
    for (size_t usage = 0; usage < kUsages; ++usage) {
      const Footprint* footprint = region.footprints[static_cast<size_t>(stage)][usage].get();
      if (footprint == nullptr || !footprint->isUsable()) continue;
      process_.races.add(region.buffer,
                         {work_, static_cast<Usage>(usage), footprint->intervals(), placeOf(footprint->site()), stage});
    }
  }
  const std::lock_guard lock(buffer.mutex);
  --buffer.kernels;
  buffer.widestStore = std::max(buffer.widestStore, region.widestStore);
  if (region.widestStore != 0) buffer.lastWriter = work_;
}

void LaunchCheck::expectChild(uint64_t parameters, uint32_t site) {
  const std::lock_guard lock(mutex_);
  childSites_[parameters] = site;
}

std::shared_ptr<void> LaunchCheck::onChild(const device::ChildRequest& request) {
  using enum device::ChildRequest::Stream;
  const auto child = std::make_shared<Work>(Work{.event = {.call = described().call,
                                                           .stream = work_->event.stream,
                                                           .streamIsNonBlocking = work_->event.streamIsNonBlocking},
                                                 .device = work_->device,
                                                 .isPlaced = work_->isPlaced,
                                                 .stream = work_->stream,
                                                 .number = work_->number,
                                                 .clock = work_->clock,
                                                 .descent = work_->descent.value_or(Descent())});
  const std::lock_guard lock(mutex_);
  if (const auto site = childSites_.extract(request.parameters.value())) child->event.place = placeOf(site.mapped());
  if (request.stream == Tail) return child;
  // Events may order the streams of one block, so those count as one.
  const uint64_t block =
      (uint64_t{request.block.z} * frame_.grid.y + request.block.y) * frame_.grid.x + request.block.x;
  child->descent = {work_, work_->descent.value_or(Descent()).depth + 1,
                    request.stream == OfBlock ? block : ~looseChildren_++};
  return child;
}

void LaunchCheck::onEnd() {
  process_.ticks.endLaunch();
  for (findings::Finding& finding : tally_.take()) {
    if (!process_.isDebugged) log(std::move(finding));
  }
  for (auto& [buffer, region] : regions_) finishRegion(region);
  regions_.clear();
  process_.log.endLaunch(number_);
}

void LaunchCheck::takeExample(uint64_t steps, bool isClean, std::vector<uint8_t> earlyMarks) {
  // About what it takes to compile the kernel again.
  constexpr uint64_t kStepsToRepay = 1 << 21;
  awaitsExample_ = false;
  earlyMarks_ = std::move(earlyMarks);
  const bool repays = (record_.stepsForeseen += steps * (allThreads() / threads() - 1)) >= kStepsToRepay;
  if (repays && isClean) furtherProbes_ = abi::kProbeLaterBlocks;
}

void LaunchCheck::absorb(Tally& tally) {
  const std::lock_guard lock(mutex_);
  tally_.absorb(tally);
}

void LaunchCheck::logEarly(findings::Finding finding) {
  if (process_.isDebugged) return log(std::move(finding));
  finding.launch = described();
  process_.log.addEarly(number_, std::move(finding));
}

void LaunchCheck::log(findings::Finding finding) {
  if (findings::rowOf(finding.problem).severity == findings::Severity::Error) process_.hasKernelError = true;
  finding.launch = described();
  process_.log.add(std::move(finding));
}

findings::SourcePlace LaunchCheck::placeOf(uint32_t site) const {
  const abi::SourcePlace* best = &table_.places[table_.sites[site].place];
  for (const abi::SourcePlace* place = best;; place = &table_.places[place->caller]) {
    const bool isTritons = std::string_view(place->file).find("/triton/language/") != std::string_view::npos;
    if (place->line != 0 && !isLibraryFile(place->file) && !isTritons) return {place->file, place->line, place->column};
    if (best->line == 0) best = place;
    if (place->caller == abi::kNoIndex) return {best->file, best->line, best->column};
  }
}

findings::Object LaunchCheck::describe(const abi::ProbeObject& object) const {
  using enum findings::Storage;
  ptx::LocalObject named = function_.describe(object);
  const bool isDynamic = object.kind == ObjectKind::Shared && object.bytes == 0;
  return {.storage = object.kind == ObjectKind::Local ? Local
                     : isDynamic                      ? DynamicShared
                                                      : Shared,
          .name = std::move(named.name),
          .bytes = isDynamic ? frame_.dynamicSharedBytes : object.bytes,
          .declared = {std::move(named.file), named.line}};
}

findings::Object LaunchCheck::describe(Buffer& buffer) const {
  const std::lock_guard lock(buffer.mutex);
  if (!buffer.allocation.isInternal || !buffer.object.name.empty()) return buffer.object;
  for (const device::Variable& variable : function_.module().variables()) {
    if (variable.address.value() - buffer.address() >= buffer.bytes()) continue;
    buffer.object = {.storage = variable.isConstant ? findings::Storage::Constant : findings::Storage::Variable,
                     .name = variable.name,
                     .bytes = buffer.bytes()};
  }
  return buffer.object;
}

std::optional<uint32_t> LaunchCheck::argumentOf(uint32_t site) const {
  const uint32_t object = table_.sites[site].object;
  if (object == abi::kNoIndex || table_.objects[object].kind != ObjectKind::Parameter) return std::nullopt;
  const std::vector<device::Parameter>& parameters = function_.facts().parameters;
  for (uint32_t index = 0; index < parameters.size(); ++index) {
    if (table_.objects[object].id - parameters[index].offset < parameters[index].bytes) return index;
  }
  return std::nullopt;
}

}  // namespace heddle::check
