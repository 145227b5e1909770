#include "device/code/module.h"

#include <fmt/core.h>

#include <algorithm>

#include "abi/result.h"
#include "device/device.h"
#include "device/memory/slabs.h"
#include "ptx/layout.h"
#include "support/hash.h"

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

KernelFacts factsOf(const ptx::Module& module, const ptx::Function& kernel, const Model& model) {
  KernelFacts facts = {.name = std::string(kernel.name), .maxThreads = model.threadsPerBlock};
  if (kernel.maxThreads) facts.maxThreads = std::min(facts.maxThreads, threadsOf(*kernel.maxThreads));
  if (const auto& required = kernel.requiredThreads) {
    facts.maxThreads = std::min(facts.maxThreads, threadsOf(*required));
    facts.requiredBlock = {(*required)[0], (*required)[1], (*required)[2]};
  }
  facts.registers = registersOf(module, kernel, model, facts.maxThreads);

  const auto layout = ptx::layOut(module, kernel);
  if (!layout) {
    facts.refusal = layout.error();
    return facts;
  }
  for (const ptx::ParameterSlot& slot : layout->parameters) facts.parameters.push_back({slot.offset, slot.bytes});
  facts.parameterBytes = layout->parameterBytes;
  facts.staticSharedBytes = layout->staticSharedBytes;
  facts.localBytes = layout->localBytes;
  if (facts.parameterBytes > model.parameterBytes) {
    facts.refusal =
        failure(CUDA_ERROR_INVALID_VALUE, fmt::format("the kernel has {} bytes of parameters, and the {} takes {}",
                                                      facts.parameterBytes, model.name, model.parameterBytes));
  }
  return facts;
}

}  // namespace

struct Module::Contents {
  explicit Contents(ptx::Module parsed) : ptx(std::move(parsed)), functions(ptx.functions.size()) {}

  ptx::Module ptx;
  std::vector<std::shared_ptr<const Allocation>> storage;
  std::unordered_map<std::string_view, size_t> variablesByName;

  std::mutex mutex;
  std::vector<std::unique_ptr<Function>> functions;  // Each is made when it is first asked for.
  std::string digest;
};

Module::Module(Device& device, std::unique_ptr<Contents> contents) : device_(device), contents_(std::move(contents)) {}

Module::~Module() = default;

Result<std::shared_ptr<Module>> Module::load(Device& device, std::string ptx) {
  auto parsed = ptx::parse(std::move(ptx));
  if (!parsed) return parsed.error();
  std::shared_ptr<Module> module(new Module(device, std::make_unique<Contents>(std::move(*parsed))));
  HEDDLE_TRY(module->placeVariables());
  return module;
}

Status Module::placeVariables() {
  const std::vector<ptx::Variable>& declared = contents_->ptx.variables;
  addresses_.resize(declared.size());
  uint64_t constantBytes = 0;
  for (size_t index = 0; index < declared.size(); ++index) {
    const ptx::Variable& variable = declared[index];
    if (!variable.isInDeviceMemory() || variable.linkage == ptx::Linkage::Extern) continue;
    const uint64_t slack = variable.alignment > kAllocationAlignment ? variable.alignment : 0;
    auto storage = device_.memory().allocateInternal(device_.ordinal(),
                                                     variable.isManaged ? MemoryKind::Managed : MemoryKind::Device,
                                                     std::max<uint64_t>(variable.bytes, 1) + slack);
    if (!storage) return storage.error();
    addresses_[index] = roundUp((*storage)->address.value(), std::max(variable.alignment, 1U));
    contents_->storage.push_back(std::move(*storage));
    contents_->variablesByName.emplace(variable.name, variables_.size());
    variables_.push_back(
        {std::string(variable.name), DeviceAddress(addresses_[index]), variable.bytes, variable.isManaged});
    if (variable.space == ptx::StateSpace::Constant) constantBytes += variable.bytes;
  }
  constantBytes_ = std::min<uint64_t>(constantBytes, UINT32_MAX);

  for (size_t index = 0; index < declared.size(); ++index) {
    if (addresses_[index] == 0) continue;
    ptx::initialize(declared[index], addresses_,
                    {Arena::locate(DeviceAddress(addresses_[index])), declared[index].bytes});
  }
  return {};
}

Function* Module::functionWithIndex(uint64_t index) {
  const ptx::Module& ptx = contents_->ptx;
  if (index >= ptx.functions.size() || !ptx.functions[index].isKernel || !ptx.functions[index].isDefined())
    return nullptr;
  const std::lock_guard lock(contents_->mutex);
  std::unique_ptr<Function>& function = contents_->functions[index];
  if (function == nullptr)
    function = std::make_unique<Function>(*this, factsOf(ptx, ptx.functions[index], device_.model()));
  return function.get();
}

Function* Module::function(std::string_view name) {
  const ptx::Function* kernel = contents_->ptx.findKernel(name);
  return kernel != nullptr ? functionWithIndex(kernel - contents_->ptx.functions.data()) : nullptr;
}

std::vector<Function*> Module::functions() {
  std::vector<Function*> kernels;
  for (size_t index = 0; index < contents_->functions.size(); ++index) {
    if (Function* kernel = functionWithIndex(index)) kernels.push_back(kernel);
  }
  return kernels;
}

Function* Module::functionAt(uint64_t address) {
  constexpr uint64_t kStride = ptx::functionAddress(1) - ptx::functionAddress(0);
  const uint64_t offset = address - ptx::functionAddress(0);
  return offset % kStride == 0 ? functionWithIndex(offset / kStride) : nullptr;
}

const Variable* Module::variable(std::string_view name) const {
  const auto found = contents_->variablesByName.find(name);
  return found != contents_->variablesByName.end() ? &variables_[found->second] : nullptr;
}

uint32_t Module::target() const { return contents_->ptx.architecture; }

bool Module::isLiteral() const { return ptx::isAnnotated(text()); }

ptx::LocalObject Module::describe(const abi::ProbeObject& object) const {
  using Kind = abi::ProbeObject::Kind;
  if (object.kind == Kind::Parameter) return {};
  if (object.kind == Kind::Local && object.id < abi::kLiteralLocalIds) return ptx::annotatedLocal(text(), object.id);
  const uint32_t index = object.id % abi::kLiteralLocalIds;
  const std::vector<ptx::Variable>& variables = contents_->ptx.variables;
  return {index < variables.size() ? std::string(variables[index].name) : ""};
}

bool Module::isConstant(uint32_t variable) const {
  return contents_->ptx.variables[variable].space == ptx::StateSpace::Constant;
}

uint64_t Module::bytesOf(uint32_t variable) const { return contents_->ptx.variables[variable].bytes; }

const std::string& Module::text() const { return *contents_->ptx.text; }

const std::string& Module::digest() const {
  const std::lock_guard lock(contents_->mutex);
  if (contents_->digest.empty()) contents_->digest = hashOf({text()});
  return contents_->digest;
}

}  // namespace heddle::device
