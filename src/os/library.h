// Shared libraries, and the files that the process's code was loaded from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::os {

/// A handle, which may be empty. The library stays loaded unless `close` is called.
class Library {
 public:
  enum class Mode : uint8_t {
    Lazy,    ///< Its references are bound at their first use.
    Eager,   ///< It does not load if one of them cannot be bound.
    Global,  ///< Lazy, and libraries that are loaded later may use its symbols.
  };

  constexpr Library() = default;

  /// A name with no slash is looked for as the dynamic linker does. After a failure, `lastError` says why.
  static Library open(const std::string& file, Mode mode = Mode::Lazy);
  /// Empty unless the process has loaded it already.
  static Library ifLoaded(const std::string& file);
  /// The library that holds the address. It is never unloaded from now on.
  static Library holding(const void* address);
  static std::string lastError();

  explicit operator bool() const { return handle_ != nullptr; }
  bool operator==(const Library&) const = default;

  /// Null if neither the library nor those that it needs have the symbol, or if the handle is empty.
  void* find(const char* symbol) const;
  template <class T>
  T* find(const char* symbol) const {
    return reinterpret_cast<T*>(find(symbol));
  }

  void close();

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_ = nullptr;
};

/// What a reference to the symbol would be bound to, or null.
void* findGlobalSymbol(const char* symbol);

struct LoadedFile {
  /// As the dynamic linker was given it. It is good while the file is loaded.
  const char* name;
  bool isExecutable;
  /// What is added to the addresses in the file.
  uintptr_t bias;

  /// Absolute, with no links.
  std::string path() const;
};

/// Nothing for an address in the heap or on a stack.
std::optional<LoadedFile> fileHolding(const void* address);

/// A function of the C library, the math library or the compiler's helpers, which generated code may call. Or null.
void* findHelper(const char* symbol);

/// The folders in which systems keep their libraries, and NVIDIA's driver.
std::vector<std::string> systemLibraryFolders();

}  // namespace heddle::os
