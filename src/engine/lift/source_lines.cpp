#include "engine/lift/source_lines.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>

#include <cstdlib>

#include "support/symbols.h"

namespace heddle::lift {
namespace {

/// The name that a debugger's user types: `add` for `_Z3addPfi`.
std::string sourceName(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = withoutUniqueSuffix(symbol);
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), &std::free);
  return name ? name.get() : symbol;
}

}  // namespace

SourceLines::SourceLines(const ptx::Module& module, llvm::Module& output, bool areWanted) : module_(module) {
  if (module.files.empty() || !areWanted) return;
  builder_ = std::make_unique<llvm::DIBuilder>(output);
  if (output.getModuleFlag("Debug Info Version") != nullptr) return;
  output.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

SourceLines::~SourceLines() = default;

llvm::DIFile* SourceLines::file(uint32_t index) {
  const auto found = module_.files.find(index);
  return builder_->createFile(found != module_.files.end() ? found->second : "<unknown>", "");
}

llvm::DISubprogram* SourceLines::newSubprogram(llvm::StringRef symbol, const ptx::Location& start) {
  llvm::DIFile* home = file(start.file);
  if (!std::exchange(hasUnit_, true)) {
    builder_->createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus_14, home, "heddle", false, "", 0);
  }
  llvm::DISubroutineType* type = builder_->createSubroutineType(builder_->getOrCreateTypeArray({}));
  return builder_->createFunction(home, sourceName(symbol.str()), symbol, home, start.line, type, start.line,
                                  llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
}

llvm::DISubprogram* SourceLines::inlinedSubprogram(const ptx::Location& location) {
  llvm::DISubprogram*& subprogram = inlined_[location.function];
  if (subprogram == nullptr) {
    const auto name = module_.debugStrings.find(location.function);
    subprogram = newSubprogram(name != module_.debugStrings.end() ? name->second : "<inlined>", location);
  }
  return subprogram;
}

std::vector<llvm::DebugLoc> SourceLines::describe(llvm::Function& function, const ptx::Body& body) {
  if (!builder_) return std::vector<llvm::DebugLoc>(body.locations.size() + 1);
  const ptx::Location nowhere{.file = module_.files.begin()->first};
  llvm::DISubprogram* own = newSubprogram(function.getName(), body.locations.empty() ? nowhere : body.locations[0]);
  function.setSubprogram(own);

  std::vector<llvm::DebugLoc> locations;
  for (const ptx::Location& location : body.locations) {
    llvm::DILocalScope* scope = location.inlinedAt ? inlinedSubprogram(location) : own;
    llvm::DIFile* home = file(location.file);
    if (scope->getFile() != home) scope = builder_->createLexicalBlockFile(scope, home);
    llvm::DILocation* caller = location.inlinedAt ? locations[*location.inlinedAt].get() : nullptr;
    locations.emplace_back(llvm::DILocation::get(function.getContext(), location.line, location.column, scope, caller));
  }
  locations.emplace_back(llvm::DILocation::get(function.getContext(), 0, 0, own));
  return locations;
}

void SourceLines::finish() {
  if (builder_) builder_->finalize();
}

}  // namespace heddle::lift
