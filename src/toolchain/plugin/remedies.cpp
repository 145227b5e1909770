#include "toolchain/plugin/remedies.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sstream>

#include "toolchain/plugin_arguments.h"

namespace heddle::compiler {
namespace {

constexpr const char* kLeniencies = "leniencies";

/// One word, whichever path led to the file.
std::string keyOf(clang::OptionalFileEntryRef file) {
  return file ? llvm::formatv("{0}.{1}", file->getUniqueID().getDevice(), file->getUniqueID().getFile()).str() : "-";
}

std::string lineFor(const Leniency& leniency) {
  return llvm::formatv("{0} {1} {2} {3} {4} {5}\n", static_cast<unsigned>(leniency.kind), leniency.error, leniency.file,
                       leniency.firstLine, leniency.lastLine, llvm::StringRef(leniency.message).split('\n').first);
}

}  // namespace

bool Leniency::covers(const clang::SourceManager& sources, clang::SourceLocation place) const {
  if (place.isInvalid()) return false;
  place = sources.getExpansionLoc(place);
  const unsigned line = sources.getSpellingLineNumber(place);
  return line >= firstLine && line <= lastLine && keyOf(sources.getFileEntryRefForID(sources.getFileID(place))) == file;
}

Remedies::Remedies(std::string folder) : folder_(std::move(folder)), isFirstRun_(!llvm::sys::fs::exists(folder_)) {
  const auto list = llvm::MemoryBuffer::getFile(folder_ + "/" + kLeniencies);
  if (isFirstRun_ || !list) return;
  std::istringstream lines((*list)->getBuffer().str());
  Leniency read;
  for (unsigned kind = 0; lines >> kind >> read.error >> read.file >> read.firstLine >> read.lastLine;) {
    read.kind = static_cast<Leniency::Kind>(kind);
    std::getline(lines.ignore(), read.message);
    leniencies_.push_back(read);
  }
}

const Leniency* Remedies::find(Leniency::Kind kind, const clang::SourceManager& sources,
                               clang::SourceLocation place) const {
  const auto found = llvm::find_if(
      leniencies_, [&](const Leniency& leniency) { return leniency.kind == kind && leniency.covers(sources, place); });
  return found != leniencies_.end() ? &*found : nullptr;
}

bool Remedies::substitute(clang::SourceManager& sources, clang::FileEntryRef file) const {
  if (isFirstRun_ || sources.isFileOverridden(&file.getFileEntry())) return false;
  const auto text = llvm::MemoryBuffer::getFile(folder_ + "/" + keyOf(file));
  if (text)
    sources.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy((*text)->getBuffer(), file.getName()));
  return static_cast<bool>(text);
}

void Remedies::keepText(clang::FileEntryRef file, llvm::StringRef text) const { write(keyOf(file), text); }

void Remedies::keep(Leniency leniency, const clang::SourceManager& sources, clang::SourceRange range) {
  const clang::SourceRange written = sources.getExpansionRange(range).getAsRange();
  leniency.file = keyOf(sources.getFileEntryRefForID(sources.getFileID(written.getBegin())));
  leniency.firstLine = sources.getSpellingLineNumber(written.getBegin());
  leniency.lastLine = sources.getSpellingLineNumber(written.getEnd());
  const auto isSame = [&](const Leniency& known) {
    return known.kind == leniency.kind && known.error == leniency.error && known.covers(sources, written.getBegin());
  };
  if (llvm::any_of(leniencies_, isSame)) return;
  leniencies_.push_back(std::move(leniency));
  std::string list;
  for (const Leniency& known : leniencies_) list += lineFor(known);
  write(kLeniencies, list);
}

// If this fails, clang's errors stand.
void Remedies::write(const std::string& name, llvm::StringRef bytes) const {
  if (folder_.empty() || llvm::sys::fs::create_directories(folder_)) return;
  const auto store = [&](const std::string& file, llvm::StringRef contents) {
    return !llvm::errorToBool(llvm::writeToOutput(folder_ + "/" + file, [&](llvm::raw_ostream& stream) {
      stream << contents;
      return llvm::Error::success();
    }));
  };
  if (store(name, bytes)) store(kTryAgain, "");
}

}  // namespace heddle::compiler
