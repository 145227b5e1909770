#include "api/libs/fft/line.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace heddle::libs::fft {
namespace {

/// KISS FFT's time grows with each prime factor. Bluestein's method turns a length with a large one into a convolution
/// of any length from 2n - 1 on.
size_t workingLength(size_t length) {
  constexpr size_t kLargestDirectFactor = 61;
  size_t rest = length;
  for (size_t factor = 2; factor <= kLargestDirectFactor; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest == 1 ? length : std::bit_ceil(2 * length - 1);
}

}  // namespace

LineTransform::LineTransform(size_t length, bool isInverse)
    : length_(length), kiss_(workingLength(length), isInverse), buffer_(workingLength(length)) {
  const size_t padded = buffer_.size();
  if (padded == length) return;
  chirp_.resize(length);
  filter_.resize(padded);
  spectrum_.resize(padded);
  const double turn = (isInverse ? std::numbers::pi : -std::numbers::pi) / double(length);
  for (size_t k = 0; k < length; ++k) {
    chirp_[k] = std::polar(1.0, turn * double(k * k % (2 * length)));
    buffer_[k] = buffer_[(padded - k) % padded] = std::conj(chirp_[k]) / double(padded);
  }
  kiss_.transform(buffer_.data(), filter_.data());
}

void LineTransform::apply(Complex* line, size_t step) {
  if (length_ == 1) return;
  if (chirp_.empty()) {
    kiss_.transform(line, buffer_.data(), 0, 1, step);
    for (size_t k = 0; k < length_; ++k) line[k * step] = buffer_[k];
    return;
  }
  std::ranges::fill(buffer_, 0);
  for (size_t k = 0; k < length_; ++k) buffer_[k] = line[k * step] * chirp_[k];
  kiss_.transform(buffer_.data(), spectrum_.data());
  // Conjugates on both sides make the same transform go backwards.
  for (size_t k = 0; k < spectrum_.size(); ++k) spectrum_[k] = std::conj(spectrum_[k] * filter_[k]);
  kiss_.transform(spectrum_.data(), buffer_.data());
  for (size_t k = 0; k < length_; ++k) line[k * step] = std::conj(buffer_[k]) * chirp_[k];
}

}  // namespace heddle::libs::fft
