#include "api/libs/fft/transform.h"

#include <algorithm>

#include "api/libs/common/task.h"
#include "api/libs/fft/line.h"

namespace heddle::libs::fft {
namespace {

bool takesReal(cufftType type) { return type == CUFFT_R2C || type == CUFFT_D2Z; }
bool givesReal(cufftType type) { return type == CUFFT_C2R || type == CUFFT_Z2D; }

size_t complexBytesOf(cufftType type) { return type >= CUFFT_Z2Z ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex); }

/// The input or the output of a batch.
struct Side {
  Side(const Plan& plan, const std::optional<Layout>& given, bool real, bool inPlace)
      : stored(plan.sizes), isReal(real) {
    const int64_t half = plan.sizes[2] / 2 + 1;
    // The spectrum of real data is Hermitian, so only half of it is stored.
    if (!isReal && (takesReal(plan.type) || givesReal(plan.type))) stored[2] = half;
    const int64_t row = isReal && inPlace ? 2 * half : stored[2];
    layout = given.value_or(Layout{{stored[0], stored[1], row}, 1, stored[0] * stored[1] * row});
  }

  /// Where a row starts, in real numbers. Rows are counted through both slow dimensions.
  int64_t rowStart(int64_t transform, int64_t row) const {
    const int64_t embedded = row / stored[1] * layout.embed[1] + row % stored[1];
    return (transform * layout.distance + embedded * layout.embed[2] * layout.stride) * parts();
  }
  int64_t parts() const { return isReal ? 1 : 2; }
  int64_t step() const { return layout.stride * parts(); }
  int64_t rows() const { return stored[0] * stored[1]; }
  int64_t extent(int64_t batch) const { return rowStart(batch - 1, rows() - 1) + (stored[2] - 1) * step() + parts(); }

  Sizes stored;
  bool isReal;
  Layout layout;
};

/// Transforms one array after another. Rows are transformed on their way in, or for a real result on their way out, so
/// that the other dimensions work on the stored half alone.
template <class Real>
class Transformer {
 public:
  Transformer(const Sizes& sizes, const Side& from, const Side& to, bool isInverse)
      : from_(from),
        to_(to),
        width_(std::min(from.stored[2], to.stored[2])),
        lines_{{{size_t(sizes[0]), isInverse}, {size_t(sizes[1]), isInverse}, {size_t(sizes[2]), isInverse}}},
        row_(sizes[2]),
        work_(from.rows() * width_) {}

  void run(const Real* input, Real* output, int64_t transform) {
    for (int64_t row = 0; row < from_.rows(); ++row)
      readRow(input + from_.rowStart(transform, row), &work_[row * width_]);
    const int64_t plane = from_.stored[1] * width_;
    for (int64_t x = 0; x < from_.stored[0]; ++x) {
      for (int64_t z = 0; z < width_; ++z) lines_[1].apply(&work_[x * plane + z], width_);
    }
    for (int64_t i = 0; i < plane; ++i) lines_[0].apply(&work_[i], plane);
    for (int64_t row = 0; row < to_.rows(); ++row)
      writeRow(&work_[row * width_], output + to_.rowStart(transform, row));
  }

  /// Leaves what the slow dimensions gave in the input, as a GPU does with a real result.
  void spoil(Real* input, int64_t transform) const {
    for (int64_t row = 0; row < from_.rows(); ++row) {
      Real* target = input + from_.rowStart(transform, row);
      for (int64_t z = 0; z < width_; ++z, target += from_.step()) {
        target[0] = static_cast<Real>(work_[row * width_ + z].real());
        target[1] = static_cast<Real>(work_[row * width_ + z].imag());
      }
    }
  }

 private:
  void readRow(const Real* source, Complex* target) {
    for (int64_t z = 0; z < from_.stored[2]; ++z, source += from_.step())
      row_[z] = Complex(source[0], from_.isReal ? 0 : source[1]);
    if (!to_.isReal) lines_[2].apply(row_.data(), 1);
    std::copy_n(row_.begin(), width_, target);
  }

