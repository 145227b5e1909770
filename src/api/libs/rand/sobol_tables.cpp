#include "api/libs/rand/sobol_tables.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <random>
#include <span>

namespace heddle::libs::rand {
namespace {

// joe_kuo/README.md describes the data.
constexpr uint8_t kJoeKuo[] = {
#embed "joe_kuo/numbers.bin"
};
constexpr size_t kPolynomialBits = 19;

class JoeKuoReader {
 public:
  unsigned take(size_t bits) {
    unsigned value = 0;
    for (size_t i = 0; i < bits; ++i, ++next_) value |= (kJoeKuo[next_ / 8] >> next_ % 8 & 1U) << i;
    return value;
  }

 private:
  size_t next_ = 0;
};

template <class Word>
void fillDirections(JoeKuoReader& numbers, std::span<Word> v) {
  const unsigned polynomial = numbers.take(kPolynomialBits);
  const size_t bits = v.size(), degree = std::bit_width(polynomial) - 1;
  for (size_t i = 0; i < degree; ++i) v[i] = Word(2 * numbers.take(i) + 1) << (bits - 1 - i);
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
    auto* words = new Word[kMostDimensions * kBits]();
    for (size_t i = 0; i < kBits; ++i) words[i] = Word{1} << (kBits - 1 - i);
    JoeKuoReader numbers;
    for (size_t i = 1; i < kMostDimensions; ++i) fillDirections(numbers, std::span(words + i * kBits, kBits));
    return words;
  }();
  return table;
}

template <class Word>
Word* scrambleConstants() {
  static auto* const table = [] {
    auto* words = new Word[kMostDimensions];
    std::generate_n(words, kMostDimensions, std::mt19937_64());
    return words;
  }();
  return table;
}

template unsigned* directionVectors();
template unsigned long long* directionVectors();
template unsigned* scrambleConstants();
template unsigned long long* scrambleConstants();

}  // namespace heddle::libs::rand
