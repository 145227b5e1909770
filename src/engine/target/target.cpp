#include "engine/target/target.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <array>

#include "engine/target/architecture.h"

namespace heddle {
namespace {

struct Cpu {
  std::string triple;
  std::string name;
  llvm::SubtargetFeatures features;
};

struct Alias {
  std::string_view name, triple, cpu;
};

constexpr std::array kAliases = {
    Alias{"avx512", "x86_64-unknown-linux-gnu", "x86-64-v4"},
    Alias{"avx2", "x86_64-unknown-linux-gnu", "x86-64-v3"},
    Alias{"baseline", "x86_64-unknown-linux-gnu", "x86-64"},
    Alias{"aarch64", "aarch64-unknown-linux-gnu", "generic"},
};

Cpu describeCpu(std::string_view name) {
  const auto* alias = llvm::find_if(kAliases, [&](const Alias& each) { return each.name == name; });
  if (alias != kAliases.end()) return {std::string(alias->triple), std::string(alias->cpu), llvm::SubtargetFeatures()};
  Cpu cpu = {llvm::sys::getProcessTriple(), std::string(name), llvm::SubtargetFeatures()};
  if (name == "native") {
    cpu.name = llvm::sys::getHostCPUName();
    for (const auto& [feature, isPresent] : llvm::sys::getHostCPUFeatures())
      cpu.features.AddFeature(feature, isPresent);
  }
  return cpu;
}

}  // namespace

Result<std::unique_ptr<Target>> Target::create(std::string_view name) {
  Cpu cpu = describeCpu(name);
  const llvm::Triple triple(cpu.triple);
  const Architecture& architecture = triple.getArch() == kX86.type ? kX86 : kAarch64;
  architecture.initialise();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(cpu.triple, problem);
  if (target == nullptr) return Error{problem};
  const std::unique_ptr<llvm::MCSubtargetInfo> generic(target->createMCSubtargetInfo(cpu.triple, "", ""));
  if (!generic->isCPUStringValid(cpu.name)) {
    return Error{"unknown CPU '" + cpu.name +
                 "'; use native, avx512, avx2, baseline, aarch64, or a name from `llc -mcpu=help`"};
  }
  cpu.features.addFeaturesVector(llvm::SubtargetFeatures(architecture.features).getFeatures());

  // Strength reduction turns one index into a counter for each array, and takes long to do so. Moving integer
  // work into mask registers takes time that is quadratic in the kernel. The scheduler breaks up the
  // chains of a register tile, which then spills at each step; but on AArch64 it pairs loads and stores. InstCombine
  // would sink a chain past each bounds test in turn. The last two save time and lose nothing.
  const bool schedules = llvm::Triple(cpu.triple).isAArch64();
  const std::array switches = {"heddle-jit",
                               "-disable-lsr",
                               "-disable-x86-domain-reassignment",
                               schedules ? "-enable-misched=true" : "-enable-misched=false",
                               "-instcombine-code-sinking=false",
                               "-disable-post-ra",
                               "-experimental-debug-variable-locations=false"};
  llvm::cl::ParseCommandLineOptions(switches.size(), switches.data());

  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return architecture.describe(std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(cpu.triple, cpu.name, cpu.features.getString(), options, llvm::Reloc::PIC_)));
}

Status Target::checkRunsHere() const {
  const llvm::TargetMachine& machine = *machine_;
  const auto lacks = [&](const std::string& what) {
    return Error{"code for the CPU '" + machine.getTargetCPU().str() + "' cannot run here, since it needs " + what +
                 "; unset HEDDLE_CPU, or use --emit-asm to look at it"};
  };
  const llvm::Triple& triple = machine.getTargetTriple();
  if (triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return lacks(triple.getArchName().str());
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  for (const std::string feature : optionalFeatures()) {
    if (!present.lookup(feature) && machine.getMCSubtargetInfo()->checkFeatures("+" + feature)) return lacks(feature);
  }
  return {};
}

llvm::Value* byRegisters(llvm::IRBuilderBase& ir, llvm::Value* vector, unsigned count,
                         llvm::function_ref<llvm::Value*(llvm::Value*)> operation) {
  llvm::SmallVector<llvm::Value*> parts;
  for (unsigned first = 0; first < llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
       first += count)
    parts.push_back(operation(ir.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0))));
  return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(ir, parts);
}

}  // namespace heddle
