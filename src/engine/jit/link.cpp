#include "engine/jit/link.h"

#include <llvm/ExecutionEngine/JITLink/ELF.h>
#include <llvm/Object/ELF.h>

#include "abi/frame.h"
#include "abi/image.h"
#include "abi/probe.h"

namespace heddle::jit {
namespace {

namespace link = llvm::jitlink;
using llvm::orc::ExecutorAddr;

/// The image is linked as if it lay here. Imports lie so far away that they are reached through a table, and neither
/// fits into 32 bits, so only 64-bit words depend on the true addresses.
constexpr uint64_t kImageBase = uint64_t{1} << 40;
constexpr uint64_t kImportBase = uint64_t{1} << 44;

template <class Value>
std::string_view bytesOf(llvm::ArrayRef<Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

class Image {
 public:
  /// Gives each block its address, and its place in the contents.
  void layOut(link::LinkGraph& graph) {
    uint64_t end = 0;
    std::vector<link::Block*> placed;
    for (const bool areVariables : {false, true}) {
      for (link::Section& section : graph.sections()) {
        if (section.getMemLifetime() == llvm::orc::MemLifetime::NoAlloc || holdsVariables(section) != areVariables)
          continue;
        if (areVariables && end == header_.codeBytes) end = llvm::alignTo(end, abi::kLargestPageBytes);
        auto blocks = llvm::to_vector(section.blocks());
        llvm::sort(blocks,
                   [](const link::Block* a, const link::Block* b) { return a->getAddress() < b->getAddress(); });
        for (link::Block* block : blocks) {
          end = link::alignToBlock(end, *block);
          sectionStarts_.try_emplace(section.getName(), end);
          block->setAddress(ExecutorAddr(kImageBase + std::exchange(end, end + block->getSize())));
          placed.push_back(block);
        }
      }
      if (!areVariables) header_.codeBytes = end;
    }
    contents_.resize(end);
    for (link::Block* block :
         llvm::make_filter_range(placed, [](const link::Block* each) { return !each->isZeroFill(); })) {
      char* place = contents_.data() + offsetOf(block->getAddress());
      llvm::copy(block->getContent(), place);
      block->setMutableContent({place, block->getSize()});
    }
  }

  ExecutorAddr import(llvm::StringRef name) {
    const ExecutorAddr address(kImportBase + imports_.size());
    imports_.append(name).push_back('\0');
    return address;
  }

  /// Once the graph is linked.
  void findFixups(link::LinkGraph& graph) {
    for (const link::Block* block : graph.blocks()) {
      if (block->getSection().getMemLifetime() == llvm::orc::MemLifetime::NoAlloc) continue;
      for (const link::Edge& edge : block->edges()) {
        if (llvm::StringRef(graph.getEdgeKindName(edge.getKind())) != "Pointer64") continue;
        const uint64_t target = edge.getTarget().getAddress().getValue();
        const bool isImport = !edge.getTarget().isDefined();
        addFixup(offsetOf(block->getFixupAddress(edge)), edge.getAddend() + (isImport ? 0 : target - kImageBase),
                 isImport ? target - kImportBase : abi::Fixup::kContents);
      }
    }
    for (const link::Symbol* symbol : graph.defined_symbols()) {
      if (symbol->getName() == abi::kKernelSymbol) header_.kernel = offsetOf(symbol->getAddress());
      if (symbol->getName() == abi::kProbeTableSymbol) header_.probes = offsetOf(symbol->getAddress());
    }
  }

  /// A debugger applies the object's relocations itself, if its sections have their addresses.
  void keepObject(llvm::StringRef object) {
    contents_.resize(llvm::alignTo(std::max<size_t>(contents_.size(), header_.codeBytes + 1), abi::kLargestPageBytes));
    header_.objectFile = contents_.size();
    contents_.append(object);
    const auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(object));
    for (const auto& section : llvm::cantFail(file.sections())) {
      const auto start = sectionStarts_.find(llvm::cantFail(file.getSectionName(section)));
      const size_t field = reinterpret_cast<const char*>(&section.sh_addr) - object.data();
      if (start != sectionStarts_.end()) addFixup(header_.objectFile + field, start->second, abi::Fixup::kContents);
    }
  }

  std::string finish() {
    header_.fixups = fixups_.size();
    header_.importBytes = imports_.size();
    header_.contentBytes = contents_.size();
    return std::string(bytesOf<abi::ImageHeader>(header_)).append(bytesOf<abi::Fixup>(fixups_)) + imports_ + contents_;
  }

  std::string failure;

 private:
  /// The loader protects the code only after the fixups, so constants that hold addresses lie with it.
  static bool holdsVariables(const link::Section& section) {
    using llvm::operator&;
    return (section.getMemProt() & llvm::orc::MemProt::Write) != llvm::orc::MemProt::None &&
           !section.getName().starts_with(".data.rel.ro");
  }
  static uint32_t offsetOf(ExecutorAddr address) { return address.getValue() - kImageBase; }

  void addFixup(uint32_t offset, uint64_t addend, uint32_t import) {
    llvm::support::endian::write64le(contents_.data() + offset, addend);
    fixups_.push_back({offset, import});
  }

  abi::ImageHeader header_ = {.probes = abi::ImageHeader::kAbsent, .objectFile = abi::ImageHeader::kAbsent};
  std::vector<abi::Fixup> fixups_;
  std::string imports_;
  std::string contents_;
  llvm::StringMap<uint64_t> sectionStarts_;
};

/// The linker's side of an Image. Nothing is mapped, so there is nothing to finalise or to free.
class Linking final : public link::JITLinkContext, link::JITLinkMemoryManager {
 public:
  explicit Linking(Image& image) : JITLinkContext(nullptr), image_(image) {}

