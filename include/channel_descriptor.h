/* cudaCreateChannelDesc<T>(): the channel format of an element type. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

inline cudaChannelFormatDesc __heddleChannels(int count, int bits, cudaChannelFormatKind kind) {
  const cudaChannelFormatDesc format = {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
  return format;
}

/* A type that no texture can hold has no channels. */
template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return __heddleChannels(0, 0, cudaChannelFormatKindNone);
}

#define HEDDLE_CHANNELS(type, count, kind)                          \
  template <>                                                       \
  inline cudaChannelFormatDesc cudaCreateChannelDesc<type>() {      \
    return __heddleChannels(count, 8 * sizeof(type) / count, kind); \
  }
#define HEDDLE_CHANNEL_FAMILY(scalar, name, kind) \
  HEDDLE_CHANNELS(scalar, 1, kind)                \
  HEDDLE_CHANNELS(name##1, 1, kind) HEDDLE_CHANNELS(name##2, 2, kind) HEDDLE_CHANNELS(name##4, 4, kind)

HEDDLE_CHANNELS(char, 1, (char)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
HEDDLE_CHANNEL_FAMILY(signed char, char, cudaChannelFormatKindSigned)
HEDDLE_CHANNEL_FAMILY(unsigned char, uchar, cudaChannelFormatKindUnsigned)
HEDDLE_CHANNEL_FAMILY(short, short, cudaChannelFormatKindSigned)
HEDDLE_CHANNEL_FAMILY(unsigned short, ushort, cudaChannelFormatKindUnsigned)
HEDDLE_CHANNEL_FAMILY(int, int, cudaChannelFormatKindSigned)
HEDDLE_CHANNEL_FAMILY(unsigned int, uint, cudaChannelFormatKindUnsigned)
HEDDLE_CHANNEL_FAMILY(float, float, cudaChannelFormatKindFloat)

#undef HEDDLE_CHANNELS
#undef HEDDLE_CHANNEL_FAMILY

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return __heddleChannels(1, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return __heddleChannels(2, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return __heddleChannels(4, 16, cudaChannelFormatKindFloat);
}
}
#endif

#endif
