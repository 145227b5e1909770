#include "api/runtime/registry.h"

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <vector>

#include "api/runtime/api.h"
#include "api/runtime/contexts.h"
#include "os/library.h"

namespace heddle::runtime {
namespace {

/// What a compiler passes to __cudaRegisterFatBinary.
struct Wrapper {
  uint32_t magic;
  /// After nvcc's device link it is 2, and the wrapper goes on to list the parts, which the driver needs.
  uint32_t version;
  const void* images;
};

struct ManagedVariable {
  void** hostPointer;
  const char* name;
};

/// Binaries and symbols are never freed, so that threads may read them without a lock, even while the program exits.
struct Binary {
  const Wrapper* wrapper = nullptr;
  std::vector<ManagedVariable> managedVariables;
  std::mutex loading;
  CUlibrary library = nullptr;
  std::atomic<bool> failureExplained = false;
  std::atomic<bool> unregistered = false;
};

enum class SymbolKind : uint8_t { Kernel, Variable, ManagedVariable };

struct Symbol {
  const void* hostAddress;
  SymbolKind kind;
  /// Null for a cudaKernel_t, which stands for itself.
  Binary* binary;
  const char* name;
  std::atomic<CUkernel> kernel = nullptr;
  Symbol* next = nullptr;

  bool isLive() const { return binary == nullptr || !binary->unregistered.load(std::memory_order_relaxed); }
};

/// A hash table that only grows. It is ready before any constructor runs.
class SymbolTable {
 public:
  Symbol& add(const void* hostAddress, SymbolKind kind, Binary* binary, const char* name) {
    auto* symbol = new Symbol{hostAddress, kind, binary, name};
    std::atomic<Symbol*>& head = bucket(hostAddress);
    symbol->next = head.load();
    while (!head.compare_exchange_weak(symbol->next, symbol)) {
    }
    return *symbol;
  }

  /// Files that instantiate one template register one address. The first stays, so that the answer never changes.
  Symbol* find(const void* hostAddress) {
    Symbol* oldest = nullptr;
    for (Symbol* at = bucket(hostAddress).load(std::memory_order_acquire); at != nullptr; at = at->next) {
      if (at->hostAddress == hostAddress && at->isLive()) oldest = at;
    }
    return oldest;
  }

  template <class Predicate>
  Symbol* findIf(Predicate matches) {
    for (const std::atomic<Symbol*>& head : buckets_) {
      for (Symbol* at = head.load(); at != nullptr; at = at->next) {
        if (at->isLive() && matches(*at)) return at;
      }
    }
    return nullptr;
  }

 private:
  static constexpr unsigned kBucketBits = 12;

  std::atomic<Symbol*>& bucket(const void* address) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return buckets_[reinterpret_cast<uintptr_t>(address) * kGoldenRatio >> (64 - kBucketBits)];
  }