  link::JITLinkMemoryManager& getMemoryManager() override { return *this; }
  void notifyFailed(llvm::Error error) override { image_.failure = llvm::toString(std::move(error)); }
  llvm::Error notifyResolved(link::LinkGraph& /*graph*/) override { return llvm::Error::success(); }
  void notifyFinalized(FinalizedAlloc allocation) override { allocation.release(); }

  void lookup(const LookupMap& symbols, std::unique_ptr<link::JITLinkAsyncLookupContinuation> then) override {
    link::AsyncLookupResult found;
    for (const auto& [name, flags] : symbols) found[name] = {image_.import(name), llvm::JITSymbolFlags::Exported};
    then->run(std::move(found));
  }

  llvm::Error modifyPassConfig(link::LinkGraph& /*graph*/, link::PassConfiguration& passes) override {
    passes.PostFixupPasses.emplace_back([&](link::LinkGraph& graph) {
      image_.findFixups(graph);
      return llvm::Error::success();
    });
    return llvm::Error::success();
  }

 private:
  struct Allocation final : InFlightAlloc {
    void abandon(OnAbandonedFunction then) override { then(llvm::Error::success()); }
    void finalize(OnFinalizedFunction then) override { then(FinalizedAlloc(ExecutorAddr(kImageBase))); }
  };

  void allocate(const link::JITLinkDylib* /*library*/, link::LinkGraph& graph, OnAllocatedFunction then) override {
    image_.layOut(graph);
    then(std::make_unique<Allocation>());
  }
  void deallocate(std::vector<FinalizedAlloc> /*allocations*/, OnDeallocatedFunction then) override {
    then(llvm::Error::success());
  }

  Image& image_;
};

}  // namespace

Result<std::string> linkImage(const std::string& object, KeepObject keep) {
  auto graph = link::createLinkGraphFromELFObject(llvm::MemoryBufferRef(object, "kernel"));
  if (!graph) return Error{"the kernel cannot be linked: " + llvm::toString(graph.takeError())};
  Image image;
  link::link_ELF(std::move(*graph), std::make_unique<Linking>(image));
  if (!image.failure.empty()) return Error{"the kernel cannot be linked: " + image.failure};
  if (keep == KeepObject::ForDebugger) image.keepObject(object);
  return image.finish();
}

}  // namespace heddle::jit
