#include "os/linux/registers.h"

#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <utility>

#include "os/memory.h"

namespace heddle::os {
namespace {

struct Encoding {
  uint32_t mask, bits;

  bool matches(uint32_t instruction) const { return (instruction & mask) == bits; }
};

constexpr Encoding kExclusive = {0x3f800000, 0x08000000};
constexpr Encoding kAcquireLoad = {0x3f20fc00, 0x3820c000};  // LDAPR, which is encoded among the atomics.
constexpr std::array kStores = {
    Encoding{0x3a400000, 0x08000000},  // Exclusive, releasing, and of NEON's structures.
    Encoding{0x3f207c00, 0x08207c00},  // Compare and swap.
    Encoding{0x3fe00c00, 0x19000000},  // STLUR.
    Encoding{0x3a400000, 0x28000000},  // Of a pair.
    Encoding{0x3ec00000, 0x38000000},  // Of a general register.
    Encoding{0x3e400000, 0x3c000000},  // Of a vector register.
    Encoding{0x3f200c00, 0x38200000},  // Atomic arithmetic.
    Encoding{0xfe000000, 0xe4000000},  // SVE's.
    Encoding{0xffffffe0, 0xd50b7420},  // DC ZVA, with which memset clears a cache line.
};
constexpr uint32_t kBreakpoint = 0xd4200000;

/// Only a debugger can step this CPU. So a copy of the instruction runs in a page of its own, before a breakpoint. An
/// access to data does not depend on where it lies.
struct Step {
  uint32_t* copy = nullptr;
  uint64_t original = 0;
};
thread_local constinit Step step;

uint32_t instructionAt(const ucontext_t& context) { return *static_cast<const uint32_t*>(programCounter(context)); }

/// What the CPU said of the fault, or 0. Linux puts that among the records after the registers, and qemu does not.
uint64_t syndromeOf(const ucontext_t& context) {
  esr_context record = {};
  for (const unsigned char* next = context.uc_mcontext.__reserved;; next += record.head.size) {
    std::memcpy(&record, next, sizeof record);
    if (record.head.magic == ESR_MAGIC) return record.esr;
    if (record.head.size == 0) return 0;
  }
}

bool startStep(ucontext_t& context) {
  const uint32_t instruction = instructionAt(context);
  // A trap between an exclusive load and its store would make the store fail each time.
  if (kExclusive.matches(instruction)) return false;
  auto* copy = static_cast<uint32_t*>(mapZeros(pageBytes()));
  if (copy == nullptr) return false;
  copy[0] = instruction;
  copy[1] = kBreakpoint;
  __builtin___clear_cache(reinterpret_cast<char*>(copy), reinterpret_cast<char*>(copy + 2));
  if (!protect(copy, pageBytes(), Protection::ReadExecute)) {
    unmap(copy, pageBytes());
    return false;
  }
  step = {copy, std::exchange(context.uc_mcontext.pc, reinterpret_cast<uintptr_t>(copy))};
  return true;
}

}  // namespace

const void* programCounter(const ucontext_t& context) {
  const auto* next = reinterpret_cast<const void*>(context.uc_mcontext.pc);
  return next == step.copy ? reinterpret_cast<const void*>(step.original) : next;
}

/// The syndrome alone would not do: it calls an atomic a read where reading is forbidden too.
bool faultWasWrite(const ucontext_t& context) {
  constexpr uint64_t kWriteBit = 1U << 6;
  const uint32_t instruction = instructionAt(context);
  bool isStore = false;
  for (const Encoding& store : kStores) isStore |= store.matches(instruction);
  return (isStore && !kAcquireLoad.matches(instruction)) || (syndromeOf(context) & kWriteBit) != 0;
}

bool setSingleStep(ucontext_t& context, bool isOn) {
  if (isOn) return startStep(context);
  context.uc_mcontext.pc = step.original + sizeof kBreakpoint;
  unmap(std::exchange(step.copy, nullptr), pageBytes());
  return true;
}

}  // namespace heddle::os
