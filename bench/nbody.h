// The host program of nbody.cu and nbody.cl.
int main() {
  const int n = problem_size(5120, 256);
  const auto r = random_floats(4 * n, 0, 1);
  std::vector<float4> bodies(n);
  for (int i = 0; i < n; ++i) bodies[i] = {r[4 * i], r[4 * i + 1], r[4 * i + 2], r[4 * i + 3] / n};
  Buffer<float4> d_bodies(bodies), d_out(n);

  const double ms = best_ms([&] { LAUNCH(nbody, n / 256, 256, d_bodies.get(), d_out.get(), n); }, d_out);

  const auto out = d_out.read();
  for (int i = 0; i < n; ++i) {
    double ax = 0, ay = 0, az = 0;
    for (const float4& other : bodies) {
      const double dx = other.x - bodies[i].x, dy = other.y - bodies[i].y, dz = other.z - bodies[i].z;
      const double squared = dx * dx + dy * dy + dz * dz + 0.01;
      const double pull = other.w / (squared * std::sqrt(squared));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    expect(i, out[i].x, ax, 2e-5);
    expect(i, out[i].y, ay, 2e-5);
    expect(i, out[i].z, az, 2e-5);
  }
  report(ms);
}
