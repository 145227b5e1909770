// CUPTI, which reads a GPU's own records, as on a machine without one. Profilers then show the host's side alone.
// NVIDIA's library crashes on a driver that lacks their private interface.

namespace {

constexpr int kCuptiNotSupported = 27;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int cuptiGetResultString(int /*result*/, const char** text) {
  *text = "CUPTI_ERROR_NOT_SUPPORTED: heddle's CPU device has no CUPTI; `heddle profile` measures its kernels";
  return 0;
}

int cuptiGetErrorMessage(int result, const char** text) { return cuptiGetResultString(result, text); }

#define HEDDLE_REFUSE(name) \
  int name() { return kCuptiNotSupported; }
HEDDLE_REFUSE(cuptiActivityDisable)
HEDDLE_REFUSE(cuptiActivityEnable)
HEDDLE_REFUSE(cuptiActivityEnableCudaEventDeviceTimestamps)
HEDDLE_REFUSE(cuptiActivityEnableDriverApi)
HEDDLE_REFUSE(cuptiActivityEnableRuntimeApi)
HEDDLE_REFUSE(cuptiActivityFlushAll)
HEDDLE_REFUSE(cuptiActivityGetNextRecord)
HEDDLE_REFUSE(cuptiActivityGetNumDroppedRecords)
HEDDLE_REFUSE(cuptiActivityPopExternalCorrelationId)
HEDDLE_REFUSE(cuptiActivityPushExternalCorrelationId)
HEDDLE_REFUSE(cuptiActivityRegisterCallbacks)
HEDDLE_REFUSE(cuptiActivityRegisterTimestampCallback)
HEDDLE_REFUSE(cuptiActivitySetAttribute)
HEDDLE_REFUSE(cuptiEnableCallback)
HEDDLE_REFUSE(cuptiEnableDomain)
HEDDLE_REFUSE(cuptiFinalize)
HEDDLE_REFUSE(cuptiGetCallbackName)
HEDDLE_REFUSE(cuptiGetLastError)
HEDDLE_REFUSE(cuptiGetTimestamp)
HEDDLE_REFUSE(cuptiGetVersion)
HEDDLE_REFUSE(cuptiSetThreadIdType)
HEDDLE_REFUSE(cuptiSubscribe)
HEDDLE_REFUSE(cuptiSubscribe_v2)
HEDDLE_REFUSE(cuptiUnsubscribe)
#undef HEDDLE_REFUSE
}
#pragma GCC visibility pop
