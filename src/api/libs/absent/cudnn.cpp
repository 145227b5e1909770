// cuDNN, as far as XLA needs it to start: a handle, with which nothing can be done. XLA looks each function up as it
// needs it, and takes one that is missing for a failure.

namespace {

constexpr int kCudnnVersion[] = {9, 99, 0};
constexpr int kCudnnBadParameter = 2000;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

unsigned long cudnnGetVersion() { return kCudnnVersion[0] * 10000 + kCudnnVersion[1] * 100 + kCudnnVersion[2]; }

int cudnnGetProperty(unsigned part, int* value) {
  if (part > 2 || value == nullptr) return kCudnnBadParameter;
  *value = kCudnnVersion[part];
  return 0;
}

int cudnnCreate(const void** handle) {
  *handle = kCudnnVersion;
  return 0;
}

int cudnnDestroy(void* /*handle*/) { return 0; }
int cudnnSetStream(void* /*handle*/, void* /*stream*/) { return 0; }
const char* cudnnGetErrorString(int /*status*/) { return "cuDNN is not supported on heddle's CPU device"; }
}
#pragma GCC visibility pop
