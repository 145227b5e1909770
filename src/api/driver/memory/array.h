// CUDA arrays and mipmapped arrays.
#pragma once

#include <memory>
#include <vector>

#include "api/driver/core/context.h"
#include "device/memory/array.h"

namespace heddle::driver {

Result<device::TexelFormat> texelFormat(CUarray_format format, unsigned channels);
/// Whether reading the format gives floats in [0, 1] or [-1, 1], whatever the texture's flags say.
bool isNormalized(CUarray_format format);

class Array : public Handled<Array, CUarray, Kind::Array> {
 public:
  Array(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor, std::shared_ptr<device::Array> storage);

  static Result<Array*> allocate(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor);

  const CUDA_ARRAY3D_DESCRIPTOR& descriptor() const { return descriptor_; }
  const std::shared_ptr<device::Array>& storage() const { return storage_; }

  /// A level goes with its mipmapped array alone.
  bool isLevel = false;

 private:
  CUDA_ARRAY3D_DESCRIPTOR descriptor_;
  std::shared_ptr<device::Array> storage_;
};

class MipmappedArray : public Handled<MipmappedArray, CUmipmappedArray, Kind::MipmappedArray> {
 public:
  explicit MipmappedArray(Context& context) : Handled(&context) {}

  static Result<MipmappedArray*> allocate(Context& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor, unsigned count);

  const std::vector<std::shared_ptr<Array>>& levels() const { return levels_; }

 private:
  std::vector<std::shared_ptr<Array>> levels_;
};

}  // namespace heddle::driver
