// The host program of matmul.cu and matmul.cl.
int main() {
  const int n = 496, rows = problem_size(n, 16);
  const auto a = random_floats(rows * n, -1, 1), b = random_floats(n * n, -1, 1);
  Buffer<float> d_a(a), d_b(b), d_c(a.size());

  const dim3 block(16, 16), grid(n / 16, rows / 16);
  const double ms = best_ms([&] { LAUNCH(matmul, grid, block, d_a.get(), d_b.get(), d_c.get(), n); }, d_c);

  const auto c = d_c.read();
  for (int i = 0; i < rows; ++i) {
    std::vector<double> want(n);
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j) want[j] += double(a[i * n + k]) * b[k * n + j];
    for (int j = 0; j < n; ++j) expect(i * n + j, c[i * n + j], want[j], 2e-4);
  }
  report(ms);
}
