// Lets PyTorch's CPU kernels make their results in device memory, so that nothing has to be copied there.
//
// The Python package loads this ahead of libc10, and so its two functions take the place of c10's own. On a thread that
// is serving an operator they borrow from a Python object; all else goes on to c10.
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "os/library.h"

// Python's stable ABI. A callback through ctypes would swallow Ctrl-C.
extern "C" {
struct PyObject;
extern PyObject* PyExc_KeyboardInterrupt;
int Py_IsInitialized();
int PyGILState_Ensure();
void PyGILState_Release(int state);
PyObject* PyObject_CallMethod(PyObject* object, const char* name, const char* format, ...);
void* PyLong_AsVoidPtr(PyObject* number);
int PyErr_ExceptionMatches(PyObject* type);
void PyErr_Clear();
void PyErr_SetInterrupt();
void Py_DecRef(PyObject* object);
}

namespace {

/// Copying less than this is quicker than borrowing it.
constexpr size_t kLeastLoanBytes = 32 << 10;

constinit PyObject* lender = nullptr;
thread_local constinit int lendingDevice = -1;
/// Device memory is one range, with nothing else in it.
constinit std::atomic<uintptr_t> lowestLoan = UINTPTR_MAX, highestLoan = 0;

void* callLender(const char* method, uintptr_t argument) {
  const int state = PyGILState_Ensure();
  PyObject* result = PyObject_CallMethod(lender, method, "ki", argument, lendingDevice);
  void* address = result != nullptr ? PyLong_AsVoidPtr(result) : nullptr;
  if (result == nullptr && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) != 0) PyErr_SetInterrupt();
  if (result == nullptr) PyErr_Clear();
  Py_DecRef(result);
  PyGILState_Release(state);
  return address;
}

template <class Function>
Function* c10Function(const char* symbol) {
  return heddle::os::Library::ifLoaded("libc10.so").find<Function>(symbol);
}

}  // namespace

#pragma GCC visibility push(default)

/// It has `lend(bytes, device)` and `take_back(address, device)`, and lives as long as Python does.
extern "C" void heddleSetLender(PyObject* object) { lender = object; }
/// This thread borrows until it calls this with -1.
extern "C" void heddleBorrowFrom(int device) { lendingDevice = device; }

namespace c10 {

void* alloc_cpu(size_t bytes) {  // NOLINT(readability-identifier-naming)
  static auto* const theirs = c10Function<void*(size_t)>("_ZN3c109alloc_cpuEm");
  void* loan = lendingDevice >= 0 && bytes >= kLeastLoanBytes ? callLender("lend", bytes) : nullptr;
  if (loan == nullptr) return theirs(bytes);
  const auto address = reinterpret_cast<uintptr_t>(loan);
  for (uintptr_t seen = lowestLoan; address < seen;) lowestLoan.compare_exchange_weak(seen, address);
  for (uintptr_t seen = highestLoan; address > seen;) highestLoan.compare_exchange_weak(seen, address);
  return loan;
}

void free_cpu(void* memory) {  // NOLINT(readability-identifier-naming)
  static auto* const theirs = c10Function<void(void*)>("_ZN3c108free_cpuEPv");
  const auto address = reinterpret_cast<uintptr_t>(memory);
  if (address < lowestLoan || address > highestLoan) return theirs(memory);
  if (Py_IsInitialized() != 0) callLender("take_back", address);
}

}  // namespace c10

#pragma GCC visibility pop
