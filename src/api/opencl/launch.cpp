#include "api/opencl/launch.h"

#include <fmt/core.h>

#include "api/opencl/features.h"

namespace heddle::opencl {
namespace {

using compiler::opencl::Range;
using Sizes = std::array<size_t, 3>;

constexpr size_t kUsualWorkGroup = 256;

Sizes padded(const size_t* sizes, cl_uint dimensions, size_t rest) {
  Sizes all = {rest, rest, rest};
  if (sizes != nullptr) std::copy_n(sizes, dimensions, all.begin());
  return all;
}

std::string sizesText(const Sizes& sizes) { return fmt::format("({},{},{})", sizes[0], sizes[1], sizes[2]); }

/// The largest up to `most`, unless there is one that makes whole sub-groups.
size_t bestDivisor(size_t size, size_t most) {
  for (const size_t step : {kSubGroupSize, size_t{1}}) {
    for (size_t divisor = std::min(size, most) / step * step; divisor > 0; divisor -= step) {
      if (size % divisor == 0) return divisor;
    }
  }
  return 1;
}

Sizes chooseWorkGroup(const Sizes& global, const Device::Limits& limits, size_t mostItems) {
  Sizes local = {1, 1, 1};
  size_t room = std::min(kUsualWorkGroup, mostItems);
  for (size_t axis = 0; axis < local.size(); ++axis) {
    local[axis] = bestDivisor(global[axis], std::min(room, limits.workGroup[axis]));
    room /= local[axis];
  }
  return local;
}

Status checkWorkGroup(const Signature& kernel, const Sizes& local, const Sizes& global, const Device::Limits& limits,
                      size_t mostItems) {
  if (kernel.requiredSize[0] != 0 && local != kernel.requiredSize) {
    return failure(CL_INVALID_WORK_GROUP_SIZE, fmt::format("kernel {} requires the local size {}, not {}", kernel.name,
                                                           sizesText(kernel.requiredSize), sizesText(local)));
  }
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (local[axis] > limits.workGroup[axis]) {
      return failure(CL_INVALID_WORK_ITEM_SIZE,
                     fmt::format("the local size {} exceeds {}", sizesText(local), sizesText(limits.workGroup)));
    }
    if (local[axis] == 0 || global[axis] % local[axis] != 0) {
      return failure(CL_INVALID_WORK_GROUP_SIZE,
                     fmt::format("the global size {} is not a multiple of the local size {}; round it up, and have the "
                                 "spare work-items do nothing",
                                 sizesText(global), sizesText(local)));
    }
  }
  if (local[0] * local[1] * local[2] <= mostItems) return {};
  return failure(CL_INVALID_WORK_GROUP_SIZE, fmt::format("a work-group of kernel {} has at most {} work-items, not {}",
                                                         kernel.name, mostItems, sizesText(local)));
}

struct Launch {
  Status operator()(CUstream stream) {
    std::vector<void*> pointers;
    pointers.reserve(arguments.values.size() + compiler::opencl::kRangeWords);
    for (std::string& value : arguments.values) pointers.push_back(value.data());
    pointers.push_back(&range.dimensions);
    for (auto* words : {&range.offset, &range.firstGroup, &range.groups}) {
      for (uint64_t& word : *words) pointers.push_back(&word);
    }
    auto& [x, y, z] = range.firstGroup;
    const auto extent = [&](size_t axis) { return std::min(grid[axis], range.groups[axis] - range.firstGroup[axis]); };
    for (z = 0; z < range.groups[2]; z += grid[2]) {
      for (y = 0; y < range.groups[1]; y += grid[1]) {
        for (x = 0; x < range.groups[0]; x += grid[0]) {
          HEDDLE_TRY(DRIVER(cuLaunchKernel, function, extent(0), extent(1), extent(2), local[0], local[1], local[2],
                            arguments.localBytes, stream, pointers.data(), nullptr));
        }
      }
    }
    return {};
  }

  Shared<Executable> executable;
  CUfunction function;
  Kernel::Bound arguments;
  Range range;
  Sizes local;
  /// The largest that the device takes.
  Sizes grid;
};

}  // namespace

Result<Work> prepareLaunch(const Kernel& kernel, Device& device, const RangeRequest& request) {
  if (request.dimensions < 1 || request.dimensions > 3)
    return failure(CL_INVALID_WORK_DIMENSION, "a range has 1, 2 or 3 dimensions");
  const Signature& signature = kernel.signature();
  const Device::Limits& limits = device.limits();
  HEDDLE_LET(arguments, kernel.bind());
  const Sizes global = padded(request.global, request.dimensions, request.global != nullptr ? 1 : 0);
  const Sizes offset = padded(request.offset, request.dimensions, 0);
  if (std::ranges::count(global, 0) != 0) return Work();

  HEDDLE_LET(code, kernel.executable()->code(signature, device, Ranges::Plain));
  Sizes local = request.local != nullptr ? padded(request.local, request.dimensions, 1) : signature.requiredSize;
  if (request.local == nullptr && local[0] == 0) local = chooseWorkGroup(global, limits, code.workGroupItems);
  HEDDLE_TRY(checkWorkGroup(signature, local, global, limits, code.workGroupItems));
  if (const size_t bytes = code.localBytes + arguments.localBytes; bytes > limits.localBytes) {
    return failure(CL_OUT_OF_RESOURCES, fmt::format("kernel {} needs {} bytes of local memory, and the device has {}",
                                                    signature.name, bytes, limits.localBytes));
  }

  Range range{.dimensions = request.dimensions};
  bool isPlain = true;
  for (size_t axis = 0; axis < global.size(); ++axis) {
    if (offset[axis] > SIZE_MAX - global[axis])
      return failure(CL_INVALID_GLOBAL_OFFSET, "the range ends beyond size_t");
    range.offset[axis] = offset[axis];
    range.groups[axis] = global[axis] / local[axis];
    isPlain &= offset[axis] == 0 && global[axis] <= INT32_MAX && range.groups[axis] <= limits.grid[axis];
  }
  if (!isPlain) {
    HEDDLE_LET(general, kernel.executable()->code(signature, device, Ranges::Any));
    code = general;
  }
  return Work(Launch{kernel.executable(), code.function, std::move(arguments), range, local, limits.grid});
}

}  // namespace heddle::opencl
