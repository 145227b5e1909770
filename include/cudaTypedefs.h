/* The types of the pointers that cuGetProcAddress gives: PFN_NAME_vVERSION, and PFN_NAME for the newest. */
#pragma once

#include "cuda.h"

#define __HEDDLE_TYPE(name, version) typedef __typeof__(&name) PFN_##name##_v##version, PFN_##name;
/* The second version is that of the twin for the per-thread default stream. */
#define __HEDDLE_TWINS(name, version, twin) \
  typedef __typeof__(&name) PFN_##name##_v##version, PFN_##name##_v##twin, PFN_##name;
#include "heddle/driver/pointer_types.def"
#undef __HEDDLE_TWINS
#undef __HEDDLE_TYPE

/* The functions whose arguments have changed. */
#define __HEDDLE_FORM(name, ...) typedef CUresult (*PFN_##name)(__VA_ARGS__);
__HEDDLE_FORM(cuCtxCreate_v3020, CUcontext*, unsigned, CUdevice)
__HEDDLE_FORM(cuCtxCreate_v11040, CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice)
__HEDDLE_FORM(cuCtxCreate_v12050, CUcontext*, CUctxCreateParams*, unsigned, CUdevice)
__HEDDLE_FORM(cuDeviceGetUuid_v9020, CUuuid*, CUdevice)
__HEDDLE_FORM(cuEventElapsedTime_v2000, float*, CUevent, CUevent)
__HEDDLE_FORM(cuGetProcAddress_v11030, const char*, void**, int, cuuint64_t)
__HEDDLE_FORM(cuGetProcAddress_v12000, const char*, void**, int, cuuint64_t, CUdriverProcAddressQueryResult*)
__HEDDLE_FORM(cuGraphAddDependencies_v10000, CUgraph, const CUgraphNode*, const CUgraphNode*, size_t)
__HEDDLE_FORM(cuGraphAddDependencies_v12030, CUgraph, const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*,
              size_t)
__HEDDLE_FORM(cuGraphAddNode_v12020, CUgraphNode*, CUgraph, const CUgraphNode*, size_t, CUgraphNodeParams*)
__HEDDLE_FORM(cuGraphAddNode_v12030, CUgraphNode*, CUgraph, const CUgraphNode*, const CUgraphEdgeData*, size_t,
              CUgraphNodeParams*)
__HEDDLE_FORM(cuGraphGetEdges_v10000, CUgraph, CUgraphNode*, CUgraphNode*, size_t*)
__HEDDLE_FORM(cuGraphGetEdges_v12030, CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, size_t*)
__HEDDLE_FORM(cuGraphInstantiateWithFlags_v11040, CUgraphExec*, CUgraph, unsigned long long)
__HEDDLE_FORM(cuGraphNodeGetDependencies_v10000, CUgraphNode, CUgraphNode*, size_t*)
__HEDDLE_FORM(cuGraphNodeGetDependencies_v12030, CUgraphNode, CUgraphNode*, CUgraphEdgeData*, size_t*)
__HEDDLE_FORM(cuGraphNodeGetDependentNodes_v10000, CUgraphNode, CUgraphNode*, size_t*)
__HEDDLE_FORM(cuGraphNodeGetDependentNodes_v12030, CUgraphNode, CUgraphNode*, CUgraphEdgeData*, size_t*)
__HEDDLE_FORM(cuGraphRemoveDependencies_v10000, CUgraph, const CUgraphNode*, const CUgraphNode*, size_t)
__HEDDLE_FORM(cuGraphRemoveDependencies_v12030, CUgraph, const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*,
              size_t)
__HEDDLE_FORM(cuMemAdvise_v8000, CUdeviceptr, size_t, CUmem_advise, CUdevice)
__HEDDLE_FORM(cuMemAdvise_v12020, CUdeviceptr, size_t, CUmem_advise, CUmemLocation)
__HEDDLE_FORM(cuMemPrefetchAsync_v8000, CUdeviceptr, size_t, CUdevice, CUstream)
__HEDDLE_FORM(cuMemPrefetchAsync_v12020, CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream)
__HEDDLE_FORM(cuStreamGetCaptureInfo_v10010, CUstream, CUstreamCaptureStatus*, cuuint64_t*)
__HEDDLE_FORM(cuStreamGetCaptureInfo_v11030, CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
              const CUgraphNode**, size_t*)
__HEDDLE_FORM(cuStreamGetCaptureInfo_v12030, CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
              const CUgraphNode**, const CUgraphEdgeData**, size_t*)
__HEDDLE_FORM(cuStreamUpdateCaptureDependencies_v11030, CUstream, CUgraphNode*, size_t, unsigned)
__HEDDLE_FORM(cuStreamUpdateCaptureDependencies_v12030, CUstream, CUgraphNode*, const CUgraphEdgeData*, size_t,
              unsigned)
#undef __HEDDLE_FORM
