// Fetches from texture objects. Each has two forms: tex2D<float>(texture, x, y) and tex2D(&result, texture, x, y).
#pragma once

#include <heddle/attributes.h>
#include <texture_types.h>
#include <vector_types.h>

namespace __heddle {

/// The operands of a fetch, of which each instruction reads some. A layer comes before the coordinates.
struct TextureOperands {
  unsigned at[4];
  float level;
  float4 alongX;
  float4 alongY;
};

__HEDDLE_DEVICE unsigned asWord(float coordinate) { return __builtin_bit_cast(unsigned, coordinate); }
__HEDDLE_DEVICE unsigned asWord(int coordinate) { return coordinate; }
template <class... Coordinates>
__HEDDLE_DEVICE TextureOperands texelAt(Coordinates... coordinates) {
  return {{asWord(coordinates)...}};
}
__HEDDLE_DEVICE TextureOperands atLevel(TextureOperands operands, float level) {
  return operands.level = level, operands;
}
__HEDDLE_DEVICE float4 asGradient(float x) { return {x, 0, 0, 0}; }
__HEDDLE_DEVICE float4 asGradient(float2 plane) { return {plane.x, plane.y, 0, 0}; }
__HEDDLE_DEVICE float4 asGradient(float4 volume) { return volume; }
template <class Gradient>
__HEDDLE_DEVICE TextureOperands withGradients(TextureOperands operands, Gradient alongX, Gradient alongY) {
  return operands.alongX = asGradient(alongX), operands.alongY = asGradient(alongY), operands;
}

// The type of a texel's components, as that of a call that is never made.
template <class Vector>
__device__ auto componentOf(Vector* texel, int) -> decltype(texel->x);
template <class Scalar>
__device__ Scalar componentOf(Scalar* texel, long);

/// Asks `Fetch` for four components of the right kind, and narrows as many as a Texel has.
template <class Texel, class Fetch>
__HEDDLE_DEVICE Texel fetchTexel(cudaTextureObject_t texture, const TextureOperands& operands) {
  using Component = decltype(componentOf(static_cast<Texel*>(nullptr), 0));
  static_assert(sizeof(Component) <= 4, "a texel has components of 8, 16 or 32 bits");
  using Wide = Conditional<__is_unsigned(Component), unsigned, decltype(+Component())>;
  Wide wide[4];
  Fetch::run(wide, texture, operands);
  Component narrow[sizeof(Texel) / sizeof(Component)];
#pragma unroll
  for (unsigned i = 0; i < sizeof(Texel) / sizeof(Component); ++i) narrow[i] = static_cast<Component>(wide[i]);
  return bitCast<Texel>(narrow);
}

}  // namespace __heddle

#define __HEDDLE_FETCH_AS(Wide, reg, instruction, text)                                                                \
  static __HEDDLE_DEVICE void run(Wide* to, cudaTextureObject_t texture, const TextureOperands& from) {                \
    asm volatile(instruction " {%0, %1, %2, %3}, [%4, " text ";"                                                       \
                 : "=" reg(to[0]), "=" reg(to[1]), "=" reg(to[2]), "=" reg(to[3])                                      \
                 : "l"(texture), "r"(from.at[0]), "r"(from.at[1]), "r"(from.at[2]), "r"(from.at[3]), "f"(from.level),  \
                   "f"(from.alongX.x), "f"(from.alongX.y), "f"(from.alongX.z), "f"(from.alongY.x), "f"(from.alongY.y), \
                   "f"(from.alongY.z));                                                                                \
  }
#define __HEDDLE_FETCH(name, instruction, coordinate, text)                   \
  namespace __heddle {                                                        \
  struct Fetch_##name {                                                       \
    __HEDDLE_FETCH_AS(float, "f", instruction ".v4.f32." coordinate, text)    \
    __HEDDLE_FETCH_AS(int, "r", instruction ".v4.s32." coordinate, text)      \
    __HEDDLE_FETCH_AS(unsigned, "r", instruction ".v4.u32." coordinate, text) \
  };                                                                          \
  }
#define __HEDDLE_TEXTURE(name, instruction, coordinate, text, operands, ...)           \
  __HEDDLE_FETCH(name, instruction, coordinate, text)                                  \
  template <class Texel>                                                               \
  __HEDDLE_DEVICE Texel name(cudaTextureObject_t texture, __VA_ARGS__) {               \
    return __heddle::fetchTexel<Texel, __heddle::Fetch_##name>(texture, operands);     \
  }                                                                                    \
  template <class Texel>                                                               \
  __HEDDLE_DEVICE void name(Texel* result, cudaTextureObject_t texture, __VA_ARGS__) { \
    *result = __heddle::fetchTexel<Texel, __heddle::Fetch_##name>(texture, operands);  \
  }
