// The directives of PTX that are newer than LLVM's back end.
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

/// What the back end writes. A driver refuses a version that is newer than itself, so it is raised only at need.
constexpr llvm::StringLiteral kUsualVersion = "8.5";

struct Novelty {
  llvm::StringLiteral version;
  /// A word that it has, which is quicker to look for than the pattern.
  llvm::StringLiteral word;
  llvm::StringLiteral pattern;
};

/// The targets and the forms of instructions that came later, newest first.
constexpr Novelty kNovelties[] = {
    {"9.0", ".target sm_110", ""},
    {"9.0", "enable_smem_spilling", ""},
    // Each version since has added instructions for these.
    {"8.8", ".target sm_1", "^.target sm_1[0-9][0-9]"},
    {"8.7", "mma.sync", R"(^[^;]*(m16n8k16[^;]*\.e[45]m[23]|\.f16\.e[45]m[23]))"},
    {"8.6", "cp.async.bulk", R"(^[^;]*\.shared::cta\.global)"},
    {"8.6", "sync_restrict", ""},
    {"8.6", "fence.", R"(^fence\.([a-z]+\.)?(acquire|release))"},
    {"8.6", "mbarrier.", R"(^[^;]*\.relaxed)"},
};

bool holds(llvm::StringRef text, const Novelty& novelty) {
  if (novelty.pattern.empty()) return text.contains(novelty.word);
  const llvm::Regex pattern(novelty.pattern);
  for (size_t at = text.find(novelty.word); at != llvm::StringRef::npos; at = text.find(novelty.word, at + 1)) {
    if (pattern.match(text.slice(at, text.find_first_of(";\n", at)))) return true;
  }
  return false;
}

void setDirective(std::string& text, const std::string& directive, llvm::StringRef value) {
  const size_t start = text.find("\n" + directive + " ") + directive.size() + 2;
  text.replace(start, text.find_first_of(",\n", start) - start, value);
}

}  // namespace

void addNewerDirectives(const llvm::Module& module, std::string& text) {
  for (const llvm::Function* kernel : kernelsOf(module)) {
    if (kernel->isDeclaration() || !kernel->hasFnAttribute(kClusterDimensions)) continue;
    const std::string shape = kernel->getFnAttribute(kClusterDimensions).getValueAsString().str();
    const size_t body = text.find("\n{", text.rfind(".entry " + kernel->getName().str() + "("));
    text.insert(body, "\n.explicitcluster" + (shape.empty() ? "" : "\n.reqnctapercluster " + shape));
  }
  if (const std::string target = newestValueOf(module, kTarget); !target.empty()) setDirective(text, ".target", target);
  const auto* newest = llvm::find_if(kNovelties, [&](const Novelty& novelty) { return holds(text, novelty); });
  setDirective(text, ".version", newest != std::end(kNovelties) ? newest->version : kUsualVersion);
}

}  // namespace heddle::compiler
