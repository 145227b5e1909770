#include "device/code/compiler.h"

#include <fmt/core.h>

#include <cstring>

#include "os/files.h"
#include "os/machine.h"
#include "support/installation.h"

namespace heddle::device {
namespace {

void showProgress(const os::Channel& channel, const std::string& kernel) {
  int seconds = 2;
  if (!os::isTerminal(stderr) || channel.hasMessageWithin(std::chrono::seconds(seconds))) return;
  do {
    std::fputs(fmt::format("\rheddle: compiling kernel {:.40} ({} s)", kernel, seconds++).c_str(), stderr);
  } while (!channel.hasMessageWithin(std::chrono::seconds(1)));
  std::fputs("\r\033[K", stderr);
}

}  // namespace

Compiler::Compiler() : program_(toolkitFolder() / "bin/heddle-jit"), freeCores_(os::coresOfRank()) {}

Result<os::Channel> Compiler::sendToAny(std::span<const std::string_view> request) {
  for (std::unique_lock lock(mutex_); !idle_.empty(); lock.lock()) {
    os::Channel channel = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    if (channel.send(request)) return channel;
  }
  // What the program preloads, such as a sanitizer or this driver, is not for the compiler.
  Result<os::Channel> channel = os::Channel::startServer({program_, "--serve"}, {"LD_PRELOAD"});
  if (!channel) return failure(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, channel.error().message);
  channel->send(request);
  return channel;
}

Result<Compilation> Compiler::compile(const KernelSource& source, const abi::CodeOptions& options, Urgency urgency) {
  std::unique_lock lock(mutex_);
  if (urgency == Urgency::Background) {
    coreIsFree_.wait(lock, [&] { return freeCores_ > 0; });
    --freeCores_;
  }
  lock.unlock();
  const std::array<std::string_view, 4> request = {
      std::string_view(reinterpret_cast<const char*>(&options), sizeof options), source.facts.name, source.text(),
      *source.debugBitcode};
  Result<os::Channel> channel = sendToAny(request);
  if (channel && urgency == Urgency::Now) showProgress(*channel, source.displayName);
  std::optional<os::Message> parts = channel ? channel->receive() : std::nullopt;
  lock.lock();
  if (urgency == Urgency::Background) ++freeCores_, coreIsFree_.notify_one();

  HEDDLE_TRY(channel);
  if (!parts) return failure(abi::JitStatus::Crashed, "the compiler was killed, perhaps for lack of memory");
  abi::JitReply reply = {};
  std::memcpy(&reply, parts->at(0).data(), sizeof reply);
  if (reply.status != abi::JitStatus::Crashed) idle_.push_back(std::move(*channel));
  if (reply.status != abi::JitStatus::Success) return failure(reply.status, std::move(parts->at(1)));
  return Compilation{std::move(parts->at(1)), std::chrono::milliseconds(reply.cpuMilliseconds)};
}

}  // namespace heddle::device
