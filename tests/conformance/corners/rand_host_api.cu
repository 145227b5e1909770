// cuRAND's host API on the device: sequences for each generator, ordering and distribution
// link: -lcurand
#include <curand.h>

#include "probe.h"

curandGenerator_t g;
unsigned* u;
float* f;
double* d;
const int n = 200000;
void make(int type, int ordering = 0) {
  curandCreateGenerator(&g, (curandRngType_t)type);
  if (type < 200) curandSetPseudoRandomGeneratorSeed(g, 1234);
  if (ordering) curandSetGeneratorOrdering(g, (curandOrdering_t)ordering);
}
template <class T>
void show(const char* what, int type, int status, const T* p, const char* format) {
  cudaDeviceSynchronize();
  printf("%d %s -> %d:", type, what, status);
  for (int i : {0, 1, 2, 5, 4097, 100001}) printf(format, p[i]);
  printf("\n");
}
int main() {
  u = managed<unsigned>(n);
  f = managed<float>(n);
  d = managed<double>(n);
  for (int t : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32}) {
    make(t);
    show("bits", t, curandGenerate(g, u, n), u, " %08x");
    show("and more", t, curandGenerate(g, u, n), u, " %08x");
    make(t);
    curandGenerate(g, u, 3);
    show("after 3", t, curandGenerate(g, u, n), u, " %08x");
    make(t);
    curandSetGeneratorOffset(g, 5);
    show("offset 5", t, curandGenerate(g, u, n), u, " %08x");
    make(t);
    show("uniform", t, curandGenerateUniform(g, f, n), f, " %.6f");
    show("then normal", t, curandGenerateNormal(g, f, n, 0, 1), f, " %.3f");
    make(t);
    show("uniform double", t, curandGenerateUniformDouble(g, d, n), d, " %.12f");
    make(t);
    show("normal", t, curandGenerateNormal(g, f, n, 0, 1), f, " %.3f");
    make(t);
    show("normal double", t, curandGenerateNormalDouble(g, d, n, 0, 1), d, " %.6f");
    make(t);
    show("Poisson 10", t, curandGeneratePoisson(g, u, n, 10), u, " %u");
    make(t);
    printf("%d odd count of normals -> %d\n", t, (int)curandGenerateNormal(g, f, 3, 0, 1));
    if (t < 200) {
      make(t, CURAND_ORDERING_PSEUDO_LEGACY);
      show("legacy ordering", t, curandGenerate(g, u, n), u, " %08x");
    }
  }
  make(CURAND_RNG_PSEUDO_XORWOW, CURAND_ORDERING_PSEUDO_SEEDED);
  show("seeded ordering", 101, curandGenerate(g, u, n), u, " %08x");
  make(CURAND_RNG_QUASI_SOBOL32);
  SHOW(curandSetQuasiRandomGeneratorDimensions(g, 20000));
  curandDirectionVectors32_t* v;
  curandGetDirectionVectors32(&v, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  for (int i : {1, 3666, 3667, 19999}) printf("dimension %d: %08x %08x\n", i, v[i][0], v[i][20]);
}
