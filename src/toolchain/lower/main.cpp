// heddle-lower: the stages of the compiler that follow clang's device side.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdio>

#include "support/files.h"
#include "toolchain/lower/checks.h"
#include "toolchain/lower/failures.h"
#include "toolchain/lower/opencl_steps.h"
#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

constexpr const char* kUsage =
    "usage: heddle-lower fast OUT.ptx IN.bc         the optimised image\n"
    "       heddle-lower fast-with-usage ...        the same; prints the memory that each kernel uses\n"
    "       heddle-lower relocatable OUT.ptx IN.bc  the same, with its functions visible and its externs open\n"
    "       heddle-lower literal OUT.ptx IN.bc      the literal image; prints the table of local objects\n"
    "       heddle-lower opencl OUT.ptx IN.bc       the fast image of OpenCL C; prints the table of kernels, and\n"
    "                                               leaves in OUT.ptx.bc what the literal image is made from\n"
    "       heddle-lower opencl-any-range ...       the same, for ranges with an offset or beyond one grid\n"
    "       heddle-lower link OUT.bc [--member] IN.bc...";

Result<std::unique_ptr<llvm::Module>> readBitcode(const std::string& path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, problem, context);
  if (!module) return Error{"cannot read " + path + ": " + problem.getMessage().str()};
  joinRenamedStatics(*module);
  return module;
}

Status writeBitcode(const llvm::Module& module, const std::string& path) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return writeFile(path, bytes);
}

Status linkFiles(const std::string& output, llvm::ArrayRef<std::string> words, llvm::LLVMContext& context) {
  std::vector<LinkInput> inputs;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "--member") continue;
    Result<std::unique_ptr<llvm::Module>> module = readBitcode(words[at], context);
    HEDDLE_TRY(module);
    inputs.push_back({std::move(*module), at > 0 && words[at - 1] == "--member"});
  }
  if (inputs.empty()) return Error{kUsage};
  const Result<std::unique_ptr<llvm::Module>> linked = linkModules(std::move(inputs));
  HEDDLE_TRY(linked);
  return writeBitcode(**linked, output);
}

Status makeLiteral(llvm::Module& module, const Backend& backend, const std::string& output) {
  const bool forDebugger = hasFullDebugInfo(module);
  forDebugger ? keepFramesAndArguments(module) : markUnsetVariables(module);
  HEDDLE_TRY(backend.runPasses(module, forDebugger ? "nvvm-reflect" : "nvvm-reflect,mem2reg"));
  HEDDLE_TRY(
      backend.runPasses(module, forDebugger ? "always-inline,globaldce" : "always-inline,function(mem2reg),globaldce"));
  checkUnsetVariables(module);
  checkSubscripts(module);
  checkIndexArithmetic(module);
  expandLongCopies(module);
  alignSharedForVectors(module);
  alignLocalsForVectors(module);
  llvm::outs() << nameLocalObjects(module);
  if (forDebugger) HEDDLE_TRY(writeBitcode(module, output + ".bc"));
  keepOnlyLines(module);
  return backend.writePtx(module, output);
}

Status makeImage(const std::string& kind, llvm::Module& module, const std::string& output) {
  if (module.getNamedGlobal("llvm.global_ctors") != nullptr) {
    return Error{
        "a __device__ or __constant__ variable needs its constructor run, which no device does; give it a constant "
        "value"};
  }
  explainFailures(module);
  const Result<Backend> backend = Backend::create(module, /*optimise=*/kind != "literal");
  HEDDLE_TRY(backend);
  HEDDLE_TRY(takeQualifiers(module));
  HEDDLE_TRY(lowerDeviceLaunches(module));
  stopAtHostFunctions(module);
  lowerBuiltinVariables(module);
  replaceMathIntrinsics(module);
  convertThroughWords(module);
  HEDDLE_TRY(linkLibrary(module, kMathLibrary));
  flushInIntrinsics(module);
  defineVirtualStandIns(module);
  markManagedVariables(module);
  exposeStaticVariables(module);
  keepVectorCopies(module);
  if (kind != "relocatable") hideDeviceFunctions(module);
  if (kind != "relocatable") defineSizedSharedExterns(module);
  HEDDLE_TRY(keepNamesInAscii(module));
  HEDDLE_TRY(checkInitialisers(module));
  if (kind == "literal") return makeLiteral(module, *backend, output);
  keepOnlyLines(module);
  alignLocalsForVectors(module);
  HEDDLE_TRY(backend->runPasses(module, "default<O3>"));
  restoreSignedIndices(module);
  restoreLastOffsets(module);
  // The back end joins neighbouring accesses to shared memory only where their alignment is stated.
  HEDDLE_TRY(backend->runPasses(module, "function(infer-address-spaces,infer-alignment)"));
  if (kind != "relocatable") HEDDLE_TRY(checkReferences(module));
  // OpenCL tells of too much local memory at the launch.
  if (kind != "opencl") HEDDLE_TRY(checkMemoryLimits(module));
  if (kind == "fast-with-usage") llvm::outs() << describeUsage(module);
  if (kind.starts_with("fast")) poolLongConstants(module);
  return backend->writePtx(module, output);
}

Status makeOpenClImage(const std::string& input, opencl::Ranges ranges, const std::string& output,
                       llvm::LLVMContext& context) {
  const Result<std::unique_ptr<llvm::Module>> module = readBitcode(input, context);
  HEDDLE_TRY(module);
  const Result<std::string> table = opencl::prepare(**module, ranges);
  HEDDLE_TRY(table);
  llvm::outs() << *table;
  HEDDLE_TRY(writeBitcode(**module, output + ".bc"));
  return makeImage("opencl", **module, output);
}

Status runStage(llvm::ArrayRef<std::string> words) {
  if (words.size() < 3) return Error{kUsage};
  llvm::LLVMContext context;
  if (words[0] == "link") return linkFiles(words[1], words.drop_front(2), context);
  if (words[0] == "opencl") return makeOpenClImage(words[2], opencl::Ranges::Plain, words[1], context);
  if (words[0] == "opencl-any-range") return makeOpenClImage(words[2], opencl::Ranges::Any, words[1], context);
  if (!llvm::is_contained({"fast", "fast-with-usage", "relocatable", "literal"}, words[0])) return Error{kUsage};
  const Result<std::unique_ptr<llvm::Module>> module = readBitcode(words[2], context);
  HEDDLE_TRY(module);
  return makeImage(words[0], **module, words[1]);
}

}  // namespace
}  // namespace heddle::compiler

int main(int count, char** arguments) {
  const heddle::Status status = heddle::compiler::runStage(std::vector<std::string>(arguments + 1, arguments + count));
  if (!status) std::fprintf(stderr, "error: %s\n", status.error().message.c_str());
  return status ? 0 : 1;
}
