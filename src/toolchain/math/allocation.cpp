// `new` and `delete` for sources that do not include <new>, as under NVRTC.
using Size = decltype(sizeof 0);

extern "C" void* malloc(Size bytes);
extern "C" void free(void* memory);

void* operator new(Size bytes) { return malloc(bytes != 0 ? bytes : 1); }
void* operator new[](Size bytes) { return operator new(bytes); }
void operator delete(void* memory) noexcept { free(memory); }
void operator delete[](void* memory) noexcept { free(memory); }
void operator delete(void* memory, Size) noexcept { free(memory); }
void operator delete[](void* memory, Size) noexcept { free(memory); }
