// The host program of scan.cu and scan.cl.
int main() {
  const int n = problem_size(8'000'001);
  const auto in = random_integers<int>(n, 1000);
  Buffer<int> d_in(in), d_out(n);

  const double ms = best_ms([&] { LAUNCH(scan, blocks_for(n, 256), 256, d_in.get(), d_out.get(), n); }, d_out);

  const auto out = d_out.read();
  for (int i = 0, sum = 0; i < n; ++i) {
    sum = (i % 256 ? sum : 0) + in[i];
    expect(i, out[i], sum);
  }
  report(ms);
}
