// The tables of Sobol sequences. `Word` is unsigned or unsigned long long.
#pragma once

#include <cstddef>

namespace heddle::libs::rand {

constexpr size_t kMostDimensions = 20000;

/// For each dimension, a direction number for each bit of Word.
template <class Word>
Word* directionVectors();

/// For each dimension, a random digital shift. These are not NVIDIA's, whose scrambling is not published.
template <class Word>
Word* scrambleConstants();

}  // namespace heddle::libs::rand
