// A complex transform of one dimension, over KISS FFT.
#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <vector>

namespace heddle::libs::fft {

/// All transforms are done in double precision, and rounded once.
using Complex = std::complex<double>;

class LineTransform {
 public:
  LineTransform(size_t length, bool isInverse);

  /// Transforms in place the elements that lie `step` apart.
  void apply(Complex* line, size_t step);

 private:
  size_t length_;
  kissfft<double> kiss_;
  std::vector<Complex> buffer_;
  /// These are empty unless Bluestein's method is in use.
  std::vector<Complex> chirp_, filter_, spectrum_;
};

}  // namespace heddle::libs::fft