// A geometry has a plain fetch, one from a given mipmap level, and one that finds the level from gradients.
#define __HEDDLE_GEOMETRY(name, geometry, vector, Gradient, gradients, order, ...)                                 \
  __HEDDLE_TEXTURE(name, "tex." geometry, "f32", vector "]", __heddle::texelAt order, __VA_ARGS__)                 \
  __HEDDLE_TEXTURE(name##Lod, "tex.level." geometry, "f32", vector "], %9",                                        \
                   __heddle::atLevel(__heddle::texelAt order, level), __VA_ARGS__, float level)                    \
  __HEDDLE_TEXTURE(name##Grad, "tex.grad." geometry, "f32", vector "], " gradients,                                \
                   __heddle::withGradients(__heddle::texelAt order, alongX, alongY), __VA_ARGS__, Gradient alongX, \
                   Gradient alongY)
#define __HEDDLE_LINE float, "{%10}, {%13}"
#define __HEDDLE_PLANE float2, "{%10, %11}, {%13, %14}"
#define __HEDDLE_VOLUME float4, "{%10, %11, %12, %12}, {%13, %14, %15, %15}"
#define __HEDDLE_EXPAND(...) __HEDDLE_GEOMETRY(__VA_ARGS__)

__HEDDLE_TEXTURE(tex1Dfetch, "tex.1d", "s32", "{%5}]", __heddle::texelAt(index), int index)
__HEDDLE_EXPAND(tex1D, "1d", "{%5}", __HEDDLE_LINE, (x), float x)
__HEDDLE_EXPAND(tex2D, "2d", "{%5, %6}", __HEDDLE_PLANE, (x, y), float x, float y)
__HEDDLE_EXPAND(tex3D, "3d", "{%5, %6, %7, %8}", __HEDDLE_VOLUME, (x, y, z), float x, float y, float z)
__HEDDLE_EXPAND(tex1DLayered, "a1d", "{%5, %6}", __HEDDLE_LINE, (layer, x), float x, int layer)
__HEDDLE_EXPAND(tex2DLayered, "a2d", "{%5, %6, %7, %8}", __HEDDLE_PLANE, (layer, x, y), float x, float y, int layer)
__HEDDLE_EXPAND(texCubemap, "cube", "{%5, %6, %7, %8}", __HEDDLE_VOLUME, (x, y, z), float x, float y, float z)
__HEDDLE_EXPAND(texCubemapLayered, "acube", "{%5, %6, %7, %8}", __HEDDLE_VOLUME, (layer, x, y, z), float x, float y,
                float z, int layer)

__HEDDLE_FETCH(red, "tld4.r.2d", "f32", "{%5, %6}]")
__HEDDLE_FETCH(green, "tld4.g.2d", "f32", "{%5, %6}]")
__HEDDLE_FETCH(blue, "tld4.b.2d", "f32", "{%5, %6}]")
__HEDDLE_FETCH(alpha, "tld4.a.2d", "f32", "{%5, %6}]")

/// One component of each of the four texels that linear filtering would blend.
template <class Texel>
__HEDDLE_DEVICE Texel tex2Dgather(cudaTextureObject_t texture, float x, float y, int component = 0) {
  const __heddle::TextureOperands at = __heddle::texelAt(x, y);
  if (component == 1) return __heddle::fetchTexel<Texel, __heddle::Fetch_green>(texture, at);
  if (component == 2) return __heddle::fetchTexel<Texel, __heddle::Fetch_blue>(texture, at);
  if (component == 3) return __heddle::fetchTexel<Texel, __heddle::Fetch_alpha>(texture, at);
  return __heddle::fetchTexel<Texel, __heddle::Fetch_red>(texture, at);
}
template <class Texel>
__HEDDLE_DEVICE void tex2Dgather(Texel* result, cudaTextureObject_t texture, float x, float y, int component = 0) {
  *result = tex2Dgather<Texel>(texture, x, y, component);
}

#undef __HEDDLE_EXPAND
#undef __HEDDLE_VOLUME
#undef __HEDDLE_PLANE
#undef __HEDDLE_LINE
#undef __HEDDLE_GEOMETRY
#undef __HEDDLE_TEXTURE
#undef __HEDDLE_FETCH
#undef __HEDDLE_FETCH_AS