  std::atomic<Symbol*> buckets_[size_t{1} << kBucketBits] = {};
};

constinit SymbolTable symbols;

Binary* binaryOf(void** handle) { return reinterpret_cast<Binary*>(handle); }

const char* remedyFor(cudaError_t error) {
  switch (error) {
    case cudaErrorNoKernelImageForDevice:
      return "; build with -arch for this GPU or an older one";
    case cudaErrorUnsupportedPtxVersion:
      return "; update the driver";
    case cudaErrorInvalidPtx:
      return "; kernels that launch kernels or call the runtime need HEDDLE_DEVICE=cpu, and for other causes give "
             "the output of `heddle dump` to ptxas";
    default:
      return "";
  }
}

/// Few programs check a launch, so a binary that cannot run must be reported. heddle's driver does that itself.
/// NVIDIA's loads lazily, so the failure may come at any use of the library.
cudaError_t explainLoadFailure(Binary& binary, cudaError_t error) {
  const bool isAboutTheCode = error >= cudaErrorInvalidKernelImage && error < cudaErrorInvalidResourceHandle;
  if (!isAboutTheCode || client::extension() != nullptr || binary.failureExplained.exchange(true)) return error;
  std::fprintf(stderr, "heddle: the GPU's driver cannot load the program's device code: %s%s\n",
               api::cudaGetErrorString(error), remedyFor(error));
  return error;
}

cudaError_t bindManagedVariables(Binary& binary) {
  for (const ManagedVariable& variable : binary.managedVariables) {
    if (*variable.hostPointer != nullptr) continue;
    HEDDLE_TRY(DRIVER(cuLibraryGetManaged)(variable.hostPointer, nullptr, binary.library, variable.name));
    symbols.add(*variable.hostPointer, SymbolKind::ManagedVariable, &binary, variable.name);
  }
  return cudaSuccess;
}

cudaError_t load(Binary& binary, CUlibrary& library) {
  const std::lock_guard lock(binary.loading);
  if (binary.library == nullptr) {
    const void* code = binary.wrapper->version == 1 ? binary.wrapper->images : binary.wrapper;
    const cudaError_t error = DRIVER(cuLibraryLoadData)(&library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
    HEDDLE_TRY(explainLoadFailure(binary, error));
    binary.library = library;
  }
  library = binary.library;
  return explainLoadFailure(binary, bindManagedVariables(binary));
}

cudaError_t findKernelFirstTime(const void* kernel, Symbol* symbol, CUkernel& handle) {
  if (symbol == nullptr) {
    // A handle lies in the driver's heap. An address in the program itself is something that is no kernel.
    if (kernel == nullptr || os::fileHolding(kernel)) return cudaErrorInvalidDeviceFunction;
    symbol = &symbols.add(kernel, SymbolKind::Kernel, nullptr, nullptr);
  }
  if (symbol->kind != SymbolKind::Kernel) return cudaErrorInvalidDeviceFunction;
  if (symbol->binary == nullptr) {
    handle = convert<CUkernel>(kernel);
  } else {
    CUlibrary library = nullptr;
    HEDDLE_TRY(load(*symbol->binary, library));
    const cudaError_t error = DRIVER(cuLibraryGetKernel)(&handle, library, symbol->name);
    HEDDLE_TRY(error == cudaErrorSymbolNotFound ? cudaErrorInvalidDeviceFunction
                                                : explainLoadFailure(*symbol->binary, error));
  }
  symbol->kernel.store(handle, std::memory_order_release);
  return cudaSuccess;
}

}  // namespace

cudaError_t findKernel(const void* kernel, CUkernel& handle) {
  Symbol* symbol = symbols.find(kernel);
  handle = symbol != nullptr ? symbol->kernel.load(std::memory_order_acquire) : nullptr;
  return handle != nullptr ? cudaSuccess : findKernelFirstTime(kernel, symbol, handle);
}

cudaError_t findFunction(const void* kernel, CUfunction& function) {
  CUkernel handle = nullptr;
  HEDDLE_TRY(findKernel(kernel, handle));
  return DRIVER(cuKernelGetFunction)(&function, handle);
}

const void* addressOfKernel(CUkernel handle, CUfunction function) {
  const Symbol* found = symbols.findIf([&](const Symbol& symbol) {
    CUkernel candidate = symbol.kernel;
    // A bare handle may have been unloaded since, so it is not given to the driver.
    if (candidate == nullptr || symbol.binary == nullptr) return false;
    CUfunction loaded = nullptr;
    return candidate == handle ||
           (DRIVER(cuKernelGetFunction)(&loaded, candidate) == cudaSuccess && loaded == function);
  });
  return found != nullptr ? found->hostAddress : nullptr;
}

cudaError_t findVariable(const void* hostAddress, DeviceVariable& variable) {
  const Symbol* symbol = symbols.find(hostAddress);
  if (symbol == nullptr || symbol->kind == SymbolKind::Kernel) return cudaErrorInvalidSymbol;
  CUlibrary library = nullptr;
  HEDDLE_TRY(load(*symbol->binary, library));
  const cudaError_t error = symbol->kind == SymbolKind::ManagedVariable
                                ? DRIVER(cuLibraryGetManaged)(&variable.address, &variable.bytes, library, symbol->name)
                                : DRIVER(cuLibraryGetGlobal)(&variable.address, &variable.bytes, library, symbol->name);
  return error == cudaErrorSymbolNotFound ? cudaErrorInvalidSymbol : explainLoadFailure(*symbol->binary, error);
}

cudaError_t findVariablePart(const void* symbol, size_t offset, size_t bytes, void*& address) {
  DeviceVariable variable;
  HEDDLE_TRY(findVariable(symbol, variable));
  if (offset > variable.bytes || bytes > variable.bytes - offset) return cudaErrorInvalidValue;
  address = variable.address + offset;
  return cudaSuccess;
}

void** api::__cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(new Binary{.wrapper = static_cast<const Wrapper*>(wrapper)});
}

void api::__cudaRegisterFatBinaryEnd(void** /*binary*/) {}

void api::__cudaUnregisterFatBinary(void** handle) {
  Binary& binary = *binaryOf(handle);
  // The executable's own code stays to the end, for static destructors and for threads that still run.
  const std::optional<os::LoadedFile> file = os::fileHolding(binary.wrapper);
  if (file && file->isExecutable) return;
  binary.unregistered = true;
  // Host code may still reach managed variables. After a fork the driver must not be called.
  if (binary.library != nullptr && binary.managedVariables.empty() && loadDriver() == cudaSuccess) {
    DRIVER(cuLibraryUnload)(binary.library);
  }
}

void api::__cudaRegisterFunction(void** binary, const char* stub, char*, const char* name, int, uint3*, uint3*, dim3*,
                                 dim3*, int*) {
  symbols.add(stub, SymbolKind::Kernel, binaryOf(binary), name);
}

void api::__cudaRegisterVar(void** binary, char* hostCopy, char*, const char* name, int, size_t, int, int) {
  symbols.add(hostCopy, SymbolKind::Variable, binaryOf(binary), name);
}

void api::__cudaRegisterManagedVar(void** binary, void** hostPointer, char*, const char* name, int, size_t, int, int) {
  *hostPointer = nullptr;
  binaryOf(binary)->managedVariables.push_back({hostPointer, name});
  symbols.add(hostPointer, SymbolKind::ManagedVariable, binaryOf(binary), name);
}

char api::__cudaInitModule(void** binary) {
  CUlibrary library = nullptr;
  cudaError_t error = loadDriver();
  if (error == cudaSuccess) error = ensureContext();
  if (error == cudaSuccess) error = load(*binaryOf(binary), library);
  if (error != cudaSuccess) thisThread.lastError = error;
  return error == cudaSuccess ? 1 : 0;
}

}  // namespace heddle::runtime
