// The host program of transpose_naive.cu and transpose_naive.cl.
int main() {
  const int rows = problem_size(3600), cols = 4400;
  const auto in = random_floats(rows * cols, -1, 1);
  Buffer<float> d_in(in), d_out(in.size());

  const dim3 block(32, 8), grid(blocks_for(cols, 32), blocks_for(rows, 8));
  const double ms = best_ms([&] { LAUNCH(transpose_naive, grid, block, d_in.get(), d_out.get(), rows, cols); }, d_out);

  const auto out = d_out.read();
  for (int x = 0; x < cols; ++x)
    for (int y = 0; y < rows; ++y) expect(x * rows + y, out[x * rows + y], in[y * cols + x]);
  report(ms);
}
