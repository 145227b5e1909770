// The host program of spmv.cu and spmv.cl.
int main() {
  // Each row has 4 to 28 entries, scattered over a band of 8192 columns.
  const int rows = problem_size(750'001), band = 8192;
  std::vector<int> row_start{0}, columns;
  for (int row = 0; row < rows; ++row) {
    const int entries = 4 + random_below(25), gap = band / entries;
    for (int k = 0; k < entries; ++k) columns.push_back(row + k * gap + random_below(gap));
    row_start.push_back(int(columns.size()));
  }
  const auto values = random_floats(columns.size(), -1, 1), x = random_floats(rows + band, -1, 1);
  Buffer<int> d_row_start(row_start), d_columns(columns);
  Buffer<float> d_values(values), d_x(x), d_y(rows);

  const double ms = best_ms(
      [&] {
        LAUNCH(spmv, blocks_for(rows, 128), 128, d_row_start.get(), d_columns.get(), d_values.get(), d_x.get(),
               d_y.get(), rows);
      },
      d_y);

  const auto y = d_y.read();
  for (int row = 0; row < rows; ++row) {
    double want = 0;
    for (int j = row_start[row]; j < row_start[row + 1]; ++j) want += values[j] * x[columns[j]];
    expect(row, y[row], want, 1e-5);
  }
  report(ms);
}
