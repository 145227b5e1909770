// The stages of one .cu file.
//
//   x.cu ─┬─ clang, device side ─> x.compute_75.bc ─ heddle-lower ─> x.compute_75.ptx ─> x.fatbin ─┐
//         └─ clang, host side, at the same time; its plugin waits for the fat binary ──────────────┴─> x.o
#pragma once

#include "toolchain/cc/device_images.h"
#include "toolchain/cc/make_rule.h"

namespace heddle::compiler {

class CudaSource {
 public:
  /// `output` is the file that one of the functions below will write.
  CudaSource(Session& session, const std::filesystem::path& source, std::string output);

  Status makeObject();
  Status makeFatBinary();
  Status makePtx();

  /// The files that were read, afterwards and if the options ask for dependencies.
  Result<MakeRule> dependencies() const;

 private:
  Words actionFlags(const std::string& output);
  Status makeBitcode(Architecture architecture, const Words& action);
  Result<std::vector<ImageFile>> makeImages(Architecture architecture, const Words& action);
  Status packAllArchitectures(const std::string& fatBinary);

  Session& session_;
  std::string source_;
  std::string output_;
  std::string stem_;
  /// Tells this compilation from all others that may be linked with it.
  std::string unit_;
  Words ruleFiles_;
};

}  // namespace heddle::compiler
