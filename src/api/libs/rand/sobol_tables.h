// The tables of Sobol sequences. `Word` is unsigned or unsigned long long.
#pragma once

#include <cstddef>

namespace heddle::libs::rand {

/// cuRAND's tables have this many entries, and a program may copy them all.
constexpr size_t kTableDimensions = 20000;
/// The dimensions for which Boost has Joe and Kuo's direction numbers. Later entries are 0.
constexpr size_t kKnownDimensions = 3667;

/// For each dimension, a direction number for each bit of Word.
template <class Word>
Word* directionVectors();

/// For each dimension, a random digital shift. These are not NVIDIA's, whose scrambling is not published.
template <class Word>
Word* scrambleConstants();

}  // namespace heddle::libs::rand
