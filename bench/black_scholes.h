// The host program of black_scholes.cu and black_scholes.cl.
static double exact_cdf(double d) { return 0.5 * std::erfc(-d / std::sqrt(2.0)); }

int main() {
  const int n = problem_size(3'000'001);
  const float rate = 0.02f, volatility = 0.3f;
  const auto spot = random_floats(n, 20, 60), strike = random_floats(n, 20, 60), years = random_floats(n, 0.25f, 10);
  Buffer<float> d_spot(spot), d_strike(strike), d_years(years), d_call(n), d_put(n);

  const double ms = best_ms(
      [&] {
        LAUNCH(black_scholes, blocks_for(n, 128), 128, d_spot.get(), d_strike.get(), d_years.get(), d_call.get(),
               d_put.get(), rate, volatility, n);
      },
      d_call, d_put);

  const auto call = d_call.read(), put = d_put.read();
  for (int i = 0; i < n; ++i) {
    const double s = spot[i], x = strike[i], t = years[i];
    const double spread = volatility * std::sqrt(t), discounted = x * std::exp(-rate * t);
    const double d1 = (std::log(s / x) + (rate + 0.5 * volatility * volatility) * t) / spread;
    const double want = s * exact_cdf(d1) - discounted * exact_cdf(d1 - spread);
    expect(i, call[i], want, 1e-4);
    expect(i, put[i], want + discounted - s, 1e-4);
  }
  report(ms);
}
