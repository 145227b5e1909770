// The host program of vector_add.cu and vector_add.cl.
int main() {
  const int n = problem_size(24'000'001);
  const auto a = random_floats(n, -1, 1), b = random_floats(n, -1, 1);
  Buffer<float> d_a(a), d_b(b), d_c(n);

  const double ms =
      best_ms([&] { LAUNCH(vector_add, blocks_for(n, 256), 256, d_a.get(), d_b.get(), d_c.get(), n); }, d_c);

  const auto c = d_c.read();
  for (int i = 0; i < n; ++i) expect(i, c[i], a[i] + b[i]);
  report(ms);
}
