#include "toolchain/plugin/foreign_headers.h"

namespace heddle::compiler {
namespace {

constexpr llvm::StringLiteral kSearchedFolder = "/usr/local/include/";
constexpr llvm::StringLiteral kTelltale = "crt/host_config.h";

class ToolkitHider : public llvm::vfs::ProxyFileSystem {
 public:
  ToolkitHider(llvm::IntrusiveRefCntPtr<FileSystem> files, llvm::StringRef toolkitHeaders)
      : ProxyFileSystem(std::move(files)), toolkitHeaders_(toolkitHeaders) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    if (hides(path.str())) return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (hides(path.str())) return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  bool hides(llvm::StringRef path) {
    llvm::SmallString<128> real;
    return path.starts_with(kSearchedFolder) && !getRealPath(path, real) && real.starts_with(toolkitHeaders_);
  }

  std::string toolkitHeaders_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> withoutForeignHeaders(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files) {
  llvm::SmallString<128> real;
  if (files->getRealPath(kSearchedFolder + kTelltale, real) || real.starts_with(kSearchedFolder)) return files;
  return llvm::makeIntrusiveRefCnt<ToolkitHider>(std::move(files), real.str().drop_back(kTelltale.size()));
}

}  // namespace heddle::compiler
