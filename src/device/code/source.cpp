#include "device/code/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "device/memory/address.h"
#include "device/observe/debugger.h"
#include "ptx/layout.h"
#include "ptx/literal_image.h"
#include "support/hash.h"
#include "support/symbols.h"

namespace heddle::device {
namespace {

uint32_t threadsOf(const ptx::Dimensions& block) {
  return static_cast<uint32_t>(std::min<double>(UINT32_MAX, static_cast<double>(block[0]) * block[1] * block[2]));
}

/// An estimate must not refuse a launch that ptxas would have made room for, so it stays within the launch bounds.
uint32_t registersOf(const ptx::Module& module, const ptx::Function& kernel, const Model& model, uint32_t maxThreads) {
  const uint64_t resident = roundUp(std::max(maxThreads, 1U), 4 * abi::kWarpSize) * std::max(kernel.minBlocks, 1U);
  const uint64_t most = std::max<uint64_t>(model.registersPerMultiprocessor / resident / 8 * 8, 32);
  return std::min<uint64_t>(ptx::estimateRegisters(module, kernel), most);
}

/// "void ns::add<float>(float*, int)" becomes "ns::add<float>".
std::string withoutSignature(std::string name) {
  size_t end = name.size();
  for (int depth = 0; end > 0 && name.ends_with(')');) {
    --end;
    depth += (name[end] == ')') - (name[end] == '(');
    if (depth == 0) break;
  }
  name.resize(end);
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string displayNameOf(const std::string& symbol) {
  const std::optional<std::string> signature = signatureOf(withoutUniqueSuffix(symbol));
  return signature ? withoutSignature(*signature) : symbol;
}

}  // namespace

void ModuleSource::warnIfForOtherGpu() const {
  static std::atomic_flag hasWarned;
  const uint32_t own = 10 * model_.major + model_.minor;
  const bool fits = index_.target.ends_with('a') ? index_.architecture == own : index_.architecture <= own;
  if (fits || hasWarned.test_and_set()) return;
  const auto isBetter = [&](const Model& other) { return 10 * other.major + other.minor == index_.architecture; };
  const auto better = std::ranges::find_if(models(), isBetter);
  const std::string text = fmt::format(
      "heddle: warning: this device code was built for {}, and the model {} is sm_{}. That GPU would refuse it. Here "
      "it runs, "
      "but host code may choose kernels that are empty or wrong. Rebuild it for sm_{}{}\n",
      index_.target, model_.key, own, own,
      better != models().end() ? fmt::format(", or use --model {}", better->key) : "");
  std::fputs(text.c_str(), stderr);
}

ModuleSource::ModuleSource(ptx::Module index, const Model& model)
    : index_(std::move(index)),
      model_(model),
      isLiteral_(ptx::isAnnotated(*index_.text)),
      debugBitcode_(std::make_shared<const std::string>(isDebugged() ? ptx::debugBitcodeIn(*index_.text) : "")) {
  for (const ptx::Function& function : index_.functions) {
    if (function.isKernel && function.isDefined()) kernelNames_.push_back(function.name);
  }
  for (const ptx::Variable& variable : index_.variables) {
    if (variable.space == ptx::StateSpace::Constant && variable.linkage != ptx::Linkage::Extern)
      constantBytes_ += variable.bytes;
  }
}

Result<std::shared_ptr<const ModuleSource>> ModuleSource::read(std::string ptx, const Model& model) {
  const ptx::Depth depth = ptx.size() <= kMostCheckedBytes ? ptx::Depth::Whole : ptx::Depth::Heads;
  HEDDLE_LET(index, ptx::parse(std::move(ptx), depth));
  std::shared_ptr<const ModuleSource> source(new ModuleSource(std::move(index), model));
  if (source->index_.version >= 100)
    return failure(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is of version 10 or later, and CUDA 13's is 9");
  // A literal image keeps the variables that a GPU's compiler would drop.
  if (source->constantBytes_ > ptx::kMaxConstantBytes && !source->isLiteral_) {
    return failure(
        CUDA_ERROR_INVALID_PTX,
        fmt::format("the module has {} bytes of constant memory, and a GPU takes {}; make the large variables "
                    "__device__",
                    source->constantBytes_, ptx::kMaxConstantBytes));
  }
  for (size_t next = 0; depth == ptx::Depth::Whole && next < source->kernelNames_.size(); ++next)
    HEDDLE_TRY(source->checkSharedMemory(source->index_, *source->index_.findKernel(source->kernelNames_[next])));
  return source;
}

Status ModuleSource::checkSharedMemory(const ptx::Module& module, const ptx::Function& kernel) const {
  if (isLiteral_ || module.target.ends_with('a') || (kernel.variables.empty() && kernel.callees.empty())) return {};
  const Result<ptx::KernelLayout> layout = ptx::layOut(module, kernel);
  if (!layout) return {};  // The kernel's launches say why.
  uint64_t bytes = 0;
  for (const ptx::SharedSlot& slot : layout->shared) bytes += slot.bytes;
  if (bytes <= ptx::kMaxPortableStaticSharedBytes) return {};
  return failure(CUDA_ERROR_INVALID_PTX,
                 fmt::format("kernel {} has {} bytes of static shared memory, and a GPU takes {}; use dynamic shared "
                             "memory, and raise its limit with cudaFuncSetAttribute",
                             displayNameOf(std::string(kernel.name)), bytes, ptx::kMaxPortableStaticSharedBytes));
}

KernelFacts ModuleSource::factsOf(const ptx::Module& slice, const ptx::Function& kernel) const {
  KernelFacts facts = {.name = std::string(kernel.name),
                       .constantBytes = static_cast<uint32_t>(std::min<uint64_t>(constantBytes_, UINT32_MAX)),
                       .architecture = index_.architecture,
                       .maxThreads = model_.threadsPerBlock};
  if (kernel.maxThreads) facts.maxThreads = std::min(facts.maxThreads, threadsOf(*kernel.maxThreads));
  if (const auto& required = kernel.requiredThreads) {
    facts.maxThreads = std::min(facts.maxThreads, threadsOf(*required));
    facts.requiredBlock = {(*required)[0], (*required)[1], (*required)[2]};
  }
  if (const auto& required = kernel.requiredCluster)
    facts.requiredCluster = {(*required)[0], (*required)[1], (*required)[2]};
  facts.maxClusterBlocks = kernel.maxClusterBlocks;
  facts.needsCluster = kernel.needsCluster;
  facts.gridCountsClusters = kernel.gridCountsClusters;
  facts.registers = registersOf(slice, kernel, model_, facts.maxThreads);
  for (const ptx::Function& function : slice.functions) {
    facts.prints |= function.name == "vprintf";
    facts.allocates |= function.name == "malloc" || function.name == "free" || function.name.ends_with("Malloc");
  }
  const auto layout = ptx::layOut(slice, kernel);
  if (!layout) {
    facts.refusal = layout.error();
    return facts;
  }
  for (const ptx::ParameterSlot& slot : layout->parameters) facts.parameters.push_back({slot.offset, slot.bytes});
  facts.parameterBytes = layout->parameterBytes;
  facts.staticSharedBytes = layout->staticSharedBytes;
  facts.localBytes = layout->localBytes;
  facts.maxDynamicSharedBytes =
      model_.sharedBytesPerBlock - std::min(model_.sharedBytesPerBlock, facts.staticSharedBytes);
  if (facts.parameterBytes > model_.parameterBytes) {
    facts.refusal =
        failure(CUDA_ERROR_INVALID_VALUE, fmt::format("the kernel has {} bytes of parameters, and the {} takes {}",
                                                      facts.parameterBytes, model_.name, model_.parameterBytes));
  }
  return facts;
}

Result<std::shared_ptr<const KernelSource>> ModuleSource::kernel(std::string_view name) const {
  const ptx::Function* head = index_.findKernel(name);
  if (head == nullptr) return std::shared_ptr<const KernelSource>();
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const KernelSource>& known = kernels_[head->name];
  if (known != nullptr) return known;
  warnIfForOtherGpu();
  // A debugger's user may ask for any variable.
  HEDDLE_LET(slice, slicer_.cut(*head, isDebugged() ? ptx::Slicer::Variables::All : ptx::Slicer::Variables::Reached));
  const ptx::Function& kernel = *slice.module.findKernel(name);
  HEDDLE_TRY(checkSharedMemory(slice.module, kernel));
  KernelSource source = {.facts = factsOf(slice.module, kernel),
                         .displayName = displayNameOf(std::string(name)),
                         .textDigest = hashOf({*slice.module.text, *debugBitcode_}),
                         .debugBitcode = debugBitcode_};
  source.slice = std::move(slice);
  return known = std::make_shared<const KernelSource>(std::move(source));
}

std::string_view ModuleSource::kernelAt(uint64_t address) const {
  const std::lock_guard lock(mutex_);
  if (kernelsByAddress_.empty()) {
    for (const std::string_view name : kernelNames_)
      kernelsByAddress_[ptx::functionAddress(*index_.findKernel(name))] = name;
  }
  const auto found = kernelsByAddress_.find(address);
  return found != kernelsByAddress_.end() ? found->second : "";
}

}  // namespace heddle::device
