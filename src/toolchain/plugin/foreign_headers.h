// NVIDIA's toolkit is often linked into /usr/local/include, which clang searches by itself. Its headers do not work
// with heddle's, and libraries such as libcu++ take whatever __has_include finds.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace heddle::compiler {

/// The same files, less the links in that folder that lead into the toolkit.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> withoutForeignHeaders(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

}  // namespace heddle::compiler
