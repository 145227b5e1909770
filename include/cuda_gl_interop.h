/* Sharing with OpenGL. Programs that mention it build, and each of these calls fails with cudaErrorNotSupported. */
#ifndef __CUDA_GL_INTEROP_H__
#define __CUDA_GL_INTEROP_H__

#include "cuda_runtime_api.h"

/* Programs count on this header for OpenGL's own. Its GLuint and GLenum are unsigned int. */
#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif

enum cudaGLDeviceList { cudaGLDeviceListAll = 1, cudaGLDeviceListCurrentFrame = 2, cudaGLDeviceListNextFrame = 3 };

enum cudaGLMapFlags { cudaGLMapFlagsNone = 0, cudaGLMapFlagsReadOnly = 1, cudaGLMapFlagsWriteDiscard = 2 };

HEDDLE_BEGIN_API

cudaError_t cudaGLGetDevices(unsigned int* count, int* devices, unsigned int capacity, enum cudaGLDeviceList list);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, unsigned int image, unsigned int target,
                                        unsigned int flags);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned int buffer, unsigned int flags);

/* The interface before CUDA 3.0. */
cudaError_t cudaGLSetGLDevice(int device);
cudaError_t cudaGLRegisterBufferObject(unsigned int buffer);
cudaError_t cudaGLUnregisterBufferObject(unsigned int buffer);
cudaError_t cudaGLSetBufferObjectMapFlags(unsigned int buffer, unsigned int flags);
cudaError_t cudaGLMapBufferObject(void** pointer, unsigned int buffer);
cudaError_t cudaGLMapBufferObjectAsync(void** pointer, unsigned int buffer, cudaStream_t stream);
cudaError_t cudaGLUnmapBufferObject(unsigned int buffer);
cudaError_t cudaGLUnmapBufferObjectAsync(unsigned int buffer, cudaStream_t stream);

HEDDLE_END_API

#endif
