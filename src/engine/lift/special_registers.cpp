// Special registers. In a launch without clusters, each block is a cluster of its own.
#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>

#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using ir::Special;

constexpr uint32_t kWarpsPerMultiprocessor = 64;
/// Cooperative groups keep the state of large tiles here, in the margin below the first shared variable.
constexpr uint32_t kLibraryScratchOffset = 64;

/// `%tid.x` and the other registers that have three components.
std::optional<Value> readComponent(Lifter& lifter, llvm::StringRef name, std::string_view suffix) {
  const auto axes = llvm::StringSwitch<std::optional<ir::Axes>>(name)
                        .Case("%tid", ir::kThreadIndex)
                        .Case("%ntid", ir::kBlockSize)
                        .Cases("%ctaid", "%clusterid", "%cluster_ctaid", ir::kBlockIndex)
                        .Case("%cluster_nctaid", ir::kClusterSize)
                        .Cases("%nctaid", "%nclusterid", ir::kGridSize)
                        .Default(std::nullopt);
  if (!axes) return std::nullopt;
  if (suffix == "w") return lifter.word(0);
  if (suffix != "x" && suffix != "y" && suffix != "z") fail(fmt::format("{} needs .x, .y or .z", name.str()));
  const Value whole = lifter.special((*axes)[suffix[0] - 'x']);
  if (!name.ends_with("clusterid") && name != "%cluster_ctaid") return whole;
  const Value size = greater(lifter.special(ir::kClusterSize[suffix[0] - 'x']), 1);
  return name == "%cluster_ctaid" ? whole % size : whole / size;
}

std::optional<Value> readLaneMask(Lifter& lifter, llvm::StringRef name) {
  if (!name.consume_front("%lanemask_")) return std::nullopt;
  const auto ofLaneZero = llvm::StringSwitch<std::optional<uint32_t>>(name)
                              .Case("eq", 1)
                              .Cases("ge", "lt", ~0U)
                              .Cases("gt", "le", ~1U)
                              .Default(std::nullopt);
  if (!ofLaneZero) return std::nullopt;
  const Value mask = lifter.word(*ofLaneZero) << lifter.lane();
  return name.starts_with("l") ? ~mask : mask;
}

std::optional<Value> readTime(Lifter& lifter, llvm::StringRef name) {
  const bool isClock = name.starts_with("%clock");
  if (!isClock && !name.starts_with("%globaltimer")) return std::nullopt;
  ir::Builder& builder = lifter.builder();
  const Value time = lifter.wrap(
      ir::service(builder, isClock ? abi::Service::Clock : abi::Service::Timer, {}, {builder.getInt64Ty()})[0]);
  return name.ends_with("_hi") ? time >> 32 : time;
}

/// Blocks are dealt out in turn.
Value multiprocessorOfBlock(Lifter& lifter) {
  const Value row =
      lifter.special(Special::BlockZ) * lifter.special(Special::GridSizeY) + lifter.special(Special::BlockY);
  const Value block = row * lifter.special(Special::GridSizeX) + lifter.special(Special::BlockX);
  return block % greater(lifter.special(Special::Multiprocessors), 1);
}

std::optional<uint32_t> fixedValueOf(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<uint32_t>>(name)
      .Case("%nwarpid", kWarpsPerMultiprocessor)
      .Case("%current_graph_exec", 0)
      .Cases("%reserved_smem_offset_begin", "%reserved_smem_offset_0", 0)
      .Case("%reserved_smem_offset_1", kLibraryScratchOffset)
      .Cases("%reserved_smem_offset_end", "%reserved_smem_offset_cap", abi::kSharedMargin)
      .StartsWith("%envreg", 0)
      .StartsWith("%pm", 0)
      .Default(std::nullopt);
}

}  // namespace

Value readSpecialRegister(Lifter& lifter, const Operand& operand) {
  const std::string_view name = operand.text;
  if (const std::optional<Value> component = readComponent(lifter, name, operand.suffix)) return *component;
  if (const std::optional<Value> mask = readLaneMask(lifter, name)) return *mask;
  if (const std::optional<Value> time = readTime(lifter, name)) return *time;
  if (name == "%laneid") return lifter.lane();
  if (name == "%warpid") return lifter.special(Special::Warp);
  if (name == "%cluster_ctarank") return lifter.special(Special::ClusterRank);
  if (name == "%is_explicit_cluster") return lifter.special(Special::IsExplicitCluster);
  if (name == "%cluster_nctarank")
    return lifter.special(Special::ClusterSizeX) * lifter.special(Special::ClusterSizeY) *
           lifter.special(Special::ClusterSizeZ);
  if (name == "%smid") return multiprocessorOfBlock(lifter);
  if (name == "%nsmid") return lifter.special(Special::Multiprocessors);
  if (name == "%gridid") return lifter.special(Special::GridId);
  if (name == "%envreg1") return lifter.special(Special::GridWorkspace).field(32, 32);
  if (name == "%envreg2") return lifter.special(Special::GridWorkspace).field(0, 32);
  if (name == "%dynamic_smem_size") return lifter.special(Special::DynamicSharedBytes);
  if (name == "%total_smem_size" || name == "%aggr_smem_size") {
    const uint32_t reserved = name == "%aggr_smem_size" ? abi::kSharedMargin : 0;
    return lifter.special(Special::DynamicSharedBytes) + (lifter.program().layout.staticSharedBytes + reserved);
  }
  if (const std::optional<uint32_t> fixed = fixedValueOf(name)) return lifter.word(*fixed);
  refuse(fmt::format("the special register {}", name));
}

}  // namespace heddle::lift
