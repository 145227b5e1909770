// The shared benchmarks in OpenMP and AVX-512 intrinsics: an estimate of the limit.
// Each gives its kernel's result, by any route, and the benchmark's host program verifies it. Build one with
//   g++ -O3 -march=native -mprefer-vector-width=512 -fopenmp -DHOST='"scan.h"' intrinsics.cpp
#include <immintrin.h>

#include <algorithm>
#include <cstring>

#include "harness/common.h"

struct dim3 {
  int x, y;
  dim3(int x, int y = 1) : x(x), y(y) {}
};
struct float4 {
  float x, y, z, w;
};
inline void synchronize() {}

template <class T>
struct Buffer {
  explicit Buffer(size_t n) : n(n), p((T*)std::aligned_alloc(4096, (n * sizeof(T) + 8191) / 4096 * 4096)) {}
  explicit Buffer(const std::vector<T>& host) : Buffer(host.size()) { std::copy(host.begin(), host.end(), p); }
  T* get() const { return p; }
  void fill_bytes(unsigned char byte) { std::memset(p, byte, n * sizeof(T)); }
  std::vector<T> read() const { return {p, p + n}; }
  size_t n;
  T* p;
};
#define LAUNCH(kernel, grid, block, ...) kernel(__VA_ARGS__)
#define PARALLEL _Pragma("omp parallel for")

using V = __m512;
inline V all(float x) { return _mm512_set1_ps(x); }
inline V load(const float* p) { return _mm512_loadu_ps(p); }
inline __mmask16 first(int n) { return n >= 16 ? 0xffff : n > 0 ? (1 << n) - 1 : 0; }
const V kLane = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

void vector_add(const float* a, const float* b, float* c, int n) {
  PARALLEL for (int i = 0; i < n; i += 16) _mm512_stream_ps(c + i, load(a + i) + load(b + i));
}

