// cuFFT against the definition of the transform.
// link: -lcufft
#include <cufftXt.h>

#include <complex>
#include <vector>

#include "check.h"

using Complex = std::complex<double>;

double sample(int i) { return (i * 37 + 11) % 19 - 9; }

/// Element `k` of the forward transform of `value(i)`, with both counted in row-major order.
template <class Value>
Complex definition(const std::vector<int>& sizes, int count, int k, Value value) {
  Complex sum;
  for (int i = 0; i < count; ++i) {
    double turns = 0;
    int inner = count;
    for (int size : sizes) {
      inner /= size;
      turns += double(i / inner % size) * (k / inner % size) / size;
    }
    sum += Complex(value(i)) * std::polar(1.0, -2 * M_PI * turns);
  }
  return sum;
}

/// Two transforms, interleaved in the input and one after the other in the output.
void complexTransform(std::vector<int> sizes, int count) {
  Managed<cufftDoubleComplex> input(2 * count), output(2 * count);
  for (int i = 0; i < 2 * count; ++i) input[i] = {sample(i), sample(3 * i)};
  cufftHandle plan;
  CHECK_OK(cufftPlanMany(&plan, sizes.size(), sizes.data(), sizes.data(), 2, 1, sizes.data(), 1, count, CUFFT_Z2Z, 2));
  for (int direction : {CUFFT_FORWARD, CUFFT_INVERSE}) {
    CHECK_OK(cufftExecZ2Z(plan, input, output, direction));
    cudaDeviceSynchronize();
    for (int k = 0; k < 2 * count; ++k) {
      const Complex expected = definition(sizes, count, k % count, [&](int i) {
        return Complex(input[2 * i + k / count].x, -direction * input[2 * i + k / count].y);
      });
      CHECK_NEAR(output[k].x, expected.real(), 1e-8);
      CHECK_NEAR(output[k].y, -direction * expected.imag(), 1e-8);
    }
  }
  CHECK_OK(cufftDestroy(plan));
}

void realRoundTrip(int rows, int columns, bool inPlace) {
  const int half = columns / 2 + 1, pitch = inPlace ? 2 * half : columns, count = rows * columns;
  Managed<float> data(rows * pitch);
  Managed<cufftComplex> apart(rows * half);
  cufftComplex* spectrum = inPlace ? reinterpret_cast<cufftComplex*>(data.begin()) : apart.begin();
  for (int i = 0; i < count; ++i) data[i / columns * pitch + i % columns] = sample(i);
  cufftHandle forward, inverse;
  size_t workBytes;
  CHECK_OK(cufftPlan2d(&forward, rows, columns, CUFFT_R2C));
  CHECK_OK(cufftCreate(&inverse));
  CHECK_OK(cufftMakePlan2d(inverse, rows, columns, CUFFT_C2R, &workBytes));

  CHECK_OK(cufftExecR2C(forward, data, spectrum));
  cudaDeviceSynchronize();
  for (int k = 0; k < rows * half; ++k) {
    const Complex expected = definition({rows, columns}, count, k / half * columns + k % half, sample);
    CHECK_NEAR(std::abs(Complex(spectrum[k].x, spectrum[k].y) - expected), 0, 1e-3);
  }
  CHECK_OK(cufftXtExec(inverse, spectrum, data, CUFFT_INVERSE));
  cudaDeviceSynchronize();
  for (int i = 0; i < count; ++i) CHECK_NEAR(data[i / columns * pitch + i % columns] / count, sample(i), 1e-4);
  CHECK_OK(cufftDestroy(forward));
  CHECK_OK(cufftDestroy(inverse));
}

int main() {
  for (int length : {1, 16, 42, 67, 134}) complexTransform({length}, length);
  complexTransform({6, 5}, 30);
  complexTransform({2, 3, 4}, 24);
  for (bool inPlace : {false, true}) {
    realRoundTrip(4, 6, inPlace);
    realRoundTrip(3, 7, inPlace);
  }
  cufftHandle plan;
  CHECK_EQ(cufftPlan1d(&plan, 0, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
  CHECK_EQ(cufftDestroy(12345), CUFFT_INVALID_PLAN);
  return finish();
}
