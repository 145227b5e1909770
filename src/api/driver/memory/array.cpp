#include "api/driver/memory/array.h"
#include "api/driver/core/system.h"

#include <fmt/format.h>

namespace heddle::driver {
namespace {

using device::ChannelType;

Result<ChannelType> channelType(CUarray_format format) {
  constexpr std::pair<CUarray_format, ChannelType> kTypes[] = {
      {CU_AD_FORMAT_UNSIGNED_INT8, ChannelType::U8},   {CU_AD_FORMAT_SIGNED_INT8, ChannelType::S8},
      {CU_AD_FORMAT_UNSIGNED_INT16, ChannelType::U16}, {CU_AD_FORMAT_SIGNED_INT16, ChannelType::S16},
      {CU_AD_FORMAT_UNSIGNED_INT32, ChannelType::U32}, {CU_AD_FORMAT_SIGNED_INT32, ChannelType::S32},
      {CU_AD_FORMAT_HALF, ChannelType::F16},           {CU_AD_FORMAT_FLOAT, ChannelType::F32},
  };
  for (const auto& [name, type] : kTypes) {
    if (name == format) return type;
  }
  // These come in threes, for 1, 2 and 4 channels.
  constexpr ChannelType kNormalized[] = {ChannelType::U8, ChannelType::U16, ChannelType::S8, ChannelType::S16};
  if (isNormalized(format)) return kNormalized[(format - CU_AD_FORMAT_UNORM_INT8X1) / 3];
  if (format >= CU_AD_FORMAT_UNORM_INT_101010_2 && format < CU_AD_FORMAT_UNORM_INT8X1) {
    return notSupported(fmt::format("the packed, compressed or video format {:#x}", static_cast<unsigned>(format)));
  }
  return invalidValue("there is no such array format");
}

Result<device::ArrayShape> shapeOf(const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  if ((descriptor.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0) {
    return notSupported("a sparse array, or one that is mapped later,");
  }
  HEDDLE_TRY(checkFlags(descriptor.Flags, (2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE - 1) & ~CUDA_ARRAY3D_DEPTH_TEXTURE));
  const size_t widest = model().attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH).value_or(0);
  if ((descriptor.Flags & CUDA_ARRAY3D_TEXTURE_GATHER) != 0 &&
      (descriptor.Height == 0 || descriptor.Depth != 0 || std::max(descriptor.Width, descriptor.Height) > widest)) {
    return invalidValue(fmt::format("an array for gathering has two dimensions, of at most {} each", widest));
  }
  HEDDLE_LET(format, texelFormat(descriptor.Format, descriptor.NumChannels));
  return device::ArrayShape{
      .format = format,
      .width = descriptor.Width,
      .height = descriptor.Height,
      .depth = descriptor.Depth,
      .isLayered = (descriptor.Flags & CUDA_ARRAY3D_LAYERED) != 0,
      .isCubemap = (descriptor.Flags & CUDA_ARRAY3D_CUBEMAP) != 0,
  };
}

}  // namespace

bool isNormalized(CUarray_format format) {
  return format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4;
}

Result<device::TexelFormat> texelFormat(CUarray_format format, unsigned channels) {
  HEDDLE_LET(type, channelType(format));
  if (channels != 1 && channels != 2 && channels != 4) return invalidValue("a texel has 1, 2 or 4 channels");
  return device::TexelFormat{type, channels};
}

Array::Array(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor, std::shared_ptr<device::Array> storage)
    : Handled(&context), descriptor_(descriptor), storage_(std::move(storage)) {
  descriptor_.Width = storage_->shape().width;
  descriptor_.Height = storage_->shape().height;
  descriptor_.Depth = storage_->shape().depth;
}

Result<Array*> Array::allocate(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  HEDDLE_LET(shape, shapeOf(descriptor));
  HEDDLE_LET(storage, device::Array::create(context.device(), shape));
  return &create(context, descriptor, storage);
}

Result<MipmappedArray*> MipmappedArray::allocate(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor,
                                                 unsigned count) {
  HEDDLE_LET(shape, shapeOf(descriptor));
  HEDDLE_LET(levels, device::Array::createLevels(context.device(), shape, count));
  MipmappedArray& array = create(context);
  for (const auto& storage : levels) {
    array.levels_.push_back(std::make_shared<Array>(context, descriptor, storage));
    array.levels_.back()->isLevel = true;
  }
  return &array;
}

}  // namespace heddle::driver
