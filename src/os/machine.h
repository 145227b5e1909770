// What the real machine offers this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace heddle::os {

/// The cores that the affinity mask and the control group's quota allow.
uint32_t cores(const std::filesystem::path& root = "/");
/// This process's share of them, where mpirun or Slurm has started several ranks on the machine.
uint32_t coresOfRank();

/// How much more memory the process can touch before the system or its control group runs out.
uint64_t availableBytes(const std::filesystem::path& root = "/");

/// How much more the process may map under `ulimit -v`.
uint64_t addressSpaceLeft();

/// The size of the CPU's last level of cache.
uint64_t cacheBytes();

/// A text that differs between CPUs that need different code.
std::string cpuIdentity();

uint32_t threadsInProcess();

}  // namespace heddle::os
