// Through Python's stable ABI, looked up in the process, so that nothing links to Python.
#include "tools/findings/python_stack.h"

#include "os/library.h"

namespace heddle::findings {
namespace {

/// A model's layers and an autotuner put some dozens of frames above the program's own.
constexpr size_t kMostPythonFrames = 96;

struct PyObject;

struct PythonApi {
  bool complete = true;

  template <class Function>
  Function* find(const char* name) {
    void* address = os::findGlobalSymbol(name);
    complete = complete && address != nullptr;
    return reinterpret_cast<Function*>(address);
  }

  int (*isInitialized)() = find<int()>("Py_IsInitialized");
  void* (*thisThread)() = find<void*()>("PyGILState_GetThisThreadState");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  PyObject* (*pendingError)() = find<PyObject*()>("PyErr_Occurred");
  void (*clearError)() = find<void()>("PyErr_Clear");
  PyObject* (*currentFrame)() = find<PyObject*()>("PyEval_GetFrame");
  PyObject* (*callerOf)(PyObject*) = find<PyObject*(PyObject*)>("PyFrame_GetBack");
  PyObject* (*codeOf)(PyObject*) = find<PyObject*(PyObject*)>("PyFrame_GetCode");
  int (*lineOf)(PyObject*) = find<int(PyObject*)>("PyFrame_GetLineNumber");
  PyObject* (*attribute)(PyObject*, const char*) = find<PyObject*(PyObject*, const char*)>("PyObject_GetAttrString");
  const char* (*text)(PyObject*,
                      std::ptrdiff_t*) = find<const char*(PyObject*, std::ptrdiff_t*)>("PyUnicode_AsUTF8AndSize");
  void (*retain)(PyObject*) = find<void(PyObject*)>("Py_IncRef");
  void (*release)(PyObject*) = find<void(PyObject*)>("Py_DecRef");
};

SourcePlace placeOfFrame(const PythonApi& python, PyObject* frame) {
  PyObject* code = python.codeOf(frame);
  PyObject* file = python.attribute(code, "co_filename");
  const char* name = file != nullptr ? python.text(file, nullptr) : nullptr;
  const int line = python.lineOf(frame);
  SourcePlace place{name != nullptr ? name : "", static_cast<uint32_t>(line > 0 ? line : 0)};
  python.clearError();
  python.release(file);
  python.release(code);
  return place;
}

}  // namespace

std::vector<SourcePlace> pythonStack() {
  static const PythonApi python;
  if (!python.complete || python.isInitialized() == 0 || python.thisThread() == nullptr) return {};
  std::vector<SourcePlace> places;
  const int state = python.lock();
  // Python may not be called while an exception is on its way.
  PyObject* frame = python.pendingError() == nullptr ? python.currentFrame() : nullptr;
  python.retain(frame);
  while (frame != nullptr && places.size() < kMostPythonFrames) {
    places.push_back(placeOfFrame(python, frame));
    PyObject* caller = python.callerOf(frame);
    python.release(frame);
    frame = caller;
  }
  python.release(frame);
  python.unlock(state);
  return places;
}

}  // namespace heddle::findings
