// Arrays, and the texture and surface objects that read them.
#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/memory/array.h"
#include "api/driver/memory/textures.h"

namespace heddle::driver {
namespace {

Status createArray(Context& context, CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(checkUnsafeCall());
  return handOut(handle, Array::allocate(context, descriptor));
}

Status waitBeforeFree(const Object& array) {
  HEDDLE_TRY(checkUnsafeCall());
  HEDDLE_TRY(array.owner()->device().synchronize());
  releaseDestroyedTextures();
  return {};
}

}  // namespace

extern "C" {

CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* plane) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(plane);
    return createArray(context, array, {plane->Width, plane->Height, 0, plane->Format, plane->NumChannels, 0});
  });
}

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(descriptor);
    return createArray(context, array, *descriptor);
  });
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* plane, CUarray handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(array, Array::find(handle));
    const CUDA_ARRAY3D_DESCRIPTOR& own = array->descriptor();
    if (own.Depth != 0) return invalidValue("the array has depth or layers; call cuArray3DGetDescriptor");
    return answer(plane, CUDA_ARRAY_DESCRIPTOR{own.Width, own.Height, own.Format, own.NumChannels});
  });
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(array, Array::find(handle));
    return answer(descriptor, array->descriptor());
  });
}

CUresult cuArrayDestroy(CUarray handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(array, Array::find(handle));
    HEDDLE_TRY(waitBeforeFree(*array));
    if (!array->isLevel) array->retire();
    return {};
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor, unsigned levels) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(array);
    HEDDLE_NEED(descriptor);
    HEDDLE_TRY(checkUnsafeCall());
    return handOut(array, MipmappedArray::allocate(context, *descriptor, levels));
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray handle, unsigned level) {
  return enter([&]() -> Status {
    HEDDLE_LET(mipmap, MipmappedArray::find(handle));
    if (level >= mipmap->levels().size()) return invalidValue("the array has no such level");
    return answer(array, mipmap->levels()[level]->handle());
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return enter([&]() -> Status {
    HEDDLE_LET(mipmap, MipmappedArray::find(array));
    HEDDLE_TRY(waitBeforeFree(*mipmap));
    return MipmappedArray::destroy(array);
  });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_NEED(texture);
    HEDDLE_NEED(resource);
    HEDDLE_NEED(sampling);
    TextureDescription description{*resource, *sampling};
    if (view != nullptr) description.view = *view;
    return answer(texture, createTexture(context, description));
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return enter([&](Context&) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    return destroyTexture(texture, TextureKind::Texture);
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return enter([&]() -> Status {
    HEDDLE_LET(description, describeTexture(texture, TextureKind::Texture));
    return answer(resource, description.resource);
  });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return enter([&]() -> Status {
    HEDDLE_LET(description, describeTexture(texture, TextureKind::Texture));
    return answer(sampling, *description.sampling);
  });
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  return enter([&]() -> Status {
    HEDDLE_LET(description, describeTexture(texture, TextureKind::Texture));
    if (!description.view) return invalidValue("the texture was created without a view");
    return answer(view, *description.view);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_NEED(surface);
    HEDDLE_NEED(resource);
    return answer(surface, createTexture(context, {*resource}));
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return enter([&](Context&) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    return destroyTexture(surface, TextureKind::Surface);
  });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return enter([&]() -> Status {
    HEDDLE_LET(description, describeTexture(surface, TextureKind::Surface));
    return answer(resource, description.resource);
  });
}

}  // extern "C"
}  // namespace heddle::driver
