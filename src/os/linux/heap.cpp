#include "os/heap.h"

#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <span>
#include <sstream>
#include <string_view>

#include "os/library.h"
#include "os/memory.h"

namespace heddle::os {
namespace {

std::atomic<FreeWatcher*> freeWatcher = nullptr;

bool heapIsGlibcs() {
  static const bool is = findGlobalSymbol("free") == Library::ifLoaded(LIBC_SO).find("free");
  return is;
}

void watchedFree(void* block) {
  if (block != nullptr) freeWatcher.load()(block, malloc_usable_size(block), __builtin_return_address(0));
  std::free(block);
}

void* watchedRealloc(void* block, size_t bytes) {
  const size_t room = block != nullptr ? malloc_usable_size(block) : 0;
  if (block == nullptr || (bytes != 0 && bytes <= room)) return std::realloc(block, bytes);
  void* grown = bytes != 0 ? std::malloc(bytes) : nullptr;
  if (grown == nullptr && bytes != 0) return nullptr;
  std::copy_n(static_cast<const char*>(block), std::min(room, bytes), static_cast<char*>(grown));
  freeWatcher.load()(block, room, __builtin_return_address(0));
  std::free(block);
  return grown;
}

/// The tables by which one loaded file is bound to others.
class Bindings {
 public:
  explicit Bindings(const dl_phdr_info& file) : bias_(file.dlpi_addr) {
    for (const Elf64_Phdr& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
      const uintptr_t start = bias_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO) sealed_ = {pageOf(start), pageOf(start + segment.p_memsz)};
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(start); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) values_.at(entry->d_tag) = entry->d_un.d_val;
      }
    }
  }

  void redirect(std::string_view name, void* original, void* replacement) const {
    for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      for (const Elf64_Rela& binding : std::span(at<Elf64_Rela>(table), values_.at(bytes) / sizeof(Elf64_Rela))) {
        if (ELF64_R_SYM(binding.r_info) == 0) continue;
        const Elf64_Sym& symbol = at<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(binding.r_info)];
        if (symbol.st_shndx != SHN_UNDEF || name != at<char>(DT_STRTAB) + symbol.st_name) continue;
        auto* slot = reinterpret_cast<void**>(bias_ + binding.r_offset);
        // A call may not be bound yet. Any other slot may be a variable that the program has changed.
        if (*slot != replacement && (table == DT_JMPREL || *slot == original)) write(slot, replacement);
      }
    }
  }

 private:
  static uintptr_t pageOf(uintptr_t address) { return address - address % pageBytes(); }

  /// The dynamic linker has added the bias already, unless the table is read-only.
  template <class T>
  const T* at(int tag) const {
    const uintptr_t value = values_.at(tag);
    return reinterpret_cast<const T*>(value < bias_ ? bias_ + value : value);
  }

  void write(void** slot, void* value) const {
    const uintptr_t page = pageOf(reinterpret_cast<uintptr_t>(slot));
    const bool isSealed = page >= sealed_.first && page < sealed_.second;
    if (isSealed && !protect(reinterpret_cast<void*>(page), pageBytes(), Protection::ReadWrite)) return;
    std::atomic_ref(*slot).store(value);
    if (isSealed) protect(reinterpret_cast<void*>(page), pageBytes(), Protection::Read);
  }

  uintptr_t bias_;
  std::pair<uintptr_t, uintptr_t> sealed_;
  std::array<uint64_t, DT_NUM> values_ = {};
};

/// What glibc keeps before each block.
struct ChunkHeader {
  static constexpr size_t kIsMapped = 2, kFlags = 7;

  size_t bytesBefore;
  size_t sizeAndFlags;

  size_t bytes() const { return sizeAndFlags & ~kFlags; }
};

uintptr_t startOfMainHeap() {
  constexpr int kFieldsAfterName = 45;  // Up to start_brk.
  std::string line, field;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int count = 0; count < kFieldsAfterName; ++count) fields >> field;
  return fields ? (std::stoull(field) + sizeof(ChunkHeader) - 1) & -sizeof(ChunkHeader) : 0;
}

/// Any data may look like a header, so this follows the chunks from the first.
bool isChunkOfMainHeap(uintptr_t first, uintptr_t header) {
  uintptr_t at = first;
  while (at < header) {
    const size_t bytes = reinterpret_cast<const ChunkHeader*>(at)->bytes();
    if (bytes < sizeof(ChunkHeader) || bytes % sizeof(ChunkHeader) != 0 || bytes > header - at) return false;
    at += bytes;
  }
  return at == header;
}

}  // namespace

void watchFrees(FreeWatcher* watcher) {
  if (!heapIsGlibcs()) return;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  freeWatcher = watcher;
  struct Walk {
    uintptr_t ownBias;
    uint64_t filesBefore, filesNow;
  };
  static Walk walk = {fileHolding(reinterpret_cast<void*>(watchedFree)).value_or(LoadedFile()).bias};
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void*) {
        walk.filesNow = file->dlpi_adds;
        if (walk.filesNow == walk.filesBefore) return 1;
        if (file->dlpi_addr == walk.ownBias) return 0;
        const Bindings bindings(*file);
        bindings.redirect("free", reinterpret_cast<void*>(std::free), reinterpret_cast<void*>(watchedFree));
        bindings.redirect("realloc", reinterpret_cast<void*>(std::realloc), reinterpret_cast<void*>(watchedRealloc));
        return 0;
      },
      nullptr);
  walk.filesBefore = walk.filesNow;
}

std::optional<size_t> roomIfLess(const void* start, size_t bytes) {
  const uintptr_t at = reinterpret_cast<uintptr_t>(start) - sizeof(ChunkHeader);
  if (at % sizeof(ChunkHeader) != 0 || !heapIsGlibcs()) return std::nullopt;
  static const uintptr_t first = startOfMainHeap();
  if (first != 0 && at >= first && at + sizeof(ChunkHeader) <= reinterpret_cast<uintptr_t>(sbrk(0))) {
    const size_t room = reinterpret_cast<const ChunkHeader*>(at)->bytes() - sizeof(size_t);
    return room < bytes && isChunkOfMainHeap(first, at) ? std::optional(room) : std::nullopt;
  }
  if (at % pageBytes() != 0) return std::nullopt;
  ChunkHeader header = {};
  const iovec to = {&header, sizeof header}, from = {reinterpret_cast<void*>(at), sizeof header};
  const bool isMapped = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof header && header.bytesBefore == 0 &&
                        header.sizeAndFlags % pageBytes() == ChunkHeader::kIsMapped;
  const size_t room = header.bytes() - sizeof header;
  return isMapped && room < bytes ? std::optional(room) : std::nullopt;
}

}  // namespace heddle::os
