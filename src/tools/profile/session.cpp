#include "tools/profile/session.h"

#include "device/code/module.h"

namespace heddle::profile {
namespace {

/// The first spans are written at once, so that a crash loses nothing. Later ones go in batches, which is far cheaper.
constexpr uint64_t kPromptSpans = 1000;
constexpr size_t kBatchBytes = 16 << 10;

findings::GpuFacts gpuFactsOf(const device::Model& model) {
  const device::Timing& timing = model.timing;
  const auto peak = [&](Pipe pipe) {
    return 2e-3 * abi::kWarpSize * timing.pipeRates[static_cast<size_t>(pipe)] * model.multiprocessors *
           model.clockKilohertz;
  };
  return {std::string(model.key),         std::string(model.name), timing.isCalibrated, model.multiprocessors,
          timing.dramBytesPerMicrosecond, peak(Pipe::Float),       peak(Pipe::Double)};
}

}  // namespace

Session::Session(std::optional<findings::ResultsFile> file, const device::Model& model)
    : file_(std::move(file)), timeline_(model.timing, [this](const findings::Span& span) { add(span); }) {
  encode(gpuFactsOf(model), unwritten_);
  flush();
}

ProfiledKernel& Session::kernelOf(const device::Function& function) {
  const device::KernelSource& source = function.source();
  if (const auto found = kernels_.find(source.textDigest); found != kernels_.end()) return found->second;
  const ptx::Module& syntax = slices_.emplace_back(source.slice.module);
  Listing listing = std::move(*listKernel(syntax, *syntax.findKernel(source.facts.name)));
  if (file_) encode(findings::KernelCode{source.facts.name, listing.lines}, unwritten_);
  return kernels_.try_emplace(source.textDigest, function, std::move(listing), file_.has_value()).first->second;
}

uint64_t Session::add(const findings::Measurement& measurement) {
  if (file_) encode(measurement, unwritten_);
  return measurements_++;
}

void Session::add(const findings::HostSpan& span) {
  if (file_) encode(span, unwritten_);
  if (unwritten_.size() > kBatchBytes) flush();
}

void Session::add(const findings::Span& span) {
  if (!file_) return;
  encode(span, unwritten_);
  if (++spans_ <= kPromptSpans || unwritten_.size() > kBatchBytes) flush();
}

void Session::flush() {
  if (!file_ || unwritten_.empty()) return;
  unwritten_.pop_back();  // The file adds the last newline.
  file_->append(std::exchange(unwritten_, {}));
}

}  // namespace heddle::profile
