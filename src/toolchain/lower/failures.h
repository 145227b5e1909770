// LLVM gives up on some code, and does not say where.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// From now on, an error or a crash of LLVM's ends the program with status 1 and a line of the module's source.
void explainFailures(llvm::Module& module);

}  // namespace heddle::compiler
