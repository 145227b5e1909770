// `.file` and `.loc` as LLVM's debug information.
#pragma once

#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <vector>

#include "ptx/body.h"

namespace llvm {
class DIBuilder;
}

namespace heddle::lift {

/// A module that names no file, or whose lines are not wanted, gets no debug information, and all its locations are
/// empty.
class SourceLines {
 public:
  SourceLines(const ptx::Module& module, llvm::Module& output, bool areWanted);
  ~SourceLines();

  /// Describes the function. Gives a location for each of `body.locations`, and last one for code that has no line.
  std::vector<llvm::DebugLoc> describe(llvm::Function& function, const ptx::Body& body);
  void finish();

 private:
  llvm::DIFile* file(uint32_t index);
  llvm::DISubprogram* newSubprogram(llvm::StringRef symbol, const ptx::Location& start);
  llvm::DISubprogram* inlinedSubprogram(const ptx::Location& location);

  const ptx::Module& module_;
  std::unique_ptr<llvm::DIBuilder> builder_;
  bool hasUnit_ = false;
  std::map<std::string_view, llvm::DISubprogram*> inlined_;
};

}  // namespace heddle::lift
