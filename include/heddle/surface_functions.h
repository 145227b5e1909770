// Reads and writes of surface objects. The x coordinate counts bytes, and a cubemap's face is a layer.
#pragma once

#include <heddle/attributes.h>
#include <surface_types.h>
#include <vector_types.h>

namespace __heddle {

/// An element of any size, in the registers that the instructions use: `narrow` below 4 bytes, and otherwise `wide`.
struct SurfaceElement {
  unsigned short narrow;
  unsigned wide[4];

  template <class Value>
  __HEDDLE_DEVICE void* bytesOf() {
    static_assert(sizeof(Value) <= 16 && (sizeof(Value) & (sizeof(Value) - 1)) == 0,
                  "an element has 1, 2, 4, 8 or 16 bytes");
    return sizeof(Value) < 4 ? static_cast<void*>(&narrow) : wide;
  }
};

// `access` gets the instruction's text after its geometry, and the operands that hold the element.
#define __HEDDLE_EACH_SIZE(access, geometry, vector, boundary)             \
  if (Bytes == 1) access(geometry ".b8" boundary, vector, "{%0}");         \
  if (Bytes == 2) access(geometry ".b16" boundary, vector, "{%0}");        \
  if (Bytes == 4) access(geometry ".b32" boundary, vector, "{%1}");        \
  if (Bytes == 8) access(geometry ".v2.b32" boundary, vector, "{%1, %2}"); \
  if (Bytes == 16) access(geometry ".v4.b32" boundary, vector, "{%1, %2, %3, %4}");
#define __HEDDLE_ACCESS(name, access, geometry, vector)                                           \
  template <size_t Bytes>                                                                         \
  static __HEDDLE_DEVICE void name(SurfaceElement& element, cudaSurfaceObject_t surface, int4 at, \
                                   cudaSurfaceBoundaryMode mode) {                                \
    if (mode == cudaBoundaryModeZero) {                                                           \
      __HEDDLE_EACH_SIZE(access, geometry, vector, ".zero")                                       \
    } else if (mode == cudaBoundaryModeClamp) {                                                   \
      __HEDDLE_EACH_SIZE(access, geometry, vector, ".clamp")                                      \
    } else {                                                                                      \
      __HEDDLE_EACH_SIZE(access, geometry, vector, ".trap")                                       \
    }                                                                                             \
  }
#define __HEDDLE_ELEMENT(use)                                                                            \
  use "h"(element.narrow), use "r"(element.wide[0]), use "r"(element.wide[1]), use "r"(element.wide[2]), \
      use "r"(element.wide[3])
#define __HEDDLE_PLACE "l"(surface), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w)
#define __HEDDLE_LOAD(form, vector, values) \
  asm volatile("suld.b." form " " values ", [%5, " vector "];" : __HEDDLE_ELEMENT("=") : __HEDDLE_PLACE : "memory")
#define __HEDDLE_STORE(form, vector, values) \
  asm volatile("sust.b." form " [%5, " vector "], " values ";" ::__HEDDLE_ELEMENT(""), __HEDDLE_PLACE : "memory")
#define __HEDDLE_GEOMETRY(Name, geometry, vector)            \
  struct Name {                                              \
    __HEDDLE_ACCESS(load, __HEDDLE_LOAD, geometry, vector)   \
    __HEDDLE_ACCESS(store, __HEDDLE_STORE, geometry, vector) \
  };
__HEDDLE_GEOMETRY(Line, "1d", "{%6}")
__HEDDLE_GEOMETRY(Plane, "2d", "{%6, %7}")
__HEDDLE_GEOMETRY(Volume, "3d", "{%6, %7, %8, %9}")
__HEDDLE_GEOMETRY(Lines, "a1d", "{%6, %7}")
__HEDDLE_GEOMETRY(Planes, "a2d", "{%6, %7, %8, %9}")
#undef __HEDDLE_GEOMETRY
#undef __HEDDLE_STORE
#undef __HEDDLE_LOAD
#undef __HEDDLE_PLACE
#undef __HEDDLE_ELEMENT
#undef __HEDDLE_ACCESS
#undef __HEDDLE_EACH_SIZE

__HEDDLE_DEVICE int4 elementAt(int a, int b = 0, int c = 0) { return {a, b, c, 0}; }

template <class Geometry, class Value>
__HEDDLE_DEVICE Value readSurface(cudaSurfaceObject_t surface, int4 at, cudaSurfaceBoundaryMode mode) {
  SurfaceElement element;
  Geometry::template load<sizeof(Value)>(element, surface, at, mode);
  Value value;
  __builtin_memcpy(static_cast<void*>(&value), element.bytesOf<Value>(), sizeof value);
  return value;
}

}  // namespace __heddle

#define __HEDDLE_SURFACE(name, Geometry, order, ...)                                                      \
  template <class Value>                                                                                  \
  __HEDDLE_DEVICE Value name##read(cudaSurfaceObject_t surface, __VA_ARGS__,                              \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    return __heddle::readSurface<__heddle::Geometry, Value>(surface, __heddle::elementAt order, mode);    \
  }                                                                                                       \
  template <class Value>                                                                                  \
  __HEDDLE_DEVICE void name##read(Value* result, cudaSurfaceObject_t surface, __VA_ARGS__,                \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                  \
    *result = __heddle::readSurface<__heddle::Geometry, Value>(surface, __heddle::elementAt order, mode); \
  }                                                                                                       \
  template <class Value>                                                                                  \
  __HEDDLE_DEVICE void name##write(Value value, cudaSurfaceObject_t surface, __VA_ARGS__,                 \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    __heddle::SurfaceElement element = {};                                                                \
    __builtin_memcpy(element.bytesOf<Value>(), static_cast<const void*>(&value), sizeof value);           \
    __heddle::Geometry::store<sizeof(Value)>(element, surface, __heddle::elementAt order, mode);          \
  }
__HEDDLE_SURFACE(surf1D, Line, (x), int x)
__HEDDLE_SURFACE(surf2D, Plane, (x, y), int x, int y)
__HEDDLE_SURFACE(surf3D, Volume, (x, y, z), int x, int y, int z)
__HEDDLE_SURFACE(surf1DLayered, Lines, (layer, x), int x, int layer)
__HEDDLE_SURFACE(surf2DLayered, Planes, (layer, x, y), int x, int y, int layer)
__HEDDLE_SURFACE(surfCubemap, Planes, (face, x, y), int x, int y, int face)
__HEDDLE_SURFACE(surfCubemapLayered, Planes, (layerFace, x, y), int x, int y, int layerFace)
#undef __HEDDLE_SURFACE
