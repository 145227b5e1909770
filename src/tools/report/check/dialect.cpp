#include "tools/report/check/dialect.h"

#include <algorithm>
#include <span>

namespace heddle::report {
namespace {

struct Phrase {
  std::string_view cuda;
  std::string_view other;
};

// The first that matches is taken, so a phrase comes before those that it starts with.
constexpr Phrase kOpenCl[] = {
    {"`blockIdx.x * blockDim.x + threadIdx.x`", "`get_global_id(0)`"},
    {"`threadIdx`", "`get_local_id`"},
    {"`blockIdx`", "`get_group_id`"},
    {"`__syncthreads()`", "`barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)`"},
    {"`__syncwarp()`", "`barrier(CLK_LOCAL_MEM_FENCE)`"},
    {"`__threadfence()`", "`mem_fence(CLK_GLOBAL_MEM_FENCE)`"},
    {"`atomicAdd`", "`atomic_add`"},
    {"`cudaMalloc`", "`clCreateBuffer`"},
    {"`cudaMemcpy`", "`clEnqueueWriteBuffer`"},
    {"`cudaMemset`", "`clEnqueueFillBuffer`"},
    {"`cudaFree`", "`clReleaseMemObject`"},
    {"`cudaDeviceSynchronize()`", "`clFinish`"},
    {"`cudaStreamSynchronize`", "`clFinish`"},
    {"`cudaEventRecord` and `cudaStreamWaitEvent`", "an event in the wait list"},
    {"the third value in `<<<grid, block, bytes>>>`", "the size in `clSetKernelArg`"},
    {"dynamic shared memory", "a `__local` argument"},
    {"shared memory", "local memory"},
    {"shared array", "`__local` array"},
    {"local array", "private array"},
    {"an allocation", "a buffer"},
    {"allocation", "buffer"},
    {"thread", "work-item"},
    {"block", "work-group"},
    {"grid", "global size"},
    {"warp", "sub-group"},
    {"stream", "queue"},
};

constexpr Phrase kPython[] = {
    {"`blockIdx.x * blockDim.x + threadIdx.x`", "`cuda.grid(1)`"},
    {"`__syncthreads()`", "`cuda.syncthreads()`"},
    {"`__syncwarp()`", "`cuda.syncwarp()`"},
    {"`__threadfence()`", "`cuda.threadfence()`"},
    {"`atomicAdd`", "`cuda.atomic.add`"},
    {"`if (i < n)`", "`if i < n:`"},
    {"`if (x < width && y < height)`", "`if x < width and y < height:`"},
    {"`(n + size - 1) / size`", "`(n + size - 1) // size`"},
    {"`cudaMalloc`", "`cuda.device_array`"},
    {"`cudaMemcpy` or `cudaMemset`", "`cuda.to_device`"},
    {"`cudaDeviceSynchronize()`", "`cuda.synchronize()`"},
    {"`cudaStreamSynchronize`", "`stream.synchronize()`"},
    {"`cudaEventRecord` and `cudaStreamWaitEvent`", "`event.record` and `event.wait`"},
    {"the third value in `<<<grid, block, bytes>>>`", "the last value in `[grid, block, stream, bytes]`"},
    {"an allocation", "an array"},
    {"allocation", "array"},
};

// Its advice is not a translation: see frameworks.cpp.
constexpr Phrase kTritonPhrases[] = {
    {"an allocation", "a tensor"},
    {"allocation", "tensor"},
    {"block", "program"},
};

bool isCppInString(std::string_view line) {
  const std::string_view code = line.substr(0, line.find('#'));
  return code.find_first_of(";{") != std::string_view::npos;
}

}  // namespace

Dialect dialectOf(const findings::Finding& finding, Sources& sources) {
  if (finding.launch && finding.launch->language == findings::kTriton) return Dialect::Triton;
  std::vector<const findings::HostCall*> calls;
  for (const findings::Event& event : finding.events) {
    if (event.place.file.ends_with(".cl")) return Dialect::OpenCl;
    if (event.place.file.ends_with(".py"))
      return isCppInString(sources.line(event.place.file, event.place.line)) ? Dialect::Cuda : Dialect::Python;
    if (event.place.line != 0) return Dialect::Cuda;
    calls.push_back(&event.call);
  }
  if (finding.launch) calls.push_back(&finding.launch->call);
  if (finding.object) calls.push_back(&finding.object->allocated);
  for (const findings::HostCall* call : calls) {
    if (call->api.starts_with("cl")) return Dialect::OpenCl;
    if (!call->script.empty()) return Dialect::Python;
  }
  return Dialect::Cuda;
}

std::string translate(std::string_view text, Dialect dialect) {
  if (dialect == Dialect::Cuda) return std::string(text);
  std::span<const Phrase> phrases = kPython;
  if (dialect == Dialect::OpenCl) phrases = kOpenCl;
  if (dialect == Dialect::Triton) phrases = kTritonPhrases;
  std::string result;
  while (!text.empty()) {
    const auto match =
        std::ranges::find_if(phrases, [&](const Phrase& phrase) { return text.starts_with(phrase.cuda); });
    // Code that the table does not know stays whole.
    const size_t plain = text[0] == '`' ? std::min(text.find('`', 1), text.size() - 1) + 1 : 1;
    result += match != phrases.end() ? match->other : text.substr(0, plain);
    text.remove_prefix(match != phrases.end() ? match->cuda.size() : plain);
  }
  return result;
}

}  // namespace heddle::report
