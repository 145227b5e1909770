// The host program of mandelbrot.cu and mandelbrot.cl.
static int escape_time(float cx, float cy, int limit) {
  float x = 0, y = 0;
  int count = 0;
  for (; count < limit && x * x + y * y <= 4; ++count) {
    const float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return count;
}

int main() {
  const int width = 1400, height = problem_size(1000), limit = 256;
  Buffer<int> d_counts(width * height);

  const dim3 block(16, 16), grid(blocks_for(width, 16), blocks_for(height, 16));
  const double ms = best_ms([&] { LAUNCH(mandelbrot, grid, block, d_counts.get(), width, height, limit); }, d_counts);

  // Orbits near the set's edge are chaotic, so fused multiply-adds change a few long counts.
  const auto counts = d_counts.read();
  int differing = 0;
  for (int i = 0; i < width * height; ++i) {
    const float cx = -2.0f + 3.0f * (i % width) / width, cy = -1.2f + 2.4f * (i / width) / height;
    const int want = escape_time(cx, cy, limit);
    if (counts[i] == want) continue;
    const bool chaotic = want > 20 && counts[i] > 20 && counts[i] <= limit;
    expect(i, counts[i], want, chaotic ? limit : 1);
    ++differing;
  }
  if (differing > width * height / 200) fail("wrong result", "over 0.5% of the pixels differ");
  report(ms);
}
