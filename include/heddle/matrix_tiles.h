// The shapes and types of tile that mma.h offers, and clang's builtin for each.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}  // namespace precision

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

}  // namespace wmma
}  // namespace nvcuda

namespace __heddle {

using Tf32 = nvcuda::wmma::precision::tf32;
using UnsignedNibble = nvcuda::wmma::experimental::precision::u4;
using SignedNibble = nvcuda::wmma::experimental::precision::s4;
using SingleBit = nvcuda::wmma::experimental::precision::b1;

/// How a fragment holds its elements.
template <class Element>
struct MatrixStorage {
  using type = Element;
  using Memory = Element;
  static constexpr int kPacked = 1;
  static __HEDDLE_DEVICE Element repeat(Element value) { return value; }
};
template <class Word, int Bits>
struct PackedStorage {
  using type = Word;
  using Memory = void;
  static constexpr int kPacked = 32 / Bits;
  static __HEDDLE_DEVICE Word repeat(Word value) { return (value & ((1U << Bits) - 1)) * (~0U / ((1U << Bits) - 1)); }
};
template <>
struct MatrixStorage<Tf32> : MatrixStorage<float> {};
template <>
struct MatrixStorage<UnsignedNibble> : PackedStorage<unsigned, 4> {};
template <>
struct MatrixStorage<SignedNibble> : PackedStorage<int, 4> {};
template <>
struct MatrixStorage<SingleBit> : PackedStorage<unsigned, 1> {};

__HEDDLE_DEVICE float finite(float value, float most = __FLT_MAX__) {
  return value != value ? 0 : fminf(fmaxf(value, -most), most);
}
__HEDDLE_DEVICE double finite(double value) {
  return value != value ? 0 : fmin(fmax(value, -__DBL_MAX__), __DBL_MAX__);
}
__HEDDLE_DEVICE __half finite(__half value) { return __float2half(finite(__half2float(value), 65504)); }
__HEDDLE_DEVICE int finite(int value) { return value; }

/// Converts to whichever pointer a builtin takes.
struct AnyPointer {
  const void* address;
  template <class Word>
  __HEDDLE_DEVICE operator Word*() const {
    return static_cast<Word*>(const_cast<void*>(address));
  }
};

template <class Use, int Rows, int Columns, int Depth, class Element>
struct MatrixTile;
template <int Rows, int Columns, int Depth, class Input, class Output, class Addend>
struct MatrixProduct;

#define __HEDDLE_TRANSFER(name, builtin)                                          \
  template <int ByColumns>                                                        \
  static __HEDDLE_DEVICE void name(void* to, const void* from, unsigned stride) { \
    builtin(AnyPointer{to}, AnyPointer{from}, stride, ByColumns);                 \
  }
#define __HEDDLE_TILE(Use, Rows, Columns, Depth, Element, count, ...)   \
  template <>                                                           \
  struct MatrixTile<nvcuda::wmma::Use, Rows, Columns, Depth, Element> { \
    static constexpr int kCount = count;                                \
    __VA_ARGS__                                                         \
  };
#define __HEDDLE_INPUTS(Rows, Columns, Depth, Element, countA, countB, family, suffix)          \
  __HEDDLE_TILE(matrix_a, Rows, Columns, Depth, Element, countA,                                \
                __HEDDLE_TRANSFER(load, family##_m##Rows##n##Columns##k##Depth##_ld_a##suffix)) \
  __HEDDLE_TILE(matrix_b, Rows, Columns, Depth, Element, countB,                                \
                __HEDDLE_TRANSFER(load, family##_m##Rows##n##Columns##k##Depth##_ld_b##suffix))
#define __HEDDLE_SUMS(Rows, Columns, Depth, Element, count, loader, storer) \
  __HEDDLE_TILE(accumulator, Rows, Columns, Depth, Element, count,          \
                __HEDDLE_TRANSFER(load, loader) __HEDDLE_TRANSFER(store, storer))
#define __HEDDLE_PRODUCT(Rows, Columns, Depth, Input, Output, Addend, family, suffix)                    \
  template <>                                                                                            \
  struct MatrixProduct<Rows, Columns, Depth, Input, Output, Addend> {                                    \
    template <int Layouts, int Saturate>                                                                 \
    static __HEDDLE_DEVICE void run(void* d, const void* a, const void* b, const void* c) {              \
      family##_m##Rows##n##Columns##k##Depth##_mma_##suffix(AnyPointer{d}, AnyPointer{a}, AnyPointer{b}, \
                                                            AnyPointer{c}, Layouts, Saturate);           \
    }                                                                                                    \
  };

// The counts are the elements that a lane holds of a and of b. Of half it always holds 16, some of them twice.
#define __HEDDLE_SHAPE(Rows, Columns, countA, countB)                                   \
  __HEDDLE_INPUTS(Rows, Columns, 16, __half, 16, 16, __hmma, )                          \
  __HEDDLE_INPUTS(Rows, Columns, 16, __nv_bfloat16, countA, countB, __mma_bf16, )       \
  __HEDDLE_INPUTS(Rows, Columns, 16, signed char, countA, countB, __imma, _s8)          \
  __HEDDLE_INPUTS(Rows, Columns, 16, unsigned char, countA, countB, __imma, _u8)        \
  __HEDDLE_SUMS(Rows, Columns, 16, __half, 8, __hmma_m##Rows##n##Columns##k16_ld_c_f16, \
                __hmma_m##Rows##n##Columns##k16_st_c_f16)                               \
  __HEDDLE_SUMS(Rows, Columns, 16, float, 8, __hmma_m##Rows##n##Columns##k16_ld_c_f32,  \
                __hmma_m##Rows##n##Columns##k16_st_c_f32)                               \
  __HEDDLE_SUMS(Rows, Columns, 16, int, 8, __imma_m##Rows##n##Columns##k16_ld_c,        \
                __imma_m##Rows##n##Columns##k16_st_c_i32)                               \
  __HEDDLE_PRODUCT(Rows, Columns, 16, __half, __half, __half, __hmma, f16f16)           \
  __HEDDLE_PRODUCT(Rows, Columns, 16, __half, __half, float, __hmma, f16f32)            \
  __HEDDLE_PRODUCT(Rows, Columns, 16, __half, float, __half, __hmma, f32f16)            \
  __HEDDLE_PRODUCT(Rows, Columns, 16, __half, float, float, __hmma, f32f32)             \
  __HEDDLE_PRODUCT(Rows, Columns, 16, __nv_bfloat16, float, float, __mma_bf16, f32)     \
  __HEDDLE_PRODUCT(Rows, Columns, 16, signed char, int, int, __imma, s8)                \
  __HEDDLE_PRODUCT(Rows, Columns, 16, unsigned char, int, int, __imma, u8)
__HEDDLE_SHAPE(16, 16, 8, 8)
__HEDDLE_SHAPE(32, 8, 16, 4)
__HEDDLE_SHAPE(8, 32, 4, 16)

__HEDDLE_INPUTS(16, 16, 8, Tf32, 4, 4, __mma_tf32, )
__HEDDLE_SUMS(16, 16, 8, float, 8, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__HEDDLE_PRODUCT(16, 16, 8, Tf32, float, float, __mma_tf32, f32)

__HEDDLE_INPUTS(8, 8, 4, double, 1, 1, __dmma, )
__HEDDLE_SUMS(8, 8, 4, double, 2, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__HEDDLE_PRODUCT(8, 8, 4, double, double, double, __dmma, f64)

__HEDDLE_INPUTS(8, 8, 32, SignedNibble, 1, 1, __imma, _s4)
__HEDDLE_INPUTS(8, 8, 32, UnsignedNibble, 1, 1, __imma, _u4)
__HEDDLE_SUMS(8, 8, 32, int, 2, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)
__HEDDLE_PRODUCT(8, 8, 32, SignedNibble, int, int, __imma, s4)
__HEDDLE_PRODUCT(8, 8, 32, UnsignedNibble, int, int, __imma, u4)

__HEDDLE_INPUTS(8, 8, 128, SingleBit, 1, 1, __bmma, _b1)
__HEDDLE_SUMS(8, 8, 128, int, 2, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

#undef __HEDDLE_SHAPE
#undef __HEDDLE_PRODUCT
#undef __HEDDLE_SUMS
#undef __HEDDLE_INPUTS
#undef __HEDDLE_TILE
#undef __HEDDLE_TRANSFER

}  // namespace __heddle
