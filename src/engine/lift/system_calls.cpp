// The functions that PTX declares and the device supplies: printf, the heap, and the device's runtime API.
#include <fmt/core.h>

#include "abi/check_sites.h"
#include "engine/ir/probe_op.h"
#include "engine/lift/address.h"
#include "engine/lift/families.h"
#include "engine/lift/lift.h"

namespace heddle::lift {
namespace {

using abi::Service;
using Outcome = std::optional<Value>;

constexpr uint32_t kOutOfMemory = 2;

class SystemCall {
 public:
  SystemCall(Lifter& lifter, llvm::ArrayRef<Operand> arguments) : lifter_(lifter), arguments_(arguments) {}

  Lifter& lifter() const { return lifter_; }
  Value word(size_t index) const { return gather(index, {.type = Type::B32, .alignment = 4, .bytes = 4})[0]; }
  Value wide(size_t index) const { return gather(index, {.type = Type::B64, .alignment = 8, .bytes = 8})[0]; }
  Values extent(size_t index) const { return gather(index, {.alignment = 4, .bytes = 12}); }
  Address pointer(size_t index) const { return {abi::Space::Generic, wide(index)}; }
  Value success() const { return lifter_.word(0); }

  Value ask(Service service, llvm::ArrayRef<Value> operands, unsigned resultWidth) const {
    ir::Builder& builder = lifter_.builder();
    return lifter_.wrap(ir::service(builder, service, unwrap(operands), {builder.getIntNTy(resultWidth)})[0]);
  }
  Outcome tell(Service service, llvm::ArrayRef<Value> operands) const {
    ir::service(lifter_.builder(), service, unwrap(operands));
    return success();
  }

 private:
  Values gather(size_t index, const ptx::Variable& formal) const {
    if (index >= arguments_.size()) fail("it passes too few arguments");
    return lifter_.parameters().gather(arguments_[index], formal);
  }

