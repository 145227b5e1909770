/* The driver's sharing with OpenGL. Programs that mention it build, and the CPU device refuses each call. */
#pragma once

#include "cuda.h"

/* Programs count on this header for OpenGL's own. Its GLuint and GLenum are unsigned int. */
#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif

typedef enum {
  CU_GL_DEVICE_LIST_ALL = 1,
  CU_GL_DEVICE_LIST_CURRENT_FRAME,
  CU_GL_DEVICE_LIST_NEXT_FRAME
} CUGLDeviceList;
typedef enum {
  CU_GL_MAP_RESOURCE_FLAGS_NONE,
  CU_GL_MAP_RESOURCE_FLAGS_READ_ONLY,
  CU_GL_MAP_RESOURCE_FLAGS_WRITE_DISCARD,
} CUGLmap_flags;

#define cuGLCtxCreate cuGLCtxCreate_v2
#define cuGLGetDevices cuGLGetDevices_v2
#define cuGLMapBufferObject cuGLMapBufferObject_v2
#define cuGLMapBufferObjectAsync cuGLMapBufferObjectAsync_v2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

CUresult cuGLGetDevices(unsigned* count, CUdevice* devices, unsigned capacity, CUGLDeviceList list);
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned buffer, unsigned flags);
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource* resource, unsigned image, unsigned target, unsigned flags);

/* The interface before CUDA 3.0. */
CUresult cuGLInit(void);
CUresult cuGLCtxCreate(CUcontext* context, unsigned flags, CUdevice device);
CUresult cuGLRegisterBufferObject(unsigned buffer);
CUresult cuGLUnregisterBufferObject(unsigned buffer);
CUresult cuGLSetBufferObjectMapFlags(unsigned buffer, unsigned flags);
CUresult cuGLMapBufferObject(CUdeviceptr* pointer, size_t* bytes, unsigned buffer);
CUresult cuGLMapBufferObjectAsync(CUdeviceptr* pointer, size_t* bytes, unsigned buffer, CUstream stream);
CUresult cuGLUnmapBufferObject(unsigned buffer);
CUresult cuGLUnmapBufferObjectAsync(unsigned buffer, CUstream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
