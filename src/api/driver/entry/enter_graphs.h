// `enter`, for the entry points that need the graph lock.
#pragma once

#include "api/driver/core/enter.h"
#include "api/driver/graph/graph.h"

namespace heddle::driver {

template <class Body>
CUresult enterGraphs(const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const auto locked = [&]() -> Status {
    const GraphLock lock;
    return body();
  };
  return enter(locked, entryPoint);
}

/// `body` takes the graph, node or executable graph that `handle` stands for.
template <class T, class Handle, class Body>
CUresult enterGraphs(Handle handle, const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const auto found = [&]() -> Status {
    HEDDLE_LET(object, T::find(handle));
    return body(*object);
  };
  return enterGraphs(found, entryPoint);
}

}  // namespace heddle::driver
