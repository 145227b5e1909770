// The expansions and latencies are those that bench/calibrate/cores.cu shows on an H100.
#include "tools/profile/code/costs.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "tools/profile/code/operands.h"

namespace heddle::profile {
namespace {

using ptx::Opcode;
using ptx::Type;

constexpr float kAluLatency = 4;
constexpr float kPredicateLatency = 13;
constexpr float kDoubleLatency = 8;
constexpr float kSpecialLatency = 18;

Cost through(Pipe pipe, float count, float latency) {
  Cost cost{.latency = latency};
  cost.pipes[Pipe::Issue] = count;
  cost.pipes[pipe] = count;
  return cost;
}

/// One instruction that keeps a pipe as busy as `count` would.
Cost occupying(Pipe pipe, float count, float latency) {
  Cost cost = through(Pipe::Issue, 1, latency);
  cost.pipes[pipe] = count;
  return cost;
}

/// One after the other.
Cost operator+(Cost first, const Cost& second) {
  for (size_t pipe = 0; pipe < first.pipes.size(); ++pipe) first.pipes.at(pipe) += second.pipes.at(pipe);
  first.latency += second.latency;
  return first;
}

Cost floats(float count = 1) { return through(Pipe::Float, count, count * kAluLatency); }
Cost integers(float count = 1) { return through(Pipe::Integer, count, count * kAluLatency); }
Cost products(float count = 1) { return through(Pipe::Multiply, count, count * kAluLatency); }
/// Integer additions go to whichever of two pipes is free.
Cost flexible(float count = 1) { return through(Pipe::Issue, count, count * kAluLatency); }
Cost doubles(float count = 1) { return through(Pipe::Double, count, count * kDoubleLatency); }
Cost specials(float count = 1) { return through(Pipe::Special, count, count * kSpecialLatency); }

Cost counted(Cost cost, Counter counter, uint32_t operations = 1) {
  cost.counter = counter;
  cost.operations = operations;
  return cost;
}

Cost floatCost(Opcode opcode, const Mnemonic& name) {
  using enum Opcode;
  const Type type = name.type();
  const bool isDouble = type == Type::F64;
  const Counter counter = isDouble            ? Counter::DoubleOperations
                          : type == Type::F32 ? Counter::FloatOperations
                                              : Counter::HalfOperations;
  const uint32_t width = ptx::isPair(type) ? 2 : 1;
  switch (opcode) {
    case Add:
    case Sub:
    case Mul:
      return counted(isDouble ? doubles() : floats(), counter, width);
    case Mad:
    case Fma:
      return counted(isDouble ? doubles() : floats(), counter, 2 * width);
    case Abs:
    case Neg:
      return {};  // Modifiers of the operand that uses them.
    case Div:
    case Rcp:
    case Sqrt:
      if (name.has("approx") || name.has("full")) return counted(specials() + floats(opcode == Div ? 2 : 1), counter);
      return counted(isDouble ? specials() + flexible(3) + doubles(12)
                              : specials(opcode == Div ? 2 : 1) + flexible(opcode == Div ? 3 : 4) + floats(5),
                     counter);
    case Rsqrt:
    case Ex2:
    case Lg2:
    case Sin:
    case Cos:
    case Tanh: {
      // Without .ftz, a subnormal operand is scaled first.
      const Cost around = isDouble ? doubles(5) : floats(opcode == Sin || opcode == Cos ? 1 : name.has("ftz") ? 0 : 3);
      return counted(specials() + around, Counter::SpecialOperations);
    }
    default:
      return isDouble && opcode == Setp ? doubles() : integers(isDouble ? 2 : 1);
  }
}

bool isPowerOfTwo(const ptx::Operand& operand) {
  return operand.is(ptx::Operand::Kind::Integer) && std::has_single_bit(static_cast<uint64_t>(operand.value));
}

Cost integerCost(const ptx::Instruction& instruction, const Mnemonic& name, bool isNarrow) {
  using enum Opcode;
  const bool isWide = ptx::bitWidth(name.type()) == 64 && !isNarrow;
  switch (instruction.opcode) {
    case Add:
    case Sub:
      return flexible(isWide ? 2 : 1);
    case Mul:
    case Mad:
      // A product with a power of two is a shift, which can go elsewhere.
      if (!isWide && isPowerOfTwo(instruction.operands.at(2))) return flexible();
      return products(!isWide ? 1 : name.has("hi") ? 7 : 4);
    case Div:
    case Rem:
      if (instruction.operands.back().is(ptx::Operand::Kind::Integer)) return flexible(isWide ? 12 : 4);
      return specials(isWide ? 3 : 2) + flexible(isWide ? 75 : 14);
    case Popc:
    case Clz:
    case Bfind:
    case Brev:
      return specials(isWide ? 2 : 1);
    default:
      return integers(isWide ? 2 : 1);
  }
}

Cost conversionCost(const Mnemonic& name) {
  const Type to = name.type(0), from = name.type(1);
  if (!ptx::isFloat(to) && !ptx::isFloat(from)) {
    return ptx::bitWidth(to) > ptx::bitWidth(from) && ptx::isSigned(from) ? integers() : Cost{};
  }
  const bool isQuick =
      ptx::bitWidth(from) <= 32 && ptx::bitWidth(to) <= 32 && ptx::isFloat(to) && (to != from || name.has("sat"));
  if (from == Type::F16 && to == Type::F32) return floats();
  return isQuick && to != Type::Bf16 ? integers() : specials();
}

/// The tensor cores' work, in products of 16 x 8 x 16 halves.
float tensorUnits(const Mnemonic& name) {
  constexpr std::pair<const char*, float> kWeights[] = {{"f64", 16},  {"tf32", 2},   {"s8", 0.5},
                                                        {"u8", 0.5},  {"e4m3", 0.5}, {"e5m2", 0.5},
                                                        {"s4", 0.25}, {"u4", 0.25},  {"b1", 0.0625}};
  const auto* found = std::ranges::find_if(kWeights, [&](const auto& row) { return name.has(row.first); });
  return static_cast<float>(name.volume()) / (name.has("sp") ? 4096.0F : 2048.0F) *
         (found != std::end(kWeights) ? found->second : 1);
}

Cost productCost(const Mnemonic& name) {
  return counted(through(Pipe::Tensor, tensorUnits(name), 29), Counter::TensorOperations, 2 * name.volume() / 32);
}

/// Of one of the four warps. Pipe::Tensor's rate is that of `mma`, which reaches only this share of `wgmma`'s.
Cost warpgroupProductCost(const Mnemonic& name) {
  constexpr float kShareOfMma = 0.62;
  Cost cost = flexible();
  cost.pipes[Pipe::Tensor] = tensorUnits(name) / 4 * kShareOfMma;
  return counted(cost, Counter::TensorOperations, 2 * name.volume() / 128);
}

Cost costOf(const ptx::Instruction& instruction, const Mnemonic& name, bool isNarrow) {
  using enum Opcode;
  switch (instruction.opcode) {
    case Mov:
    case Cvta:
    case BranchTargets:
      return {};
    case Cvt:
      return conversionCost(name);
    case Ld:
    case Ldu:
    case St:
      return name.has("param") ? Cost{} : flexible();
    case Bra:
      return instruction.guard ? counted(flexible(), Counter::Branches) : Cost{};
    case Brx:
      return counted(flexible(2), Counter::Branches);
    case Bar:
    case Barrier:
      return name.has("warp") ? flexible() : counted(through(Pipe::Barrier, 1, 8), Counter::Barriers);
    case Shfl:
      return counted(through(Pipe::Memory, 1, 26), Counter::Shuffles);
    case Match:
      return occupying(Pipe::Memory, 8, 50);
    case Redux:
      return occupying(Pipe::Memory, 2, 36);
    case Membar:
    case Fence:
      return through(Pipe::Issue, 2, name.has("cta") || name.has("proxy") || name.has("mbarrier_init") ? 30 : 500);
    case Mma:
      return productCost(name);
    case Wmma:
      return name.has("mma") ? productCost(name) : flexible(6);
    case Wgmma:
      return name.has("mma_async") ? warpgroupProductCost(name) : flexible();
    case Tex:
    case Tld4:
    case Suld:
    case Sust:
      return through(Pipe::Memory, 8, 100);
    default:
      if (!ptx::isPure(instruction.opcode)) return flexible();
      if (ptx::isFloat(name.type()) && instruction.opcode != Selp) return floatCost(instruction.opcode, name);
      const Cost cost = integerCost(instruction, name, isNarrow);
      const ptx::OpcodeClass kind = ptx::classOf(instruction.opcode);
      const bool computes = kind == ptx::OpcodeClass::Arithmetic || kind == ptx::OpcodeClass::Logic;
      return computes && name.type() != Type::Pred ? counted(cost, Counter::IntegerOperations) : cost;
  }
}

Ordering orderingOf(Opcode opcode, const Mnemonic& name) {
  using enum Opcode;
  if (opcode == Bar || opcode == Barrier || opcode == Membar || opcode == Fence) return Ordering::Barrier;
  if (opcode == Cp && name.has("bulk")) return Ordering::None;  // Pipelines hide their latency.
  if (opcode == Cp)
    return name.has("global") ? Ordering::AsyncCopy : name.has("commit_group") ? Ordering::None : Ordering::AsyncWait;
  if (name.has("param") || name.has("const") || name.has("nc")) return Ordering::None;
  const bool isShared = name.has("shared") || name.has("local");
  if (opcode == Ld || opcode == Ldmatrix || name.has("load")) {
    return isShared ? Ordering::SharedLoad : Ordering::GlobalLoad;
  }
  if (opcode != St && opcode != Atom && opcode != Red && !name.has("store")) return Ordering::None;
  return isShared ? Ordering::SharedStore : Ordering::GlobalStore;
}

bool isLogic(Opcode opcode) { return ptx::classOf(opcode) == ptx::OpcodeClass::Logic; }

/// Whether one machine instruction does both: a sum of three, a scaled sum, or logic of three operands.
bool foldsInto(const ptx::Instruction& first, const ptx::Instruction& second) {
  using enum Opcode;
  if (isLogic(first.opcode)) return isLogic(second.opcode);
  const Mnemonic name(first);

  if (second.opcode != Add && second.opcode != Sub) return false;
  if (ptx::isFloat(name.type())) return first.opcode == Mul && !name.has("rn") && !Mnemonic(second).has("rn");
  return first.opcode == Add || first.opcode == Sub || first.opcode == Mul || first.opcode == Shl;
}

/// ptxas makes one atomic of a warp's where it can see that the address is the same for all lanes.
void findCombinedAtomics(const ptx::Body& body, std::span<Step> steps) {
  const auto namesLane = [](const ptx::Operand& operand) {
    return operand.text == "%tid" || operand.text.starts_with("%lane");
  };
  std::unordered_set<uint32_t> varying;
  const auto varies = [&](uint32_t number) { return varying.contains(number); };
  for (size_t before = 1; before != varying.size();) {
    before = varying.size();
    for (size_t at = 0; at < steps.size(); ++at) {
      const ptx::Instruction& instruction = body.instructions[at];
      const bool isSource = std::ranges::any_of(instruction.operands, namesLane) ||
                            ptx::classOf(instruction.opcode) == ptx::OpcodeClass::Effect;
      if (!isSource && std::ranges::none_of(readBy(instruction), varies)) continue;
      for (const uint32_t written : writtenBy(instruction)) varying.insert(written);
    }
  }
  for (size_t at = 0; at < steps.size(); ++at) {
    const ptx::Instruction& instruction = body.instructions[at];
    if (instruction.opcode != Opcode::Atom && instruction.opcode != Opcode::Red) continue;
    const Mnemonic name(instruction);
    const ptx::Operand& address = instruction.operands[instruction.opcode == Opcode::Atom ? 1 : 0].elements.at(0);
    steps[at].isCombined = !steps[at].isFloatAtomic && !name.has("cas") && !name.has("exch") && !name.has("inc") &&
                           !name.has("dec") && !(address.is(ptx::Operand::Kind::Register) && varies(address.index));
  }
}

void foldPairs(const ptx::Body& body, std::span<Step> steps) {
  std::unordered_map<uint32_t, uint32_t> uses, writer;
  for (const Step& step : steps) {
    for (const uint32_t read : step.reads) ++uses[read];
  }
  std::vector<bool> hasFolded(steps.size());
  for (uint32_t at = 0; at < steps.size(); ++at) {
    for (const uint32_t read : steps[at].reads) {
      const auto found = writer.find(read);
      if (found == writer.end() || uses[read] != 1 || hasFolded[at] || hasFolded[found->second]) continue;
      Step& source = steps[found->second];
      const ptx::Instruction& first = body.instructions[found->second];
      if (source.stretch != steps[at].stretch || !foldsInto(first, body.instructions[at])) continue;
      hasFolded[at] = true;
      if (first.opcode == Opcode::Mul)
        steps[at].cost = counted(source.cost, steps[at].cost.counter, steps[at].cost.operations);
      source.cost = counted({}, source.cost.counter, source.cost.operations);
    }
    for (const uint32_t written : steps[at].writes) writer[written] = at;
  }
}

}  // namespace

void assignCosts(const ptx::Body& body, const std::vector<bool>& isNarrow, std::span<Step> steps) {
  using enum Opcode;
  for (size_t at = 0; at < steps.size(); ++at) {
    const ptx::Instruction& instruction = body.instructions[at];
    const Opcode opcode = instruction.opcode;
    const Mnemonic name(instruction);
    Step& step = steps[at];
    step.cost = costOf(instruction, name, isNarrow[at]);
    if (opcode == Setp) step.cost.latency = kPredicateLatency;
    step.ordering = orderingOf(opcode, name);
    if (step.ordering == Ordering::AsyncWait && name.has("wait_group"))
      step.groupsLeftPending = std::clamp<int64_t>(instruction.operands.at(0).value, 0, UINT8_MAX);
    step.isUncounted = opcode == Cp || opcode == Ldmatrix || opcode == Stmatrix || opcode == Mbarrier;
    step.skipsL1 =
        name.has("cg") || name.has("cv") || name.has("volatile") || name.has("relaxed") || name.has("acquire");
    step.isBulk = opcode == Cp && name.has("bulk") && name.has("global") && !name.has("prefetch");
    step.readsGlobal = step.ordering == Ordering::GlobalLoad || name.has("nc") || (step.isBulk && name.has("mbarrier"));
    step.widensFloat = opcode == Cvt && name.type(0) == Type::F64 && name.type(1) == Type::F32;
    if (opcode != Atom && opcode != Red) continue;
    const ptx::Operand& amount = instruction.operands.back();
    step.isFloatAtomic = ptx::isFloat(name.type());
    step.isIncrement = name.has("add") && amount.is(ptx::Operand::Kind::Integer) && amount.value == 1;
  }
  foldPairs(body, steps);
  if (std::ranges::any_of(body.instructions, [](const auto& one) { return one.opcode == Atom || one.opcode == Red; })) {
    findCombinedAtomics(body, steps);
  }
}

}  // namespace heddle::profile
