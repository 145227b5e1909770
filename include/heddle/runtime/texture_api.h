/* The calls for arrays, textures and surfaces. */
#ifndef HEDDLE_RUNTIME_TEXTURE_API_H
#define HEDDLE_RUNTIME_TEXTURE_API_H

#include "declare.h"

HEDDLE_BEGIN_API

/* Texture and surface objects. */
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* maxWidthInElements, const struct cudaChannelFormatDesc* format,
                                                 int device);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const struct cudaResourceDesc* resource,
                                    const struct cudaTextureDesc* sampling, const struct cudaResourceViewDesc* view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc* resource, cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc* sampling, cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc* view, cudaTextureObject_t texture);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const struct cudaResourceDesc* resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc* resource, cudaSurfaceObject_t surface);

/* Arrays. */
cudaError_t cudaMallocArray(cudaArray_t* array, const struct cudaChannelFormatDesc* format, size_t width,
                            size_t height HEDDLE_DEFAULT(0), unsigned int flags HEDDLE_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
cudaError_t cudaMalloc3DArray(cudaArray_t* array, const struct cudaChannelFormatDesc* format, struct cudaExtent extent,
                              unsigned int flags HEDDLE_DEFAULT(0));
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const struct cudaChannelFormatDesc* format,
                                     struct cudaExtent extent, unsigned int numLevels,
                                     unsigned int flags HEDDLE_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmap, unsigned int level);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc* format, struct cudaExtent* extent, unsigned int* flags,
                             cudaArray_t array);
cudaError_t cudaArrayGetPlane(cudaArray_t* planeArray, cudaArray_t array, unsigned int planeIdx);
cudaError_t cudaArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements* memoryRequirements, cudaArray_t array,
                                           int device);
cudaError_t cudaMipmappedArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements* memoryRequirements,
                                                    cudaMipmappedArray_t mipmap, int device);
cudaError_t cudaArrayGetSparseProperties(struct cudaArraySparseProperties* sparseProperties, cudaArray_t array);
cudaError_t cudaMipmappedArrayGetSparseProperties(struct cudaArraySparseProperties* sparseProperties,
                                                  cudaMipmappedArray_t mipmap);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc* format, cudaArray_const_t array);
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind f);

/* Copies to and from arrays. */
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t fromPitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) HEDDLE_PTDS(cudaMemcpy2DToArray);
cudaError_t cudaMemcpy2DFromArray(void* to, size_t toPitch, cudaArray_const_t from, size_t xBytes, size_t y,
                                  size_t width, size_t height, enum cudaMemcpyKind kind)
    HEDDLE_PTDS(cudaMemcpy2DFromArray);
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toXBytes, size_t toY, cudaArray_const_t from,
                                     size_t fromXBytes, size_t fromY, size_t width, size_t height,
                                     enum cudaMemcpyKind kind HEDDLE_DEFAULT(cudaMemcpyDeviceToDevice))
    HEDDLE_PTDS(cudaMemcpy2DArrayToArray);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t fromPitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream HEDDLE_DEFAULT(0)) HEDDLE_PTSZ(cudaMemcpy2DToArrayAsync);
cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t toPitch, cudaArray_const_t from, size_t xBytes, size_t y,
                                       size_t width, size_t height, enum cudaMemcpyKind kind,
                                       cudaStream_t stream HEDDLE_DEFAULT(0)) HEDDLE_PTSZ(cudaMemcpy2DFromArrayAsync);
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t bytes,
                              enum cudaMemcpyKind kind) HEDDLE_PTDS(cudaMemcpyToArray);
cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t xBytes, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind) HEDDLE_PTDS(cudaMemcpyFromArray);
cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t toXBytes, size_t toY, cudaArray_const_t from,
                                   size_t fromXBytes, size_t fromY, size_t bytes,
                                   enum cudaMemcpyKind kind HEDDLE_DEFAULT(cudaMemcpyDeviceToDevice))
    HEDDLE_PTDS(cudaMemcpyArrayToArray);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t bytes,
                                   enum cudaMemcpyKind kind, cudaStream_t stream HEDDLE_DEFAULT(0))
    HEDDLE_PTSZ(cudaMemcpyToArrayAsync);
cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t xBytes, size_t y, size_t bytes,
                                     enum cudaMemcpyKind kind, cudaStream_t stream HEDDLE_DEFAULT(0))
    HEDDLE_PTSZ(cudaMemcpyFromArrayAsync);

HEDDLE_END_API

#endif
