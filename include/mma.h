// Warp matrix functions: a warp holds a tile of a matrix in fragments, and multiplies tiles on the tensor cores.
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#if defined(__cplusplus) && defined(__CUDA__)

#include <heddle/matrix_tiles.h>

namespace nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
  using __Tile = __heddle::MatrixTile<Use, Rows, Columns, Depth, Element>;
  using __Storage = __heddle::MatrixStorage<Element>;
  using element_type = Element;
  using storage_element_type = typename __Storage::type;
  enum { num_storage_elements = __Tile::kCount, num_elements = __Tile::kCount * __Storage::kPacked };

  alignas(8) storage_element_type x[num_storage_elements];
};

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>
__HEDDLE_DEVICE void fill_fragment(fragment<Use, Rows, Columns, Depth, Element, Layout>& tile,
                                   const typename __heddle::MatrixStorage<Element>::type& value) {
#pragma unroll
  for (auto& element : tile.x) element = __heddle::MatrixStorage<Element>::repeat(value);
}

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>
__HEDDLE_DEVICE void load_matrix_sync(fragment<Use, Rows, Columns, Depth, Element, Layout>& tile,
                                      const typename __heddle::MatrixStorage<Element>::Memory* from, unsigned stride) {
  static_assert(!__is_same(Use, accumulator), "an accumulator is loaded with mem_row_major or mem_col_major");
  __heddle::MatrixTile<Use, Rows, Columns, Depth, Element>::template load<__is_same(Layout, col_major)>(tile.x, from,
                                                                                                        stride);
}

template <int Rows, int Columns, int Depth, class Element>
__HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, Rows, Columns, Depth, Element>& tile,
                                      const __heddle::NotDeduced<Element>* from, unsigned stride, layout_t layout) {
  using Tile = __heddle::MatrixTile<accumulator, Rows, Columns, Depth, Element>;
  layout == mem_row_major ? Tile::template load<0>(tile.x, from, stride) : Tile::template load<1>(tile.x, from, stride);
}

template <int Rows, int Columns, int Depth, class Element>
__HEDDLE_DEVICE void store_matrix_sync(__heddle::NotDeduced<Element>* to,
                                       const fragment<accumulator, Rows, Columns, Depth, Element>& tile,
                                       unsigned stride, layout_t layout) {
  using Tile = __heddle::MatrixTile<accumulator, Rows, Columns, Depth, Element>;
  layout == mem_row_major ? Tile::template store<0>(to, tile.x, stride) : Tile::template store<1>(to, tile.x, stride);
}

/// d = a * b + c. With `saturate`, integers do not wrap, an infinity becomes the largest number, and a NaN zero.
template <int Rows, int Columns, int Depth, class Input, class Output, class Addend, class LayoutA, class LayoutB>
__HEDDLE_DEVICE void mma_sync(fragment<accumulator, Rows, Columns, Depth, Output>& d,
                              const fragment<matrix_a, Rows, Columns, Depth, Input, LayoutA>& a,
                              const fragment<matrix_b, Rows, Columns, Depth, Input, LayoutB>& b,
                              const fragment<accumulator, Rows, Columns, Depth, Addend>& c, bool saturate = false) {
  using Product = __heddle::MatrixProduct<Rows, Columns, Depth, Input, Output, Addend>;
  constexpr int kLayouts = 2 * __is_same(LayoutA, col_major) + __is_same(LayoutB, col_major);
  if (!saturate) return Product::template run<kLayouts, 0>(d.x, a.x, b.x, c.x);
  Product::template run<kLayouts, __is_same(Output, int)>(d.x, a.x, b.x, c.x);
#pragma unroll
  for (auto& element : d.x) element = __heddle::finite(element);
}

/// The product of matrices of bits: each element of d adds up the ones of a row of a combined with a column of b.
template <class Sums = fragment<accumulator, 8, 8, 128, int>>
__HEDDLE_DEVICE void bmma_sync(Sums& d, const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                               const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                               const Sums& c,
                               experimental::bmmaBitOp operation __attribute__((unused)) = experimental::bmmaBitOpXOR,
                               experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  const auto* left = reinterpret_cast<const int*>(a.x);
  const auto* right = reinterpret_cast<const int*>(b.x);
  if (operation == experimental::bmmaBitOpXOR) return __bmma_m8n8k128_mma_xor_popc_b1(d.x, left, right, c.x, 1);
#if __HEDDLE_ARCH >= 800
  __bmma_m8n8k128_mma_and_popc_b1(d.x, left, right, c.x, 1);
#else
  __trap();
#endif
}

/// Rounds to 10 bits of fraction, ties away from zero.
__HEDDLE_DEVICE float __float_to_tf32(float value) {
  return __builtin_isfinite(value) ? __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1FFFU) : value;
}

}  // namespace wmma
}  // namespace nvcuda

#endif
#endif
