#include "tools/report/profile/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/report/profile/words.h"

namespace heddle::report {
namespace {

using findings::AccessKind;
using findings::Bound;
using findings::GpuFacts;
using findings::Measurement;
using enum findings::Counter;

double quotient(double part, double whole) { return whole > 0 ? part / whole : 0; }

double volumeOf(const std::array<uint32_t, 3>& size) { return 1.0 * size[0] * size[1] * size[2]; }

template <findings::Counter kCounter>
double counterOf(const Measurement& launch, const GpuFacts& /*gpu*/) {
  return launch.counters[kCounter];
}

template <findings::Counter kPart, findings::Counter kWhole>
double ratioOf(const Measurement& launch, const GpuFacts& /*gpu*/) {
  return quotient(launch.counters[kPart], launch.counters[kWhole]);
}

template <auto kMember>
double memberOf(const Measurement& launch, const GpuFacts& /*gpu*/) {
  return launch.*kMember;
}

template <Bound... kBounds>
double shareOfPeak(const Measurement& launch, const GpuFacts& /*gpu*/) {
  return 100 * std::max({launch.bounds[kBounds]...}) / launch.time;
}

/// Of the cost that its accesses would have if each request's bytes lay side by side, and of the cost that they have.
std::pair<double, double> idealAndCost(const Measurement& launch, AccessKind kind) {
  std::pair<double, double> sums;
  for (const findings::LineProfile& line : launch.lines) {
    for (const findings::AccessProfile& access : line.accesses) {
      if (access.kind == kind) sums = {sums.first + access.ideal, sums.second + access.cost};
    }
  }
  return launch.lines.empty() ? std::pair<double, double>(NAN, NAN) : sums;
}

template <AccessKind kKind>
double efficiencyOf(const Measurement& launch, const GpuFacts& /*gpu*/) {
  const auto [ideal, cost] = idealAndCost(launch, kKind);
  return cost == 0 ? 0 : 100 * ideal / cost;
}

template <AccessKind... kKinds>
double conflictsOf(const Measurement& launch, const GpuFacts& /*gpu*/) {
  return ((idealAndCost(launch, kKinds).second - idealAndCost(launch, kKinds).first) + ...);
}

double wavesOf(const Measurement& launch, const GpuFacts& gpu) {
  return quotient(volumeOf(launch.grid), 1.0 * launch.residentBlocks * gpu.multiprocessors);
}

/// On the multiprocessors that have work.
double achievedOccupancy(const Measurement& launch, const GpuFacts& gpu) {
  return launch.occupancy * std::clamp(wavesOf(launch, gpu), quotient(1, launch.residentBlocks), 1.0);
}

#define VALUE(...) \
  []([[maybe_unused]] const Measurement& launch, [[maybe_unused]] const GpuFacts& gpu) -> double { return __VA_ARGS__; }

// clang-format off
constexpr Metric kMetrics[] = {
    {"gpu__time_duration.sum", "us", memberOf<&Measurement::time>, "", "SpeedOfLight", "Duration"},
    {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::Dram, Bound::L2, Bound::L1>, "", "SpeedOfLight", "Memory Throughput"},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", "%", VALUE(100 * launch.dramBytes / launch.time / gpu.dramBytesPerMicrosecond), "", "SpeedOfLight", "DRAM Throughput"},
    {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::L1>, "", "SpeedOfLight", "L1/TEX Cache Throughput"},
    {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::L2>, "", "SpeedOfLight", "L2 Cache Throughput"},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::Issue, Bound::Double, Bound::Special, Bound::Tensor>, "", "SpeedOfLight", "Compute (SM) Throughput"},
    {"launch__block_size", "", VALUE(volumeOf(launch.block)), "", "LaunchStats", "Block Size"},
    {"launch__grid_size", "", VALUE(volumeOf(launch.grid)), "", "LaunchStats", "Grid Size"},
    {"launch__registers_per_thread", "register/thread", memberOf<&Measurement::registers>, "", "LaunchStats", "Registers Per Thread"},
    {"launch__shared_mem_per_block", "byte/block", memberOf<&Measurement::sharedBytes>, "", "LaunchStats", "Shared Memory Per Block"},
    {"launch__thread_count", "thread", VALUE(volumeOf(launch.grid) * volumeOf(launch.block)), "", "LaunchStats", "Threads"},
    {"launch__waves_per_multiprocessor", "", wavesOf, "", "LaunchStats", "Waves Per SM"},
    {"sm__maximum_warps_per_active_cycle_pct", "%", memberOf<&Measurement::occupancy>, "", "Occupancy", "Theoretical Occupancy"},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", "%", achievedOccupancy, "achieved_occupancy", "Occupancy", "Achieved Occupancy (at most)"},
    {"dram__bytes.sum.per_second", "Gbyte/s", VALUE(launch.dramBytes / launch.time / 1e3), "", "MemoryWorkloadAnalysis", "Memory Throughput"},
    {"dram__bytes.sum", "byte", memberOf<&Measurement::dramBytes>, "", "MemoryWorkloadAnalysis", "DRAM Traffic"},
    {"lts__t_bytes.sum", "byte", memberOf<&Measurement::l2Bytes>, "", "MemoryWorkloadAnalysis", "L2 Traffic"},
    {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio", "sector/request", ratioOf<GlobalLoadSectors, GlobalLoadRequests>, "gld_transactions_per_request", "MemoryWorkloadAnalysis", "Global Load Sectors"},
    {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio", "sector/request", ratioOf<GlobalStoreSectors, GlobalStoreRequests>, "gst_transactions_per_request", "MemoryWorkloadAnalysis", "Global Store Sectors"},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "", conflictsOf<AccessKind::SharedLoad, AccessKind::SharedStore>, "", "MemoryWorkloadAnalysis", "Shared Bank Conflicts"},
    {"sm__inst_issued.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::Issue>, "", "ComputeWorkloadAnalysis", "Issue Slots Busy"},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", "%", shareOfPeak<Bound::Tensor>, "", "ComputeWorkloadAnalysis", "Tensor Cores Busy"},
    {"smsp__inst_executed.sum", "inst", counterOf<WarpInstructions>, "inst_executed", "InstructionStats", "Executed Instructions"},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", "", VALUE(activeLanes(launch.counters)), "", "WarpStateStats", "Avg. Active Threads Per Warp"},
    {"smsp__sass_average_branch_targets_threads_uniform.pct", "%", VALUE(100 - 100 * ratioOf<DivergentBranches, Branches>(launch, gpu)), "branch_efficiency", "SourceCounters", "Branch Efficiency"},
    {"smsp__thread_inst_executed_per_inst_executed.pct", "%", VALUE(100 * activeLanes(launch.counters) / 32), "warp_execution_efficiency"},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "request", counterOf<GlobalLoadRequests>, "global_load_requests"},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", "request", counterOf<GlobalStoreRequests>, "global_store_requests"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "sector", counterOf<GlobalLoadSectors>, "gld_transactions"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "sector", counterOf<GlobalStoreSectors>, "gst_transactions"},
    {"l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum.per_second", "Gbyte/s", VALUE(0.032 * launch.counters[GlobalLoadSectors] / launch.time), "gld_throughput"},
    {"l1tex__t_bytes_pipe_lsu_mem_global_op_st.sum.per_second", "Gbyte/s", VALUE(0.032 * launch.counters[GlobalStoreSectors] / launch.time), "gst_throughput"},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", "%", efficiencyOf<AccessKind::GlobalLoad>, "gld_efficiency"},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", "%", efficiencyOf<AccessKind::GlobalStore>, "gst_efficiency"},
    {"smsp__inst_executed_op_shared_ld.sum", "inst", counterOf<SharedLoadRequests>, "inst_executed_shared_loads"},
    {"smsp__inst_executed_op_shared_st.sum", "inst", counterOf<SharedStoreRequests>, "inst_executed_shared_stores"},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", "", counterOf<SharedLoadWavefronts>, "shared_load_transactions"},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", "", counterOf<SharedStoreWavefronts>, "shared_store_transactions"},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", "", conflictsOf<AccessKind::SharedLoad>},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", "", conflictsOf<AccessKind::SharedStore>},
    {"", "", ratioOf<SharedLoadWavefronts, SharedLoadRequests>, "shared_load_transactions_per_request"},
    {"", "", ratioOf<SharedStoreWavefronts, SharedStoreRequests>, "shared_store_transactions_per_request"},
    {"", "", counterOf<FloatOperations>, "flop_count_sp"},
    {"", "", counterOf<DoubleOperations>, "flop_count_dp"},
};
// clang-format on

#undef VALUE

}  // namespace

std::string Metric::text(const Measurement& launch, const GpuFacts& gpu) const {
  const double figure = value(launch, gpu);
  return std::isnan(figure) ? "n/a" : fmt::format("{:.{}f}", figure, figure == std::floor(figure) ? 0 : 2);
}

std::span<const Metric> metrics() { return kMetrics; }

}  // namespace heddle::report
