/* The functions of cuBLASLt that the CPU device refuses, with their types. Part of cublasLt.h. */
#pragma once

typedef struct {
  uint64_t data[8];
} cublasLtMatrixTransformDescOpaque_t, *cublasLtMatrixTransformDesc_t;
typedef struct {
  uint64_t data[8];
} cublasLtEmulationDescOpaque_t, *cublasLtEmulationDesc_t;
typedef void (*cublasLtLoggerCallback_t)(int level, const char* function, const char* message);

typedef enum {
  CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE,
  CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE,
  CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA,
  CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB,
} cublasLtMatrixTransformDescAttributes_t;

typedef enum {
  CUBLASLT_EMULATION_DESC_STRATEGY,
  CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT,
  CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_CONTROL,
  CUBLASLT_EMULATION_DESC_FIXEDPOINT_MAX_MANTISSA_BIT_COUNT,
  CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_OFFSET,
  CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_COUNT_POINTER,
} cublasLtEmulationDescAttributes_t;

typedef enum {
  CUBLASLT_ALGO_CAP_SPLITK_SUPPORT,
  CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK,
  CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT,
  CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT,
  CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT,
  CUBLASLT_ALGO_CAP_UPLO_SUPPORT,
  CUBLASLT_ALGO_CAP_TILE_IDS,
  CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX,
  CUBLASLT_ALGO_CAP_CUSTOM_MEMORY_ORDER = 10,
  CUBLASLT_ALGO_CAP_POINTER_MODE_MASK,
  CUBLASLT_ALGO_CAP_EPILOGUE_MASK,
  CUBLASLT_ALGO_CAP_STAGES_IDS,
  CUBLASLT_ALGO_CAP_LD_NEGATIVE,
  CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS,
  CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES,
  CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES,
  CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES,
  CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES,
  CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT = 21,
  CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT,
} cublasLtMatmulAlgoCapAttributes_t;

typedef enum {
  CUBLASLT_ALGO_CONFIG_ID,
  CUBLASLT_ALGO_CONFIG_TILE_ID,
  CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
  CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME,
  CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING,
  CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION,
  CUBLASLT_ALGO_CONFIG_STAGES_ID,
  CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID,
  CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID,
} cublasLtMatmulAlgoConfigAttributes_t;

#define HEDDLE_DESCRIPTOR(name)                                                                                   \
  cublasStatus_t name##Destroy(name##_t descriptor);                                                              \
  cublasStatus_t name##SetAttribute(name##_t descriptor, name##Attributes_t attribute, const void* value,         \
                                    size_t bytes);                                                                \
  cublasStatus_t name##GetAttribute(name##_t descriptor, name##Attributes_t attribute, void* value, size_t bytes, \
                                    size_t* written);
HEDDLE_DESCRIPTOR(cublasLtMatrixTransformDesc)
HEDDLE_DESCRIPTOR(cublasLtEmulationDesc)
#undef HEDDLE_DESCRIPTOR

cublasStatus_t cublasLtEmulationDescCreate(cublasLtEmulationDesc_t* descriptor);
cublasStatus_t cublasLtEmulationDescInit_internal(cublasLtEmulationDesc_t descriptor, size_t bytes);
#define cublasLtEmulationDescInit(descriptor) \
  cublasLtEmulationDescInit_internal(descriptor, sizeof(cublasLtEmulationDescOpaque_t))

cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* descriptor, cudaDataType scale);
cublasStatus_t cublasLtMatrixTransformDescInit_internal(cublasLtMatrixTransformDesc_t descriptor, size_t bytes,
                                                        cudaDataType scale);
#define cublasLtMatrixTransformDescInit(descriptor, scale) \
  cublasLtMatrixTransformDescInit_internal(descriptor, sizeof(cublasLtMatrixTransformDescOpaque_t), scale)
cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t transform,
                                       const void* alpha, const void* a, cublasLtMatrixLayout_t layoutA,
                                       const void* beta, const void* b, cublasLtMatrixLayout_t layoutB, void* c,
                                       cublasLtMatrixLayout_t layoutC, cudaStream_t stream);

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                        cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int capacity,
                                        int* ids, int* count);
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                      cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int id,
                                      cublasLtMatmulAlgo_t* algo);
cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute, void* value, size_t bytes,
                                                 size_t* written);
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, void* value,
                                                    size_t bytes, size_t* written);
cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, const void* value,
                                                    size_t bytes);

cublasStatus_t cublasLtLoggerSetCallback(cublasLtLoggerCallback_t callback);
cublasStatus_t cublasLtLoggerSetFile(FILE* file);
cublasStatus_t cublasLtLoggerSetLevel(int level);
cublasStatus_t cublasLtLoggerSetMask(int mask);
