#include "engine/jit/serve.h"

#include <llvm/Support/ErrorHandling.h>

#include <ctime>

#include "abi/jit.h"
#include "engine/jit/compile.h"
#include "engine/jit/emit.h"
#include "engine/jit/link.h"
#include "os/server.h"

namespace heddle::jit {
namespace {

/// LLVM can loop for ever on unusual vector code. Only Tier::Auto has other code to fall back on.
constexpr std::chrono::seconds kMostTime(120);

const os::Channel* client = nullptr;

void reply(abi::JitReply head, std::string_view rest) {
  const std::array<std::string_view, 2> parts = {std::string_view(reinterpret_cast<const char*>(&head), sizeof head),
                                                 rest};
  client->send(parts);
}

/// The heap may be what is broken.
void replyWithFailure(std::string_view cause, std::string_view errors) {
  static llvm::SmallString<4096> text;
  text.append({"the compiler ", cause});
  if (!ir::currentStage().empty()) text.append({" in the stage '", ir::currentStage(), "'"});
  if (!errors.empty()) text.append({": ", llvm::StringRef(errors).trim()});
  reply({abi::JitStatus::Crashed}, text.str());
}

Result<std::string> answer(os::Message& parts, ir::StageRunner& runner, llvm::LLVMContext& context,
                           const Target& target, std::unique_ptr<llvm::Module>& module) {
  abi::CodeOptions options;
  std::memcpy(&options, parts.at(0).data(), sizeof options);
  if (options.tier == abi::Tier::Auto) os::limitServerTime(kMostTime);
  const Result<ptx::Module> source = ptx::parse(std::move(parts.at(2)));
  if (!source) return aboutPtx(source.error());
  HEDDLE_LET(compiled, compileKernel({*source, parts.at(1), options, parts.at(3)}, runner, context, target));
  module = std::move(compiled);
  return linkImage(emitObject(*module, target), options.isForDebugger ? KeepObject::ForDebugger : KeepObject::No);
}

}  // namespace

void serve(ir::StageRunner& runner, const Target& target) {
  const os::Channel channel = os::Channel::ofServer();
  client = &channel;
  os::onServerFailure(replyWithFailure);
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    replyWithFailure("gave up", reason);
    std::_Exit(1);
  });
  while (std::optional<os::Message> request = channel.receive()) {
    const std::clock_t start = std::clock();
    // These take a while to destroy, so they outlive the reply.
    llvm::LLVMContext context;
    context.setDiscardValueNames(!runner.verify);
    std::unique_ptr<llvm::Module> module;
    const Result<std::string> image = answer(*request, runner, context, target, module);
    os::limitServerTime({});
    const auto milliseconds = static_cast<uint32_t>((std::clock() - start) / (CLOCKS_PER_SEC / 1000));
    const abi::JitStatus status = image ? abi::JitStatus::Success : image.error().code.valueOr(abi::JitStatus::Failed);
    reply({status, milliseconds}, image ? *image : image.error().message);
  }
}

}  // namespace heddle::jit
