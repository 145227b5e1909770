// The host program of reduce.cu and reduce.cl.
int main() {
  const int n = problem_size(12'000'001), blocks = blocks_for(n, 256);
  const auto in = random_floats(n, 1, 2);
  Buffer<float> d_in(in), d_sums(blocks);

  const double ms = best_ms([&] { LAUNCH(reduce, blocks, 256, d_in.get(), d_sums.get(), n); }, d_sums);

  std::vector<double> want(blocks);
  for (int i = 0; i < n; ++i) want[i / 256] += in[i];
  const auto sums = d_sums.read();
  for (int b = 0; b < blocks; ++b) expect(b, sums[b], want[b], 1e-3);
  report(ms);
}
