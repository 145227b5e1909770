#include "api/libs/rand/sobol_tables.h"

#include <algorithm>
#include <bit>
#include <boost/random/detail/sobol_table.hpp>
#include <random>
#include <span>

namespace heddle::libs::rand {
namespace {

using JoeKuo = boost::random::detail::qrng_tables::sobol;
static_assert(JoeKuo::max_dimension >= kKnownDimensions);

template <class Word>
void fillDirections(size_t dimension, std::span<Word> v) {
  const size_t bits = v.size();
  const unsigned polynomial = dimension == 0 ? 0 : JoeKuo::polynomial(dimension - 1);
  const size_t degree = dimension == 0 ? bits : std::bit_width(polynomial) - 1;
  for (size_t i = 0; i < degree; ++i)
    v[i] = Word(dimension == 0 ? 1 : JoeKuo::minit(dimension - 1, i)) << (bits - 1 - i);
  for (size_t i = degree; i < bits; ++i) {
    v[i] = v[i - degree] >> degree;
    for (size_t back = 1; back <= degree; ++back) v[i] ^= (polynomial >> (degree - back) & 1) * v[i - back];
  }
}

}  // namespace

template <class Word>
Word* directionVectors() {
  static auto* const table = [] {
    constexpr size_t kBits = 8 * sizeof(Word);
    auto* words = new Word[kTableDimensions * kBits]();
    for (size_t i = 0; i < kKnownDimensions; ++i) fillDirections(i, std::span(words + i * kBits, kBits));
    return words;
  }();
  return table;
}

template <class Word>
Word* scrambleConstants() {
  static auto* const table = [] {
    auto* words = new Word[kTableDimensions];
    std::generate_n(words, kTableDimensions, std::mt19937_64());
    return words;
  }();
  return table;
}

template unsigned* directionVectors();
template unsigned long long* directionVectors();
template unsigned* scrambleConstants();
template unsigned long long* scrambleConstants();

}  // namespace heddle::libs::rand
