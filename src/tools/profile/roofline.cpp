#include "tools/profile/roofline.h"

#include <algorithm>

#include "tools/profile/host_costs.h"

namespace heddle::profile {
namespace {

using findings::Span;
using findings::Work;

uint64_t bytesIn(const device::Box& box) { return box.rowBytes * box.height * box.depth; }

/// Operations a microsecond. Libraries multiply floats on the plain cores, and all else on the tensor cores if those
/// are faster.
double peakOf(const device::Model& model, uint32_t elementBits) {
  using device::Pipe;
  const auto rate = [&](Pipe pipe) { return model.timing.pipeRates[static_cast<size_t>(pipe)]; };
  const double plain = 2 * abi::kWarpSize * rate(elementBits > 32 ? Pipe::Double : Pipe::Float);
  const double halves = 2 * 16 * 8 * 16 * rate(Pipe::Tensor) / (model.major == 9 ? 0.62 : 1);
  const bool hasDoubleTensors = model.singleToDoubleRatio == 2;
  const double tensor = elementBits < 32                       ? halves * 16 / elementBits
                        : elementBits > 32 && hasDoubleTensors ? halves / 16
                                                               : 0;
  return std::max(plain, model.major >= 7 ? tensor : 0) * model.multiprocessors * model.clockKilohertz / 1e3;
}

double rooflineTime(const device::Model& model, uint64_t bytes, device::Arithmetic arithmetic) {
  const double computing = arithmetic.operations / (costs::kProductShare * peakOf(model, arithmetic.elementBits));
  return model.timing.launchMicroseconds + (arithmetic.operations > 0 ? costs::kProductStart : 0) +
         std::max(computing, bytes / model.timing.dramBytesPerMicrosecond);
}

}  // namespace

Span spanOf(const device::Device& device, const device::Copy& copy) {
  const device::Timing& timing = device.model().timing;
  const std::optional<device::Allocation> from = device.memory().findLocated(copy.from.start);
  const std::optional<device::Allocation> to = device.memory().findLocated(copy.to.start);
  const auto isHost = [](const std::optional<device::Allocation>& place) {
    return !place || place->kind == device::MemoryKind::Pinned || place->kind == device::MemoryKind::Registered;
  };
  Span span = {.work = isHost(to)     ? Work::ToHost
                       : isHost(from) ? Work::ToDevice
                                      : Work::OnDevice,
               .subject = bytesIn(copy.box),
               .isPageable = !from || !to};
  const double staging = span.subject <= costs::kCachedStagingBytes ? costs::kCachedStaging : 1;
  double rate = span.isPageable ? staging * timing.pageableToDevice : timing.pinnedToDevice;
  if (span.work == Work::ToHost) rate = span.isPageable ? timing.pageableToHost : timing.pinnedToHost;
  if (span.work == Work::OnDevice && from->ordinal == to->ordinal) rate = timing.dramBytesPerMicrosecond / 2;
  span.time = timing.launchMicroseconds + span.subject / rate;
  return span;
}

Span spanOf(const device::Model& model, const device::Fill& fill) {
  return {.work = Work::Fill, .time = rooflineTime(model, bytesIn(fill.box), {}), .subject = bytesIn(fill.box)};
}

Span spanOf(const device::Model& model, const char* routine, std::span<const device::UsedRange> ranges,
            device::Arithmetic arithmetic) {
  Span span = {.work = Work::Routine, .routine = routine != nullptr ? routine : "library routine"};
  for (const device::UsedRange& range : ranges) span.subject += range.bytes * (range.reads && range.writes ? 2 : 1);
  span.time = rooflineTime(model, span.subject, arithmetic);
  return span;
}

Span spanOf(const device::Model& model, const device::Operator& described) {
  Span span = {
      .work = Work::Routine, .routine = described.name, .isOperator = true, .arithmetic = described.arithmetic};
  const device::Operand* largestRead = nullptr;
  for (const device::Operand& operand : described.operands) {
    span.subject += operand.distinctBytes() * (operand.reads && operand.writes ? 2 : 1);
    if (operand.reads && (largestRead == nullptr || operand.distinctBytes() > largestRead->distinctBytes()))
      largestRead = &operand;
  }
  const uint32_t bytes = largestRead != nullptr ? std::max(largestRead->elementBytes, 1U) : 4;
  span.time = rooflineTime(model, span.subject, {described.arithmetic, 8 * bytes});
  return span;
}

}  // namespace heddle::profile
