#include "engine/target/target.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <array>

namespace heddle::jit {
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

void registerTarget(const llvm::Triple& triple) {
  if (triple.isX86()) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  } else {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  }
}

}  // namespace

Result<std::unique_ptr<llvm::TargetMachine>> createMachine(std::string_view name) {
  Cpu cpu = describeCpu(name);
  const llvm::Triple triple(cpu.triple);
  registerTarget(triple);
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(cpu.triple, problem);
  if (target == nullptr) return Error{problem};
  const std::unique_ptr<llvm::MCSubtargetInfo> generic(target->createMCSubtargetInfo(cpu.triple, "", ""));
  if (!generic->isCPUStringValid(cpu.name)) {
    return Error{"unknown CPU '" + cpu.name +
                 "'; use native, avx512, avx2, baseline, aarch64, or a name from `llc -mcpu=help`"};
  }
  if (triple.isX86()) {
    cpu.features.AddFeature("cx16");
    cpu.features.AddFeature("prefer-256-bit", /*Enable=*/false);
  }

  // Strength reduction turns one index into a counter for each array, and takes long to do so. Moving integer
  // work into mask registers takes time that is quadratic in the kernel. The last two save time and lose nothing.
  static constexpr std::array kSwitches = {"heddle-jit", "-disable-lsr", "-disable-x86-domain-reassignment",
                                           "-disable-post-ra", "-experimental-debug-variable-locations=false"};
  llvm::cl::ParseCommandLineOptions(kSwitches.size(), kSwitches.data());

  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(cpu.triple, cpu.name, cpu.features.getString(), options, llvm::Reloc::PIC_));
}

Status checkRunsHere(const llvm::TargetMachine& machine) {
  const auto lacks = [&](const std::string& what) {
    return Error{"code for the CPU '" + machine.getTargetCPU().str() + "' cannot run here, since it needs " + what +
                 "; unset HEDDLE_CPU, or use --emit-asm to look at it"};
  };
  const llvm::Triple& triple = machine.getTargetTriple();
  if (triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return lacks(triple.getArchName().str());
  if (!triple.isX86()) return {};
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  for (const std::string feature : {"avx", "avx2", "fma", "avx512f", "avx512vbmi"}) {
    if (!present.lookup(feature) && machine.getMCSubtargetInfo()->checkFeatures("+" + feature)) return lacks(feature);
  }
  return {};
}

}  // namespace heddle::jit
