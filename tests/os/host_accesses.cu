// While a kernel reads the first half of a page, the host works on the other half, which is no race. Then it touches
// the first half in the way that the argument names, of which only reading is no race. Each access faults under the
// checker, which must tell reads from writes, and go on watching the page after a harmless one.
#include <cstdint>
#include <string>

__global__ void look(const int* words, int* sum) { atomicAdd(sum, words[threadIdx.x]); }

template <class T>
void useAs(void* place, bool writes) {
  auto* value = static_cast<volatile T*>(place);
  if (writes) *value = T{1};
  [[maybe_unused]] const T seen = *value;
}

using Vector = int __attribute__((vector_size(16)));

void touch(int* place, const std::string& way) {
  int expected = 0;
  if (way == "byte") useAs<uint8_t>(place, true);
  if (way == "double") useAs<double>(place, true);
  if (way == "vector") useAs<Vector>(place, true);
  if (way == "pair") useAs<__int128>(place, true);
  if (way == "release") __atomic_store_n(place, 1, __ATOMIC_RELEASE);
  if (way == "add") __atomic_fetch_add(place, 1, __ATOMIC_RELAXED);
  if (way == "swap") __atomic_compare_exchange_n(place, &expected, 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (way != "read") return;
  useAs<int8_t>(place, false), useAs<double>(place, false), useAs<Vector>(place, false), useAs<__int128>(place, false);
  __atomic_load_n(place, __ATOMIC_ACQUIRE);
}

int main(int /*count*/, char** arguments) {
  int *words, *sum;
  cudaMallocManaged(&words, 2048), cudaMallocManaged(&sum, 4);
  memset(words, 0, 2048), *sum = 0;
  look<<<1, 256>>>(words, sum);
  for (const char* way : {"byte", "double", "vector", "pair", "release", "add", "read"}) touch(words + 256, way);
  touch(words, arguments[1]);
  cudaDeviceSynchronize();
  printf("%d\n", words[256]);
  cudaFree(words), cudaFree(sum);
}