  Lifter& lifter_;
  llvm::ArrayRef<Operand> arguments_;
};

/// See ptx/literal_image.h.
Outcome makeLocalObject(const SystemCall& call) {
  const std::optional<uint64_t> bytes = call.wide(0).constant();
  const std::optional<uint64_t> alignment = call.word(1).constant();
  const std::optional<uint64_t> id = call.word(2).constant();
  if (!bytes || !alignment || !id || *id >= kFirstLocalVariableId || !llvm::isPowerOf2_64(*alignment)) {
    fail("__heddle_local needs a constant size, alignment and id");
  }
  if (*bytes > ptx::kMaxLocalBytes) {
    fail(fmt::format("a local object has {} bytes, and the limit is {}", *bytes, ptx::kMaxLocalBytes));
  }
  ir::Builder& builder = call.lifter().builder();
  return call.lifter().wrap(ir::toGeneric(builder, abi::Space::Local, ir::local(builder, *id, *bytes, *alignment)));
}

/// The calls of toolchain/lower/checks.h. The stage `insert-probes` gives them their sites.
template <abi::CheckedValue kWhat>
Outcome checkValue(const SystemCall& call) {
  if (!call.lifter().program().hasProbes) return call.success();
  ir::Builder& builder = call.lifter().builder();
  llvm::Value *wide = call.wide(0).get(), *narrow = call.word(1).get();
  llvm::Value* fails = nullptr;
  if constexpr (kWhat == abi::CheckedValue::Subscript) {
    fails = builder.CreateICmpUGE(wide, builder.CreateZExt(narrow, wide->getType()));
  } else if constexpr (kWhat == abi::CheckedValue::SignedIndex) {
    fails = builder.CreateICmpNE(wide, builder.CreateSExt(narrow, wide->getType()));
  } else if constexpr (kWhat == abi::CheckedValue::UnsignedIndex) {
    fails = builder.CreateICmpSGT(wide, builder.getInt64(UINT32_MAX));
  } else {
    fails = builder.CreateIsNotNull(narrow);
  }
  ir::ProbeOp{.value = wide, .condition = fails, .stored = narrow}.write(builder, static_cast<uint32_t>(kWhat));
  return call.success();
}

Outcome failAssertion(const SystemCall& call) {
  call.tell(Service::Assert, {call.wide(0), call.wide(1), call.word(2), call.wide(3)});
  call.lifter().fault(abi::Fault::Trap);
  return std::nullopt;
}

Outcome allocateThroughPointer(const SystemCall& call) {
  const Value memory = call.ask(Service::Malloc, {call.wide(1)}, 64);
  store(call.pointer(0), {memory});
  return select(differs(memory, 0), call.success(), kOutOfMemory);
}

Outcome getLaunchBuffer(const SystemCall& call) {
  Values operands = {call.wide(0)};
  operands.append(call.extent(1));
  operands.append(call.extent(2));
  operands.push_back(call.word(3));
  return call.ask(Service::LaunchBuffer, operands, 64);
}

/// Every stream that a kernel creates is the null stream. That keeps all the order that streams and events can ask for.
Outcome createHandle(const SystemCall& call, Value hasGoodFlags) {
  store(call.pointer(0), {call.lifter().integer(64, 0)});
  return select(hasGoodFlags, call.lifter().word(0), int{CUDA_ERROR_INVALID_VALUE});
}

Outcome createStream(const SystemCall& call) {
  return createHandle(call, call.word(1) <= unsigned{CU_STREAM_NON_BLOCKING});
}

/// An event of a kernel's cannot take the time.
Outcome createEvent(const SystemCall& call) {
  return createHandle(call, equal(call.word(1) & ~int{CU_EVENT_BLOCKING_SYNC}, int{CU_EVENT_DISABLE_TIMING}));
}

Outcome keepOrder(const SystemCall& call) { return call.success(); }

struct SystemFunction {
  std::string_view name;
  Outcome (*lift)(const SystemCall& call);
};

constexpr SystemFunction kSystemFunctions[] = {
    {"vprintf",
     [](const SystemCall& call) -> Outcome { return call.ask(Service::Print, {call.wide(0), call.wide(1)}, 32); }},
    {"__assertfail", failAssertion},
    {"malloc", [](const SystemCall& call) -> Outcome { return call.ask(Service::Malloc, {call.wide(0)}, 64); }},
    {"free", [](const SystemCall& call) { return call.tell(Service::Free, {call.wide(0)}); }},
    {"__heddle_local", makeLocalObject},
    {"__heddle_subscript", checkValue<abi::CheckedValue::Subscript>},
    {"__heddle_signed_index", checkValue<abi::CheckedValue::SignedIndex>},
    {"__heddle_unsigned_index", checkValue<abi::CheckedValue::UnsignedIndex>},
    {"__heddle_unset", checkValue<abi::CheckedValue::Unset>},
    {"cudaMalloc", allocateThroughPointer},
    {"cudaFree", [](const SystemCall& call) { return call.tell(Service::Free, {call.wide(0)}); }},
    {"cudaGetParameterBufferV2", getLaunchBuffer},
    {"cudaLaunchDeviceV2",
     [](const SystemCall& call) -> Outcome { return call.ask(Service::Launch, {call.wide(0), call.wide(1)}, 32); }},
    {"cudaGetLastError",
     [](const SystemCall& call) -> Outcome { return call.ask(Service::LastError, {call.lifter().word(1)}, 32); }},
    {"cudaPeekAtLastError",
     [](const SystemCall& call) -> Outcome { return call.ask(Service::LastError, {call.lifter().word(0)}, 32); }},
    {"cudaGraphSetConditional",
     [](const SystemCall& call) { return call.tell(Service::SetConditional, {call.wide(0), call.word(1)}); }},
    {"cudaStreamCreateWithFlags", createStream},
    {"cudaEventCreateWithFlags", createEvent},
    {"cudaStreamDestroy", keepOrder},
    {"cudaStreamWaitEvent", keepOrder},
    {"cudaEventRecord", keepOrder},
    {"cudaEventRecordWithFlags", keepOrder},
    {"cudaEventDestroy", keepOrder},
};

/// nvcc calls `cudaFree` by the name `__cudaCDP2Free`, and may add a suffix for the per-thread stream.
std::string publicName(llvm::StringRef name) {
  name.consume_back("_ptsz");
  return name.consume_front("__cudaCDP2") ? "cuda" + name.str() : name.str();
}

}  // namespace

Outcome callSystem(Lifter& lifter, std::string_view name, llvm::ArrayRef<Operand> arguments) {
  const std::string wanted = publicName(name);
  const auto* found = std::ranges::find(kSystemFunctions, wanted, &SystemFunction::name);
  if (found != std::end(kSystemFunctions)) return found->lift(SystemCall(lifter, arguments));
  if (wanted.starts_with("cuda")) refuse(fmt::format("{} in a kernel", wanted));
  fail(fmt::format("the function '{}' is not defined; link the file that defines it", name));
}

}  // namespace heddle::lift