inline V exp16(V x) {
  V k = _mm512_roundscale_ps(x * 1.44269504f, 0), r = x - k * 0.693145752f - k * 1.42860677e-6f;
  return _mm512_scalef_ps(
      1.f + r * (1.f + r * (.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720)))))), k);
}
inline V log16(V x) {
  V m = _mm512_getmant_ps(x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_zero), s = (m - 1.f) / (m + 1.f), q = s * s;
  return (_mm512_getexp_ps(x) - _mm512_getexp_ps(m)) * 0.69314718f +
         s * (2.f + q * (2.f / 3 + q * (.4f + q * (2.f / 7 + q * (2.f / 9)))));
}
inline V cdf16(V d) {
  V k = 1.f / (1.f + 0.2316419f * _mm512_abs_ps(d));
  V tail = 0.39894228f * exp16(-.5f * d * d) * k *
           (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  return d > 0 ? 1.f - tail : tail;
}
void black_scholes(const float* spot, const float* strike, const float* years, float* call, float* put, float rate,
                   float vol, int n) {
  PARALLEL for (int i = 0; i < n; i += 16) {
    V s = load(spot + i), x = load(strike + i), t = load(years + i), spread = vol * _mm512_sqrt_ps(t);
    V d1 = (log16(s / x) + (rate + .5f * vol * vol) * t) / spread, n1 = cdf16(d1), n2 = cdf16(d1 - spread),
      now = x * exp16(-rate * t);
    _mm512_stream_ps(call + i, s * n1 - now * n2), _mm512_stream_ps(put + i, now * (1.f - n2) - s * (1.f - n1));
  }
}

void histogram(const unsigned char* data, unsigned* bins, int n) {
#pragma omp parallel for reduction(+ : bins[ : 256])
  for (int i = 0; i < n; ++i) ++bins[data[i]];
}

void mandelbrot(int* counts, int width, int height, int limit) {
#pragma omp parallel for schedule(dynamic)
  for (int py = 0; py < height; py += 2)
    for (int px = 0; px < width; px += 16) {
      V cx = -2.f + 3.f * (kLane + float(px)) / float(width), x[2]{}, y[2]{}, cy[2];
      __m512i count[2]{};
      __mmask16 live[2] = {0xffff, 0xffff};
      for (int r : {0, 1}) cy[r] = all(-1.2f + 2.4f * (py + r) / height);
      for (int turn = 0; turn < limit && (live[0] | live[1]); ++turn)
        for (int r : {0, 1}) {
          live[r] = _mm512_mask_cmp_ps_mask(live[r], x[r] * x[r] + y[r] * y[r], all(4), _CMP_LE_OQ);
          V next = x[r] * x[r] - y[r] * y[r] + cx;
          y[r] = 2.f * x[r] * y[r] + cy[r], x[r] = next;
          count[r] = _mm512_mask_add_epi32(count[r], live[r], count[r], _mm512_set1_epi32(1));
        }
      for (int r : {0, 1}) _mm512_mask_storeu_epi32(counts + (py + r) * width + px, first(width - px), count[r]);
    }
}

void matmul(const float* a, const float* b, float* c, int n) {
  PARALLEL for (int row = 0; row < n; row += 16) for (int col = 0; col < n; col += 16) {
    V sum[16]{};
    for (int k = 0; k < n; ++k) {
      V right = load(b + k * n + col);
#pragma GCC unroll 16
      for (int r = 0; r < 16; ++r) sum[r] += a[(row + r) * n + k] * right;
    }
    for (int r = 0; r < 16; ++r) _mm512_storeu_ps(c + (row + r) * n + col, sum[r]);
  }
}

void nbody(const float4* bodies, float4* out, int n) {
  PARALLEL for (int i = 0; i < n; i += 16) {
    V x, y, z, ax{}, ay{}, az{};
    for (int l = 0; l < 16; ++l) x[l] = bodies[i + l].x, y[l] = bodies[i + l].y, z[l] = bodies[i + l].z;
    for (int j = 0; j < n; ++j) {
      V dx = bodies[j].x - x, dy = bodies[j].y - y, dz = bodies[j].z - z, q = dx * dx + (dy * dy + (dz * dz + .01f));
      V r = _mm512_rsqrt14_ps(q);
      r *= 1.5f - .5f * q * r * r;
      V pull = bodies[j].w * r * r * r;
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    for (int l = 0; l < 16; ++l) out[i + l] = {ax[l], ay[l], az[l], 0};
  }
}

void reduce(const float* in, float* sums, int n) {
  PARALLEL for (int i = 0; i < n; i += 256) {
    V sum{};
    for (int j = i; j < i + 256; j += 16) sum += _mm512_maskz_loadu_ps(first(n - j), in + j);
    sums[i / 256] = _mm512_reduce_add_ps(sum);
  }
}

void scan(const int* in, int* out, int n) {
  PARALLEL for (int i = 0; i < n; i += 256) {
    __m512i zero{}, carry{};
    for (int j = i; j < i + 256; j += 16) {
      __m512i v = _mm512_loadu_si512(in + j);
      v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 15)),
      v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 14));
      v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 12)),
      v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 8));
      _mm512_stream_si512((__m512i*)(out + j), v = _mm512_add_epi32(v, carry));
      carry = _mm512_permutexvar_epi32(_mm512_set1_epi32(15), v);
    }
  }
}

__attribute__((optimize("no-tree-vectorize"))) void spmv(const int* start, const int* columns, const float* values,
                                                         const float* x, float* y, int rows) {
  PARALLEL for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int j = start[row]; j < start[row + 1]; ++j) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}

void stencil(const float* __restrict in, float* __restrict out, int rows, int cols) {
  std::copy_n(in, cols, out), std::copy_n(in + (rows - 1) * cols, cols, out + (rows - 1) * cols);
  PARALLEL for (int y = 1; y < rows - 1; ++y) {
    const int begin = y * cols, last = begin + cols - 1;
    out[begin] = in[begin], out[last] = in[last];
#pragma omp simd
    for (int i = begin + 1; i < last; ++i)
      out[i] = in[i] + .2f * (in[i - 1] + in[i + 1] + in[i - cols] + in[i + cols] - 4 * in[i]);
  }
}

void transpose_tiled(const float* in, float* out, int rows, int cols) {  // both sizes are multiples of 16
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
  PARALLEL for (int y = 0; y < rows; y += 16) for (int x = 0; x < cols; x += 16) {
    V v[16], w[16];
    for (int r = 0; r < 16; ++r) v[r] = load(in + (y + r) * cols + x);
    for (int pass = 0; pass < 4; ++pass) {
      for (int r = 0; r < 8; ++r)
        w[2 * r] = _mm512_permutex2var_ps(v[r], low, v[r + 8]),
              w[2 * r + 1] = _mm512_permutex2var_ps(v[r], high, v[r + 8]);
      std::copy_n(w, 16, v);
    }
    for (int r = 0; r < 16; ++r) _mm512_stream_ps(out + (x + r) * rows + y, v[r]);
  }
}
constexpr auto transpose_naive = transpose_tiled;

#include HOST
