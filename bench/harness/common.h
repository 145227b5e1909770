// What the CUDA and OpenCL sides share: data, timing and verification.
// Include it through on_cuda.h or on_opencl.h, which also give Buffer, LAUNCH and synchronize().
#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void synchronize();

[[noreturn]] inline void fail(const char* what, const char* why) {
  std::fprintf(stderr, "%s: %s\n", what, why);
  std::exit(1);
}

inline int blocks_for(int n, int block) { return (n + block - 1) / block; }

// A benchmark's leading size. BENCH_SHRINK=K divides it by K, for slow tools such as checkers.
inline int problem_size(int full, int multiple = 1) {
  const char* text = std::getenv("BENCH_SHRINK");
  const int shrink = text ? std::atoi(text) : 1;
  if (shrink < 1) fail("BENCH_SHRINK", "must be a positive integer");
  return blocks_for(1 + (full - 1) / shrink, multiple) * multiple;
}

// One fixed sequence, so that every contestant gets the same data.
inline uint32_t random_bits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return uint32_t(state >> 32);
}

inline int random_below(int limit) { return int(uint64_t(random_bits()) * uint64_t(limit) >> 32); }

inline std::vector<float> random_floats(size_t n, float low, float high) {
  std::vector<float> values(n);
  for (float& v : values) v = low + (high - low) * (float(random_bits() >> 8) / 16777216.0f);
  return values;
}

template <class T>
std::vector<T> random_integers(size_t n, int limit) {
  std::vector<T> values(n);
  for (T& v : values) v = T(random_below(limit));
  return values;
}

// The best time of `launches` to completion, in milliseconds. The first run, which compiles the
// kernels, is not timed, and its output is wiped: what is verified comes from the timed runs.
template <class Launches, class... Outputs>
double best_ms(Launches launches, Outputs&... outputs) {
  constexpr int kLeastRuns = 3;
  constexpr double kLeastTotalMs = 250;
  launches();
  (outputs.fill_bytes(0xff), ...);
  synchronize();

  double best = HUGE_VAL, total = 0;
  for (int run = 0; run < kLeastRuns || total < kLeastTotalMs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    launches();
    synchronize();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    best = std::fmin(best, took.count());
    total += took.count();
  }
  return best;
}

// Ends the program unless `got` is within `tolerance` of `want`. A NaN never passes.
inline void expect(size_t index, double got, double want, double tolerance = 0) {
  if (std::fabs(got - want) <= tolerance) return;
  std::fprintf(stderr, "wrong result at %zu: got %.9g, want %.9g\n", index, got, want);
  std::exit(1);
}

// The line that compare.py reads. Call it only after verification.
inline void report(double value, const char* metric = "kernel_ms") { std::printf("%s %.6g\n", metric, value); }