  void writeRow(const Complex* source, Real* target) {
    if (to_.isReal) {
      const int64_t length = to_.stored[2];
      for (int64_t z = 0; z < length; ++z) row_[z] = z < width_ ? source[z] : std::conj(source[length - z]);
      lines_[2].apply(row_.data(), 1);
      source = row_.data();
    }
    for (int64_t z = 0; z < to_.stored[2]; ++z, target += to_.step()) {
      target[0] = static_cast<Real>(source[z].real());
      if (!to_.isReal) target[1] = static_cast<Real>(source[z].imag());
    }
  }

  Side from_, to_;
  int64_t width_;
  std::array<LineTransform, 3> lines_;
  std::vector<Complex> row_, work_;
};

template <class Real>
Status executeAs(const Plan& plan, cudaStream_t stream, void* input, void* output, bool isInverse) {
  const Side from(plan, plan.input, takesReal(plan.type), input == output);
  const Side to(plan, plan.output, givesReal(plan.type), input == output);
  const bool spoilsInput = to.isReal && from.rows() > 1 && input != output;
  const auto body = [=](const Real* source, Real* spoilt, Real* target) {
    // In place, an early result must not overwrite a later input.
    std::vector<Real> copy;
    if ((source == target || spoilsInput) && plan.input && plan.batch > 1) {
      copy.assign(source, source + from.extent(plan.batch));
      source = copy.data();
    }
    Transformer<Real> transformer(plan.sizes, from, to, isInverse);
    for (int64_t i = 0; i < plan.batch; ++i) {
      transformer.run(source, target, i);
      if (spoilsInput) transformer.spoil(spoilt, i);
    }
  };
  return launch(stream, body, Array(static_cast<const Real*>(input), from.extent(plan.batch)),
                Array(static_cast<Real*>(input), spoilsInput ? from.extent(plan.batch) : 0),
                Array(static_cast<Real*>(output), to.extent(plan.batch)));
}

}  // namespace

Status checkPlan(const Plan& plan) {
  if (plan.type != CUFFT_C2C && plan.type != CUFFT_Z2Z && !takesReal(plan.type) && !givesReal(plan.type)) {
    return Error{"there is no such type of transform", CUFFT_INVALID_TYPE};
  }
  const auto fits = [&](const Sizes& sizes, int64_t stride, int64_t distance) {
    constexpr double kMostElements = 0x1p48;
    const double one = double(sizes[0]) * double(sizes[1]) * double(sizes[2]) * double(stride);
    return sizes[1] > 0 && sizes[2] > 0 && stride > 0 && distance >= 0 &&
           one + double(distance) * double(plan.batch) < kMostElements;
  };
  if (plan.batch <= 0 || plan.sizes[0] <= 0 || !fits(plan.sizes, plan.batch, 0)) {
    return Error{"a size or the batch count is not positive, or is too large", CUFFT_INVALID_SIZE};
  }
  for (const std::optional<Layout>& layout : {plan.input, plan.output}) {
    if (!layout) continue;
    if (layout->distance == 0 ||
        !fits({plan.sizes[0], layout->embed[1], layout->embed[2]}, layout->stride, layout->distance)) {
      return invalidValue("a stride, a distance or an embedding size is out of range");
    }
  }
  return {};
}

size_t workBytesOf(const Plan& plan) {
  constexpr int64_t kLongestInOnePass = 32768;
  if (std::ranges::max(plan.sizes) <= kLongestInOnePass) return 0;
  return plan.sizes[0] * plan.sizes[1] * plan.sizes[2] * plan.batch * complexBytesOf(plan.type);
}

int directionOf(cufftType type) { return takesReal(type) ? CUFFT_FORWARD : givesReal(type) ? CUFFT_INVERSE : 0; }

Status execute(const Plan& plan, cudaStream_t stream, void* input, void* output, int direction) {
  if (input == nullptr || output == nullptr) return invalidValue("the input or the output is null");
  if ((reinterpret_cast<uintptr_t>(input) | reinterpret_cast<uintptr_t>(output)) % complexBytesOf(plan.type) != 0)
    return invalidValue("the input or the output is not aligned as a complex number is");
  if (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE)
    return invalidValue("the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
  if (direction == -directionOf(plan.type)) return invalidValue("the plan is for a transform in the other direction");
  const auto run = plan.type >= CUFFT_Z2Z ? executeAs<double> : executeAs<float>;
  return run(plan, stream, input, output, direction == CUFFT_INVERSE);
}

}  // namespace heddle::libs::fft
