#include "toolchain/cc/lower_literal.h"

#include "support/files.h"
#include "support/process.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {

Result<ptx::LiteralImage> lowerLiteralImage(const ptx::Image& image) {
  HEDDLE_LET(bitcode, ptx::imageBytes(image));
  HEDDLE_LET(scratch, ScratchFolder::create());
  const std::filesystem::path input = scratch.path() / "literal.bc";
  const std::filesystem::path output = scratch.path() / "literal.ptx";
  HEDDLE_TRY(writeFile(input, bitcode));
  HEDDLE_LET(lowered, runProcess({lowerProgram(), "literal", output, input}));
  if (!lowered.succeeded()) return Error{"cannot make PTX of the program's literal image: " + lowered.err};
  HEDDLE_LET(text, readFile(output));
  Result<std::string> debugBitcode = readFile(output.string() + ".bc");
  return ptx::LiteralImage{std::move(text), ptx::parseLocalTable(lowered.out),
                           debugBitcode ? std::move(*debugBitcode) : ""};
}

}  // namespace heddle::compiler
