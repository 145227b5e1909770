/* NVTX: annotations for a profiler's timeline. Ranges count under `--clock gpu`, and all else does nothing. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define HEDDLE_NVTX static __inline__

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;

typedef enum {
  NVTX_COLOR_UNKNOWN = 0,
  NVTX_COLOR_ARGB = 1,
} nvtxColorType_t;

typedef enum {
  NVTX_MESSAGE_UNKNOWN = 0,
  NVTX_MESSAGE_TYPE_ASCII = 1,
  NVTX_MESSAGE_TYPE_UNICODE = 2,
  NVTX_MESSAGE_TYPE_REGISTERED = 3,
} nvtxMessageType_t;

typedef enum {
  NVTX_PAYLOAD_UNKNOWN = 0,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64 = 1,
  NVTX_PAYLOAD_TYPE_INT64 = 2,
  NVTX_PAYLOAD_TYPE_DOUBLE = 3,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32 = 4,
  NVTX_PAYLOAD_TYPE_INT32 = 5,
  NVTX_PAYLOAD_TYPE_FLOAT = 6,
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

/* The library behind `--clock gpu` has these. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak, visibility("default"))) void heddlePushRange(const char* name);
__attribute__((weak, visibility("default"))) void heddlePopRange(void);
__attribute__((weak, visibility("default"))) void* heddleStartRange(const char* name);
__attribute__((weak, visibility("default"))) void heddleEndRange(void* range);
#ifdef __cplusplus
}
#endif

HEDDLE_NVTX const char* heddleRangeName(const nvtxEventAttributes_t* event) {
  return event && event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : 0;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
HEDDLE_NVTX void nvtxMarkA(const char* message) {}
HEDDLE_NVTX void nvtxMarkW(const wchar_t* message) {}
HEDDLE_NVTX int nvtxRangePushA(const char* message) {
  if (heddlePushRange) heddlePushRange(message);
  return NVTX_NO_PUSH_POP_TRACKING;
}
HEDDLE_NVTX int nvtxRangePushW(const wchar_t* message) { return nvtxRangePushA(0); }
HEDDLE_NVTX nvtxRangeId_t nvtxRangeStartA(const char* message) {
  return heddleStartRange ? (uintptr_t)heddleStartRange(message) : 0;
}
HEDDLE_NVTX nvtxRangeId_t nvtxRangeStartW(const wchar_t* message) { return nvtxRangeStartA(0); }
HEDDLE_NVTX void nvtxNameCategoryA(uint32_t category, const char* name) {}
HEDDLE_NVTX void nvtxNameCategoryW(uint32_t category, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameOsThreadA(uint32_t thread, const char* name) {}
HEDDLE_NVTX void nvtxNameOsThreadW(uint32_t thread, const wchar_t* name) {}
HEDDLE_NVTX nvtxDomainHandle_t nvtxDomainCreateA(const char* name) { return 0; }
HEDDLE_NVTX nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t* name) { return 0; }
HEDDLE_NVTX nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain, const char* string) { return 0; }
HEDDLE_NVTX nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t* string) { return 0; }
HEDDLE_NVTX void nvtxDomainNameCategoryA(nvtxDomainHandle_t domain, uint32_t category, const char* name) {}
HEDDLE_NVTX void nvtxDomainNameCategoryW(nvtxDomainHandle_t domain, uint32_t category, const wchar_t* name) {}
HEDDLE_NVTX void nvtxInitialize(const void* reserved) {}
HEDDLE_NVTX void nvtxMarkEx(const nvtxEventAttributes_t* event) {}
HEDDLE_NVTX int nvtxRangePushEx(const nvtxEventAttributes_t* event) { return nvtxRangePushA(heddleRangeName(event)); }
HEDDLE_NVTX int nvtxRangePop(void) {
  if (heddlePopRange) heddlePopRange();
  return NVTX_NO_PUSH_POP_TRACKING;
}
HEDDLE_NVTX nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* event) {
  return nvtxRangeStartA(heddleRangeName(event));
}
HEDDLE_NVTX void nvtxRangeEnd(nvtxRangeId_t range) {
  if (heddleEndRange) heddleEndRange((void*)(uintptr_t)range);
}
HEDDLE_NVTX void nvtxDomainMarkEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {}
HEDDLE_NVTX int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  return nvtxRangePushEx(event);
}
HEDDLE_NVTX int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return nvtxRangePop(); }
HEDDLE_NVTX nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  return nvtxRangeStartEx(event);
}
HEDDLE_NVTX void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) { nvtxRangeEnd(range); }
HEDDLE_NVTX void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
#pragma GCC diagnostic pop

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA

#endif
